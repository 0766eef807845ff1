paper:
  reduced: false
  limit: 86400
  # The last 5,000 training images validate. Curves follow the first `watched` of those.
  rows: &rows {train: 55000, validation: 5000, test: 10000, watched: 1000}
  # An edge whose entry in the adjacency ends below this is pruned.
  threshold: &threshold 0.05
  parts:
    main:
      seeds: [0, 1, 2]
      settings: &three_sets [mnist, fashion-mnist, 2-mnist]
      # Table 3. The paper gives no length but the 250 epochs of Fig. 5b, and no first adjacency.
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: &clusters
            hidden: [128, 128, 128, 128]
            activation: gelu
            batch: 512
            epochs: 300
            looks: 30
            steps: 32
            rate: 0.5
            learning_rate: 4.0e-5
            structure: &dag {learning_rate: 2.0e-5, l1: 8.0e-4, acyclicity: 40, start: 0.1}
            fine_tuning: &fine_tuning
              {threshold: *threshold, batch: 512, epochs: 100, looks: 10, steps: 32, rate: 0.5,
               learning_rate: 4.0e-5}
          for:
            2-mnist: &three_clusters {hidden: [128, 128, 128]}
            fashion-mnist:
              {rate: 0.3, learning_rate: 3.0e-5, structure.learning_rate: 5.0e-5,
               structure.l1: 1.0e-3, structure.acyclicity: 20, fine_tuning.rate: 0.3}
        Negative samples:
          adapter: pc_classifier
          options: &contrastive
            <<: *clusters
            rate: 0.8
            learning_rate: 1.0e-4
            negatives: 0.1
            value_decay: 0.001
            structure: &sparse {learning_rate: 8.0e-5, l1: 0.05, start: 1}
            fine_tuning: null
          for: &negatives_for
            2-mnist: *three_clusters
            fashion-mnist: {rate: 0.5, negatives: 0.2}
        L1 alone:
          adapter: pc_classifier
          settings: [mnist]
          options: {<<: *contrastive, negatives: 0}
        pc-engine: &ours
          adapter: pc_classifier
          options: &our_clusters
            hidden: [128, 128, 128, 128]
            activation: leaky_relu
            contrast: 2
            start: unlabelled
            sweeps: 2
            steps: 2
            rate: 0.3
            learning_rate: 7.0e-4
            weight_decay: 0.1
            anneal: true
            batch: 128
            epochs: 1.5
            looks: 15
            structure:
              {learning_rate: 0.01, l1: 5.0e-4, acyclicity: 1, start: 0.7, memory: 0.95,
               bounded: true}
            fine_tuning: &our_fine_tuning
              {threshold: *threshold, start: prediction, steps: 2, rate: 0.2,
               learning_rate: 3.0e-3, weight_decay: 0.05, anneal: true, batch: 128, epochs: 20,
               looks: 10}
          for:
            # Under the options above, digits keep edges between the hidden clusters.
            mnist: &for_digits
              {contrast: 3, rate: 0.2, learning_rate: 1.0e-3, structure.start: 0.5,
               fine_tuning.epochs: 15, fine_tuning.learning_rate: 1.0e-3}
            2-mnist: {<<: [*three_clusters, *for_digits]}
    sweep:
      seeds: [0, 1, 2]
      settings: [mnist]
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: {<<: *clusters, fine_tuning: null}
          grid: &dag_sweep {structure.l1: [1.0e-5, 8.0e-4, 0.01, 0.5]}
        Negative samples:
          adapter: pc_classifier
          options: *contrastive
          grid: &negative_sweep {structure.l1: [1.0e-5, 0.005, 0.05, 0.5]}
    tuning: &our_tuning
      seeds: [100]
      settings: [fashion-mnist]
      methods:
        pc-engine:
          <<: *ours
          grid:
            fine_tuning.learning_rate: [1.0e-3, 3.0e-3]
            fine_tuning.weight_decay: [0.05, 0.2]
        pc-engine for digits:
          <<: *ours
          settings: [mnist]
          grid: {fine_tuning.learning_rate: [1.0e-3, 3.0e-3]}

