paper:
  reduced: false
  limit: 86400
  # The last 5,000 training images validate. Curves follow the first `watched` of those.
  rows: &rows {train: 55000, validation: 5000, test: 10000, watched: 1000}
  # An edge whose entry in the adjacency ends below this is pruned.
  threshold: &threshold 0.05
  parts:
    main:
      seeds: &fresh [10, 11, 12]
      settings: &three_sets [mnist, fashion-mnist, 2-mnist]
      # Table 3. The paper gives no length but the 250 epochs of Fig. 5b. What else it leaves open
      # is set as did best in the part `choices` of `full`.
      methods:
        Acyclic prior: &acyclic
          adapter: pc_classifier
          options: &incremental
            incremental: true
            <<: &clusters
              hidden: [128, 128, 128, 128]
              activation: gelu
              products: bfloat16
              start: forward
              standardise: true
              edges_alone: true
              batch: 512
              epochs: 300
              looks: 30
              steps: 32
              rate: 0.5
              learning_rate: 4.0e-5
              structure: &dag
                {learning_rate: 2.0e-5, l1: 8.0e-4, acyclicity: 40, start: 0.3, into_images: false}
          for:
            mnist:
              fine_tuning: &fine_tuning
                {threshold: *threshold, start: forward, batch: 128, epochs: 15, looks: 5, steps: 2,
                 rate: 0.2, learning_rate: 1.0e-3, anneal: true}
            2-mnist: &three_clusters {hidden: [128, 128, 128]}
            fashion-mnist: &for_clothes
              {rate: 0.3, learning_rate: 3.0e-5, structure.learning_rate: 5.0e-5,
               structure.l1: 1.0e-3, structure.acyclicity: 20}
        # The reading that follows Fig. 5b. Relaxation descends a batch's mean energy, so each of
        # the 32 steps is γ / 512.
        Acyclic prior, small steps:
          adapter: pc_classifier
          settings: [2-mnist]
          options: &small_steps
            <<: [*three_clusters, *clusters]
            layers: true
            products: float32
            standardise: false
            edges_alone: false
            epochs: 250
            looks: 50
            rate: 0.0009765625
            structure: &from_little {<<: *dag, start: 0.01}
        Negative samples: &negatives
          adapter: pc_classifier
          settings: &two_sets [mnist, fashion-mnist]
          options: &in_layers
            layers: true
            edges_alone: false
            products: float32
            halved: true
            best_look: true
            structure: {learning_rate: 8.0e-5, l1: 0.05, start: 0.5, into_images: false}
            <<: &contrastive
              <<: *incremental
              rate: 0.8
              learning_rate: 1.0e-4
              negatives: 0.1
              value_decay: 0.001
              structure: &sparse {learning_rate: 8.0e-5, l1: 0.05, start: 0.3, into_images: false}
          for: {fashion-mnist: &wrong_clothes {rate: 0.5, negatives: 0.2}}
        L1 alone:
          adapter: pc_classifier
          settings: [mnist]
          options: {<<: *contrastive, incremental: false, rate: 0.1, negatives: 0, diagonals: true}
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
               structure.into_images: false, fine_tuning.epochs: 30,
               fine_tuning.learning_rate: 2.0e-3, fine_tuning.dropout: 0.2,
               fine_tuning.energy: softmax}
            2-mnist: {<<: [*three_clusters, *for_digits]}
    sweep:
      seeds: [10, 11, 12, 13]
      settings: [mnist]
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: *incremental
          grid: &dag_sweep {structure.l1: [1.0e-5, 8.0e-4, 0.01, 0.05, 0.5]}
        Negative samples:
          adapter: pc_classifier
          options: *in_layers
          grid: &negative_sweep {structure.l1: [1.0e-5, 0.005, 0.02, 0.05, 0.5]}

