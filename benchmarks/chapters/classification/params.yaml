takes: {images: parts.main.methods}

paper:
  reduced: false
  limit: 86400
  # The last 5,000 training images validate. Curves follow the first `watched` of those.
  rows: &rows {train: 55000, validation: 5000, test: 10000, watched: 1000}
  parts:
    main:
      seeds: [0, 1, 2]
      settings: &image_sets [mnist, fashion-mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          # 784 + 1,206 + 10 = 2,000 neurons.
          options: &complete
            {hidden: [1206], activation: relu, batch: 128, epochs: 20, looks: 20, steps: 3,
             rate: 0.5, learning_rate: 1.0e-4, queries: [interventional, conditional]}
          grid:
            training: &trainings [interventional, conditional]
            incremental: [false, true]
            steps: [3, 5, 7]
            rate: [1, 0.5]
            learning_rate: [1.0e-4, 5.0e-5, 1.0e-5]
        pc-engine:
          adapter: pc_classifier
          options: &swept
            {<<: *complete, queries: [interventional], start: unlabelled, sweeps: 2, steps: 2,
             rate: 0.5, learning_rate: 3.0e-4, anneal: true}
        Linear: &linear
          adapter: backpropagation
          options: &backpropagation
            {hidden: [], contrast: 3, learning_rate: 1.0e-3, weight_decay: 0.3, anneal: true,
             batch: 128, epochs: 10}
        MLP: &mlp {adapter: backpropagation, options: {<<: *backpropagation, hidden: [512]}}
    starts:
      seeds: [0, 1, 2]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *complete, queries: [interventional], sweeps: 2}
          grid: &starts {start: [zeros, noise, prediction, unlabelled]}

full:
  reduced: true
  limit: 3600
  rows: *rows
  parts:
    main:
      seeds: [0, 1, 2]
      settings: *image_sets
      methods:
        PC graph:
          adapter: pc_classifier
          options: &short {<<: *complete, epochs: 2, looks: 4}
          grid: {training: *trainings, incremental: [false]}
        pc-engine: &short_swept
          {adapter: pc_classifier, options: {<<: *swept, epochs: 2, looks: 4}}
        Linear: *linear
        MLP: *mlp
    # The corners of the grid, on 1,000 neurons.
    grid:
      seeds: [0, 1, 2]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *complete, hidden: [206], epochs: 0.7, looks: 3}
          grid:
            training: *trainings
            incremental: [false, true]
            steps: [3, 7]
            rate: [1, 0.5]
            learning_rate: [1.0e-4]
    starts:
      seeds: [0, 1, 2]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *short, epochs: 1, queries: [interventional], sweeps: 2}
          grid: *starts
    tuning:
      seeds: [100]
      settings: [mnist]
      methods:
        pc-engine: {<<: *short_swept, grid: {rate: [0.2, 0.5], learning_rate: [1.0e-4, 3.0e-4]}}

quick:
  reduced: true
  limit: 300
  rows: {<<: *rows, validation: 500, test: 1500, watched: 500}
  parts:
    main:
      seeds: [0, 1]
      settings: *image_sets
      methods:
        PC graph:
          adapter: pc_classifier
          options: &brief {<<: *complete, epochs: 0.12, looks: 2, learning_rate: 2.0e-4}
          grid: {training: *trainings, incremental: [false]}
        pc-engine:
          {adapter: pc_classifier, settings: [mnist], options: {<<: *swept, epochs: 0.2, looks: 2}}
        Linear: {<<: *linear, options: {<<: *backpropagation, epochs: 1}}
        MLP: {<<: *mlp, options: {<<: *backpropagation, hidden: [512], epochs: 1}}
    grid:
      seeds: [0, 1]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: &narrow_brief {<<: *brief, hidden: [206], epochs: 0.08, looks: 1}
          grid: {training: *trainings, incremental: [false, true], rate: [1, 0.5]}
    starts:
      seeds: [0, 1]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *narrow_brief, epochs: 0.3, queries: [interventional], sweeps: 2}
          grid: *starts