# A fifteenth of the paper's updates, each smaller, at rates that are raised to make up for it.
full:
  reduced: true
  limit: 3600
  rows: *rows
  threshold: *threshold
  parts:
    main:
      seeds: [0, 1, 2]
      settings: *three_sets
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: &fast_clusters
            <<: *clusters
            batch: 128
            epochs: 4.5
            looks: 15
            steps: 16
            learning_rate: 4.0e-4
            structure: &fast_dag {<<: *dag, learning_rate: 2.0e-4, memory: 0.99}
            fine_tuning: &fast_fine_tuning
              {<<: *fine_tuning, batch: 128, epochs: 1, looks: 3, steps: 16,
               learning_rate: 4.0e-4}
          for:
            2-mnist: {<<: *three_clusters, fine_tuning: null}
            fashion-mnist:
              {rate: 0.3, learning_rate: 3.0e-4, structure.learning_rate: 5.0e-4,
               structure.l1: 1.0e-3, structure.acyclicity: 20, fine_tuning: null}
        Negative samples:
          adapter: pc_classifier
          settings: [mnist, fashion-mnist]
          options: &fast_contrastive
            <<: *fast_clusters
            rate: 0.8
            learning_rate: 3.0e-4
            negatives: 0.1
            value_decay: 0.001
            structure: {<<: *sparse, learning_rate: 2.4e-4, start: 0.3, memory: 0.99}
            fine_tuning: null
          for: *negatives_for
        L1 alone:
          adapter: pc_classifier
          settings: [mnist]
          options: {<<: *fast_contrastive, negatives: 0}
        pc-engine: *ours
    sweep:
      seeds: [0, 1]
      settings: [mnist]
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: {<<: *fast_clusters, steps: 8, epochs: 3.5, looks: 1, fine_tuning: null}
          grid: *dag_sweep
        Negative samples:
          adapter: pc_classifier
          options: {<<: *fast_contrastive, steps: 8, epochs: 3.5, looks: 1}
          grid: *negative_sweep
    tuning: *our_tuning

quick:
  reduced: true
  limit: 300
  rows: {<<: *rows, validation: 500, watched: 500}
  threshold: *threshold
  parts:
    main:
      seeds: [0, 1, 2]
      settings: *three_sets
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: &brief_clusters
            <<: *fast_clusters
            hidden: [32, 32, 32, 32]
            epochs: 0.4
            looks: 5
            steps: 8
            learning_rate: 1.0e-3
            structure: {<<: *fast_dag, learning_rate: 1.0e-3, memory: 0.95}
            fine_tuning: {<<: *fast_fine_tuning, epochs: 0.1, looks: 1, steps: 8}
          for: {2-mnist: {hidden: [32, 32, 32]}}
        Negative samples:
          adapter: pc_classifier
          settings: [mnist, fashion-mnist]
          options: &brief_contrastive
            <<: *brief_clusters
            negatives: 0.1
            structure: {<<: *sparse, learning_rate: 1.0e-3, start: 0.3, memory: 0.95}
            fine_tuning: null
        L1 alone:
          adapter: pc_classifier
          settings: [mnist]
          options: {<<: *brief_contrastive, negatives: 0}
        pc-engine:
          <<: *ours
          options:
            <<: *our_clusters
            epochs: 1.2
            looks: 8
            fine_tuning: {<<: *our_fine_tuning, epochs: 3, looks: 3}
          for: {2-mnist: *three_clusters}
    sweep:
      seeds: [0, 1]
      settings: [mnist]
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: {<<: *brief_clusters, looks: 1, fine_tuning: null}
          grid: &ends {structure.l1: [8.0e-4, 0.5]}
        Negative samples:
          {adapter: pc_classifier, options: {<<: *brief_contrastive, looks: 1}, grid: *ends}