# A stand-in has batches of 128. With plain PC it makes a tenth of the updates of 300 epochs, at ten
# times the learning rates. With iPC it makes as many as those, at the paper's rates.
full:
  reduced: false
  limit: 86400
  rows: *rows
  threshold: *threshold
  parts:
    choices:
      seeds: [100]
      settings: [mnist]
      methods:
        Acyclic prior:
          adapter: pc_classifier
          options: &stand_in
            <<: *clusters
            batch: 128
            epochs: 7.5
            looks: 15
            steps: 8
            learning_rate: 4.0e-4
            structure: &fast_dag {<<: *dag, learning_rate: 2.0e-4, memory: 0.99}
          # Each with a plus adds a choice to the last such one.
          variants:
            the text as written:
              {structure.into_images: true, edges_alone: false, standardise: false, start: zeros,
               structure.start: 1}
            + the adjacency starts at 0.3:
              {structure.into_images: true, edges_alone: false, standardise: false, start: zeros}
            + a forward start: {structure.into_images: true, edges_alone: false, standardise: false}
            + standardised pixels: {structure.into_images: true, edges_alone: false}
            + weights by each edge's fan-in: {structure.into_images: true}
            + no edges into the image: {}
            the adjacency starts at 0.1: {structure.start: 0.1}
            priors against a batch's summed energy: {structure.summed_rows: 512}
            pixels in [0, 1]: {standardise: false}
            + the paper's 32 steps, not 8: {steps: 32}
            + iPC (chosen):
              fine_tuning: &by_8_steps {<<: *fine_tuning, steps: 8, rate: 0.5, learning_rate: 4.0e-4}
              <<: &with_ipc
                {incremental: true, steps: 32, epochs: 2.5, learning_rate: 4.0e-5,
                 structure.learning_rate: 2.0e-5, structure.memory: 0.999}
            + fine-tuning by 2 small steps, not 8 (chosen):
              {<<: *with_ipc, fine_tuning: *fine_tuning}
        Acyclic prior on clothes:
          adapter: pc_classifier
          settings: [fashion-mnist]
          options: *stand_in
          for:
            fashion-mnist: {<<: *for_clothes, learning_rate: 3.0e-4, structure.learning_rate: 5.0e-4}
          variants:
            the adjacency starts at 0.3: {}
            the adjacency starts at 0.1: {structure.start: 0.1}
            32 steps and iPC, from 0.3 (chosen): {<<: [*for_clothes, *with_ipc]}
        Acyclic prior on two images:
          adapter: pc_classifier
          settings: [2-mnist]
          options: {<<: [*three_clusters, *stand_in]}
          variants:
            the adjacency starts at 0.3 (chosen): {}
            the adjacency starts at 0.1: {structure.start: 0.1}
            the adjacency starts at 0.01: {structure.start: 0.01}
            from 0.01, with the paper's 32 steps: {structure.start: 0.01, steps: 32}
        Small steps:
          adapter: pc_classifier
          settings: [2-mnist]
          options: &fast_small_steps
            # Steps so small add up, and two stand for the 32.
            <<: [&in_two {steps: 2, rate: 0.015625}, *small_steps]
            batch: 128
            epochs: 6.25
            looks: 25
            learning_rate: 4.0e-4
            structure: {<<: *from_little, learning_rate: 2.0e-4}
          variants:
            small steps, GELU after the weights, from 0.01 (chosen): {}
            the same, in 32 steps and not 2: {steps: 32, rate: 0.0009765625}
            the same, from 0.005: {structure.start: 0.005}
            the same, from 0.03: {structure.start: 0.03}
            the same, from 0.1: {structure.start: 0.1}
            the same, with GELU before the weights: {layers: false, edges_alone: true}
            the same, with 32 steps of γ itself: {steps: 32, rate: 0.5}
        Small steps on one image:
          adapter: pc_classifier
          settings: *two_sets
          options: {<<: *fast_small_steps, hidden: [128, 128, 128, 128]}
          for:
            fashion-mnist:
              {<<: *for_clothes, rate: 0.009375, learning_rate: 3.0e-4, structure.learning_rate: 5.0e-4}
          variants:
            the acyclic prior, from 0.02: {structure.start: 0.02}
        Small steps with wrong labels:
          adapter: pc_classifier
          settings: *two_sets
          options:
            <<: *fast_small_steps
            hidden: [128, 128, 128, 128]
            rate: 0.025
            learning_rate: 1.0e-3
            negatives: 0.1
            value_decay: 0.001
            best_look: true
            looks: 12
            structure: {<<: *sparse, learning_rate: 8.0e-4, start: 0.02}
          for: {fashion-mnist: {<<: *wrong_clothes, rate: 0.015625}}
          variants:
            negative samples, from 0.02: {}
            the same, with ω against a batch's summed energy: {structure.summed_rows: 512}
        Negative samples:
          adapter: pc_classifier
          options: &fast_contrastive
            <<: *stand_in
            rate: 0.8
            learning_rate: 1.0e-3
            negatives: 0.1
            value_decay: 0.001
            structure: {<<: *sparse, learning_rate: 8.0e-4, memory: 0.99}
          variants:
            the text as written:
              {edges_alone: false, standardise: false, start: zeros, structure.start: 1}
            + the acyclic prior's choices: {}
            a start at zeros: {start: zeros}
            γ = 0.1: {rate: 0.1}
            γ = 0.1, and a tenth of ω: {rate: 0.1, structure.l1: 0.005}
            γ = 0.1, and ω against a batch's summed energy: {rate: 0.1, structure.summed_rows: 512}
            γ = 0.1, GELU after the weights, and clusters of 32:
              {rate: 0.1, layers: true, edges_alone: false, hidden: [32, 32, 32, 32],
               products: float32}
            iPC, with the paper's steps, batches and rates (chosen):
              {<<: *with_ipc, batch: 512, epochs: 10, looks: 20, learning_rate: 1.0e-4,
               structure.learning_rate: 8.0e-5}
        Negative samples on clothes:
          adapter: pc_classifier
          seeds: [17] # From 0.3, its run in `main` lost every hidden cluster.
          settings: [fashion-mnist]
          options:
            {<<: [*wrong_clothes, *contrastive], epochs: 15, looks: 15, best_look: true, halved: true}
          variants:
            the adjacency starts at 1: {structure.start: 1}
            the adjacency starts at 0.5: {structure.start: 0.5, epochs: 12, looks: 12}
        Diverging negative samples:
          adapter: pc_classifier
          seeds: [14] # Of six runs with Eq. 14 on ‖e‖², it diverged first.
          options: {<<: *contrastive, epochs: 10, looks: 10, best_look: true, products: float32}
          variants:
            the same run, with products in float32: {}
            pixels in [0, 1]: {standardise: false}
            the adjacency starts at 0.1: {structure.start: 0.1}
            the adjacency starts at 1: {structure.start: 1}
            a start at zeros: {start: zeros}
            γ = 0.4, which is half of Table 3's: {rate: 0.4}
            Eq. 14 on the label's energy, ½‖e‖² (chosen): {halved: true}
        Wrong labels, GELU after the weights:
          <<: *negatives
          settings: [fashion-mnist]
          options: &short_layers {<<: *in_layers, batch: 128, epochs: 1.5, looks: 6}
          variants:
            iPC, ½‖e‖², standardised pixels, an adjacency from 0.5 (chosen): {}
            the GELU before the weights: {layers: false, edges_alone: true}
            Eq. 14 as printed: {halved: false}
            pixels in [0, 1]: {standardise: false}
            the adjacency starts at 0.3: {structure.start: 0.3}
            plain PC, with 8 steps:
              {incremental: false, steps: 8, epochs: 7.5, learning_rate: 1.0e-3,
               structure.learning_rate: 8.0e-4}
        L1 alone:
          adapter: pc_classifier
          options: {<<: *fast_contrastive, negatives: 0}
          variants:
            a start at zeros: {start: zeros}
            a forward start, and γ = 0.1: {rate: 0.1}
            the same, for twice as long: {rate: 0.1, epochs: 15}
            the same, with diagonals, for 20 epochs (chosen):
              &whole_loops {rate: 0.1, epochs: 20, diagonals: true, products: float32}
            a forward start, γ = 0.1, and ω against a batch's summed energy:
              {rate: 0.1, structure.summed_rows: 512}
    main:
      seeds: *fresh
      settings: *three_sets
      methods:
        # Under iPC, 10 epochs make as many updates as 300 of plain PC.
        Acyclic prior:
          <<: *acyclic
          # Seeds 10 to 12 had been seen on MNIST when its fine-tuning was chosen.
          seeds: {mnist: [13, 14, 15]}
          options: {<<: *incremental, epochs: 10, looks: 10}
        Acyclic prior, small steps:
          adapter: pc_classifier
          seeds: [13, 14, 15, 16]
          settings: [2-mnist]
          options: {<<: [*in_two, *small_steps]}
        Negative samples:
          <<: *negatives
          # Each reading of negative samples has seeds that had not been seen when we chose it.
          seeds: [24, 25, 26, 27]
          options: {<<: *in_layers, epochs: 6, looks: 12}
        Negative samples, GELU first:
          <<: *negatives
          seeds: {mnist: [16, 17, 18], fashion-mnist: [21, 22, 23]}
          options: &ten_epochs
            {<<: *contrastive, epochs: 10, looks: 10, best_look: true, halved: true}
          for: {fashion-mnist: {<<: *wrong_clothes, structure.start: 0.5}}
        Negative samples, GELU first, from 0.3:
          adapter: pc_classifier
          seeds: [16, 17, 18, 19, 20]
          settings: [fashion-mnist]
          options: {<<: [*wrong_clothes, *ten_epochs]}
        L1 alone:
          adapter: pc_classifier
          seeds: [13, 14, 15, 16]
          settings: [mnist]
          options: {<<: [*whole_loops, *fast_contrastive], negatives: 0}
        pc-engine: {<<: *ours, seeds: [13, 14, 15]}
    sweep:
      seeds: [10, 11]
      settings: [mnist]
      methods:
        Acyclic prior:
          adapter: pc_classifier
          seeds: [16, 17]
          options: {<<: *stand_in, looks: 1}
          for: {mnist: *with_ipc}
          grid: *dag_sweep
        Acyclic prior, plain PC:
          {adapter: pc_classifier, options: {<<: *stand_in, looks: 1}, grid: *dag_sweep}
        Negative samples:
          adapter: pc_classifier
          seeds: [28, 29, 30, 31]
          options: *short_layers # As many updates as in `main`.
          grid: *negative_sweep
        # At this ω those runs end while they are still losing edges.
        Negative samples, for longer:
          adapter: pc_classifier
          seeds: [28, 29, 30, 31]
          options: {<<: *short_layers, epochs: 7.5, looks: 15}
          grid: {structure.l1: [0.005]}
    tuning:
      seeds: [100]
      settings: [mnist]
      methods:
        pc-engine:
          <<: *ours
          variants:
            a softmax label, and a dropout of 0.2 (chosen): {}
            a Gaussian label: &gaussian {fine_tuning.energy: gaussian}
            a Gaussian label, and no dropout: {<<: *gaussian, fine_tuning.dropout: 0}
            a Gaussian label, and a dropout of 0.4: {<<: *gaussian, fine_tuning.dropout: 0.4}
            a Gaussian label, and the GELU: {<<: *gaussian, activation: gelu}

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
            <<: *stand_in
            hidden: [32, 32, 32, 32]
            products: float32
            epochs: 0.4
            looks: 5
            learning_rate: 1.0e-3
            structure: {<<: *fast_dag, learning_rate: 2.0e-3, memory: 0.95}
          for:
            # So brief a run still has cycles, which need more steps to settle.
            mnist: {fine_tuning: {<<: *by_8_steps, epochs: 0.3, looks: 1}}
            2-mnist: {hidden: [32, 32, 32]}
        Acyclic prior, small steps:
          adapter: pc_classifier
          settings: [2-mnist]
          options:
            <<: *fast_small_steps
            hidden: [32, 32, 32]
            epochs: 0.7
            looks: 10
            learning_rate: 3.0e-3
            structure: {<<: *from_little, learning_rate: 1.5e-3}
        Negative samples:
          adapter: pc_classifier
          settings: *two_sets
          options: &brief_contrastive
            <<: *brief_clusters
            rate: 0.1
            negatives: 0.1
            structure: {<<: *sparse, learning_rate: 1.0e-3, memory: 0.95}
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
          options: {<<: *brief_clusters, looks: 1}
          grid: &ends {structure.l1: [8.0e-4, 0.5]}
        Negative samples:
          {adapter: pc_classifier, options: {<<: *brief_contrastive, looks: 1}, grid: *ends}
