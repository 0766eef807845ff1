takes: {images: parts.main.methods}

paper:
  reduced: false
  limit: 86400
  # The last 5,000 training images validate. Curves follow the first `watched` of those.
  rows: &rows {train: 55000, validation: 5000, test: 10000, watched: 1000}
  parts:
    # The setting that App. E names as its best.
    main: &main
      seeds: [0, 1, 2]
      settings: &image_sets [mnist, fashion-mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          seeds: [13, 14, 15]
          options:
            best_look: true # The paper scores every epoch, and plain PC's last can be far worse.
            # 784 + 1,206 + 10 = 2,000 neurons.
            <<: &complete
              {hidden: [1206], activation: relu, batch: 128, epochs: 20, looks: 20, steps: 3,
               rate: 0.5, learning_rate: 1.0e-4, queries: [interventional, conditional],
               start: forward, products: bfloat16}
          grid: {training: &trainings [interventional, conditional]}
        pc-engine:
          adapter: pc_classifier
          options: &swept
            {hidden: [1206], activation: relu, batch: 128, epochs: 2, looks: 4, steps: 2, rate: 0.5,
             learning_rate: 3.0e-4, queries: [interventional], start: unlabelled, sweeps: 2,
             anneal: true}
        Linear: &linear
          adapter: backpropagation
          options: &backpropagation
            {hidden: [], contrast: 3, learning_rate: 1.0e-3, weight_decay: 0.3, anneal: true,
             batch: 128, epochs: 10}
        MLP: &mlp {adapter: backpropagation, options: {<<: *backpropagation, hidden: [512]}}
    grid:
      seeds: [20, 21, 22]
      settings: *image_sets
      methods:
        PC graph: &sampled
          adapter: pc_classifier
          options: {<<: *complete, best_look: true}
          sample:
            size: 18
            of: &app_e {steps: [3, 5, 7], rate: [1, 0.5], learning_rate: [1.0e-4, 5.0e-5, 1.0e-5]}
          grid: {training: *trainings, incremental: [false, true]}

full:
  reduced: false
  limit: 86400
  rows: *rows
  parts:
    main: *main
    grid:
      seeds: [20]
      settings: *image_sets
      methods:
        PC graph: {<<: *sampled, sample: {size: 3, of: *app_e, strata: rate}}
    # Fresh seeds of the sampled setting at which conditioning won.
    again:
      seeds: [21, 22]
      settings: [fashion-mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *complete, best_look: true, steps: 7}
          grid: {training: *trainings}
    # Stand-ins of 1,000 neurons.
    choices:
      seeds: [100]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *complete, hidden: [206], epochs: 4, looks: 4}
          variants:
            states start at zeros (App. F): {start: zeros}
            states start at random (Section 2.1): {start: noise}
            a forward start (chosen): {}
            a forward start, and standardised pixels: {standardise: true}
            a forward start, and iPC: {incremental: true}
          grid: {training: *trainings}
    tuning:
      seeds: [100]
      settings: [mnist]
      methods:
        pc-engine:
          adapter: pc_classifier
          options: *swept
          grid: {rate: [0.2, 0.5], learning_rate: [1.0e-4, 3.0e-4]}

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
          options: &brief
            {<<: *complete, epochs: 0.12, looks: 2, learning_rate: 2.0e-4, products: float32}
          grid: {training: *trainings}
        pc-engine:
          {adapter: pc_classifier, settings: [mnist], options: {<<: *swept, epochs: 0.2, looks: 2}}
        Linear: {<<: *linear, options: {<<: *backpropagation, epochs: 1}}
        MLP: {<<: *mlp, options: {<<: *backpropagation, hidden: [512], epochs: 1}}
    grid:
      seeds: [0]
      settings: *image_sets
      methods:
        PC graph:
          <<: *sampled
          options: &narrow_brief {<<: *brief, hidden: [206], epochs: 0.08, looks: 1}
          sample: {size: 2, of: *app_e}
    choices:
      seeds: [100]
      settings: [mnist]
      methods:
        PC graph:
          adapter: pc_classifier
          options: {<<: *narrow_brief, epochs: 0.3}
          variants:
            states start at zeros (App. F): {start: zeros}
            a forward start (chosen): {}
          grid: {training: *trainings}
