# A bare `dvc repro` runs this profile. `make book PROFILE=full` runs another.
profile: quick
root: .

# Your own methods and data, one line each, for every profile. See docs/extending.md.
added:
  discovery:
  queries:
  predictors:
  images:
  datasets:

# In every experiment:
#   data      what the `generate` stage makes
#   methods   name in the book -> adapter (a module of benchmarks.methods) and its options
#   limit     seconds after which a trial is killed
#   reduced   smaller than the paper's protocol, so a failed claim is only `inconclusive`
#   parts     each with its `seeds`, `settings` (data) and `methods`. A method may have `settings`
#             of its own, changes `for` one setting, and a `grid` of options to cross; `a.b` is
#             option `b` inside `a`. The part `tuning` is shown no test data.

paper:
  queries: &queries
    reduced: false
    limit: 1800
    data: &query_data
      seeds: 5
      rows: 3000
      test_rows: 1000
      graphs: &seven [chain, fork, collider, confounder, mediator, m-bias, butterfly]
      robustness:
        chain of 6: {graph: path, length: 6}
        chain of 10: {graph: path, length: 10}
        narrow noise: {graph: confounder, sd: [0.2, 0.4]}
        wide noise: {graph: confounder, sd: [2, 3]}
        shifted noise: {graph: confounder, mean: [-3, -1]}
    # do() sets a variable to its mean plus these multiples of its deviation.
    shifts: [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
    checkpoints: 30
    methods:
      PC graph: {adapter: causal_model, options: {recipe: paper}}
      pc-engine default: {adapter: causal_model}
      DoWhy: {adapter: dowhy_gcm, only: *seven}
      Least squares: {adapter: least_squares}
    intervention: {nodes: [10, 30, 100], graphs: 10, rows: 128, steps: 100}

  discovery: &discovery
    reduced: false
    limit: 1200
    data:
      seeds: 10
      rows: 2000
      graphs: [ER1, ER2, SF2, SF4]
      nodes: [10, 15, 20]
      tuning: {seeds: [100, 101, 102], nodes: [10, 20]}
    # Each method has the options that did best in `tuning`, whose graphs are never reported.
    methods: &discovery_methods
      PC graph: {adapter: pc_graph, options: {steps: 12000, batch_size: 32}}
      NOTEARS: &notears {adapter: notears, options: {l1: 0.01}}
      GES: &ges {adapter: ges, options: {penalty: 1}}
      Peter-Clark: &peter_clark {adapter: peter_clark, options: {alpha: 0.2}}
      ICA-LiNGAM: &ica_lingam {adapter: ica_lingam, options: {threshold: 0.3}}
      Sort by variance: &sort_by_variance {adapter: sort_by_variance, options: {threshold: 0}}
    tuning:
      # Larger graphs need more steps. The rivals stop by rules of their own.
      PC graph: {nodes: [10, 20], grid: {steps: [6000, 12000], batch_size: [32, 128, 2000]}}
      NOTEARS: {nodes: [10], grid: {l1: [0.003, 0.01, 0.03, 0.1]}}
      GES: {nodes: [10], grid: {penalty: [0.5, 1, 2, 4]}}
      Peter-Clark: {nodes: [10], grid: {alpha: [0.001, 0.01, 0.05, 0.2]}}
      ICA-LiNGAM: {nodes: [10], grid: {threshold: [0, 0.3]}}
      Sort by variance: {nodes: [10], grid: {threshold: [0, 0.3]}}

  end_to_end: &end_to_end
    reduced: false
    limit: 1800
    data: &end_to_end_data
      seeds: 20
      rows: 3000
      test_rows: 1000
      graphs: *seven
    shifts: [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
    discovery: {adapter: pc_graph, options: {steps: 6000, batch_size: 32}}
    queries: {adapter: causal_model, options: {recipe: paper}}

  sachs: &sachs
    reduced: false
    limit: 1200
    seeds: 5
    samples: [observational, pooled]
    methods: *discovery_methods

  classification:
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

  architecture:
    reduced: false
    limit: 86400
    rows: *rows
    # An edge whose entry in the adjacency ends below this is pruned.
    threshold: &threshold 0.05
    parts:
      main:
        seeds: [0, 1, 2]
        settings: &three_sets [mnist, fashion-mnist, 2-mnist]
        # Table 3. The paper gives no length but the 250 epochs of Fig. 5b, and no first adjacency.
        methods:
          Acyclic prior: &acyclic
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
          Negative samples: &negatives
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

  coloured:
    reduced: false
    limit: 86400
    # Each protocol scores this many digits.
    scored: 1000
    parts:
      main:
        seeds: [0, 1, 2]
        settings: &samplings [nearest, bilinear]
        methods: &painters
          PC graph:
            adapter: pc_painter
            options: &app_f
              {hidden: 8, edge: {kind: encoder-decoder, width: 1024}, incremental: true, steps: 16,
               rate: 0.005, learning_rate: 5.0e-5, batch: 256, epochs: 128}
          pc-engine: &warp
            adapter: pc_painter
            options: &warp_options
              {hidden: 8, edge: {kind: warp, degree: 3}, steps: 8, rate: 0.006, learning_rate: 0.03,
               anneal: true, batch: 32, epochs: 0.25, abduction_steps: 40}
          Blind to colour: {options: {blind: true}}
          Exact bilinear: {options: {sampling: bilinear}}
      sweep:
        seeds: [0, 1, 2]
        settings: [nearest]
        methods:
          PC graph: {adapter: pc_painter, options: *app_f, grid: {hidden: [1, 2, 4, 8, 16, 64]}}
          pc-engine: &warp_sweep {<<: *warp, grid: {hidden: [1, 2, 4, 8, 16, 64]}}
      tuning:
        seeds: [100]
        settings: [nearest]
        methods:
          pc-engine: &warp_tuning {<<: *warp, grid: {learning_rate: [0.003, 0.01, 0.03]}}

  injection_synthetic:
    reduced: false
    limit: 604800
    recipe: {}
    data:
      test_rows: 20000
      # `samples` is the paper's s, `degree` its e, and `known` the shares of edges to inject.
      centre: &centre
        {nodes: 10, degree: 2, samples: 100, link: released, noise: 0, size: large, known: [0.2],
         seeds: 10}
      slices:
        - {nodes: [10, 20, 50], degree: [1, 2, 5], samples: &samples [50, 100, 200, 300, 500],
           link: [released, sigmoid], noise: [0, 0.2], size: [large, small], known: [0.1, 0.2, 0.5]}

  injection_real: &injection_real
    reduced: false
    limit: 604800
    folds: {outer: 5, inner: 5}
    recipe: {size: small}
    # The candidate thresholds keep these shares of the edges of Eq. 2.
    shares: [0.1, 0.25, 0.5, 1]
    # The authors' τ, and their learning rates for up to 200 rows, up to 500, and more.
    tables:
      adult: &adult
        {rows: &sizes [100, 500, 1000, 2000, 5000, 10000, 20000], threshold: 0.08,
         rates: [1.0e-3, 5.0e-4, 1.0e-4]}
      heloc: &heloc
        {rows: [100, 500, 1000, 2000, 5000, 8000], threshold: 0.004, rates: [0.075, 0.005, 0.001]}
      boston: &boston {rows: [100, 500], threshold: 0.13, rates: [0.001, 0.001, 0.001]}
      california: &california {rows: *sizes, threshold: 0.05, rates: [0.0012, 0.0012, 0.001]}
    # A predictor with `rows` runs at those sizes and at the largest.
    predictors: &predictors
      pc-engine: {adapter: castle}
      MLP: &plain_mlp
        adapter: plain_predictors
        options:
          {kind: mlp, hidden_layer_sizes: [64, 64], early_stopping: true, n_iter_no_change: 20,
           max_iter: 1000}
      Linear: {adapter: plain_predictors, options: {kind: linear}}
      Boosting: &boosting {adapter: plain_predictors, options: {kind: boosting}}

  # Its ladder on Adult takes the settings of `injection_real`.
  injection_survival: &injection_survival
    reduced: false
    limit: 604800
    shift: &shift
      {seeds: 20, nodes: 10, degree: 2, rows: 2000, test_rows: 2000, shifts: [1, 3],
       methods: {
         Whole graph injected: {adapter: castle, known: 1},
         Half the edges known: {adapter: castle, known: 0.5},
         No edge known: {adapter: castle},
         MLP: *plain_mlp,
         Boosting: *boosting}}

  leaderboard: &leaderboard
    reduced: false
    limit: 1800
    seeds: 10
    tuning_seeds: [100, 101, 102]
    # 2,000 standardised rows, unless it says otherwise. `tuned_on` lends a regime's options.
    regimes: &regimes
      raw:
        {source: linear, raw: true, tuning_graphs: &tuning_graphs [ER2-15, SF2-15],
         graphs: &twelve [ER1-10, ER1-15, ER1-20, ER2-10, ER2-15, ER2-20, SF2-10, SF2-15, SF2-20,
                          SF4-10, SF4-15, SF4-20]}
      standardised: {source: linear, graphs: *twelve, tuning_graphs: *tuning_graphs}
      unequal variances: &unequal {source: linear, raw: true, noise: unequal, graphs: [ER2-20]}
      non-Gaussian: &non_gaussian {source: linear, noise: non-Gaussian, graphs: [ER2-20, SF2-20]}
      non-linear: &non_linear {source: additive, link: sigmoid, graphs: [ER2-20]}
      few rows: &few {source: linear, rows: 100, graphs: [ER2-20]}
      hidden confounders: &confounded {source: linear, hidden: 5, graphs: [ER2-20]}
      ECOLI70: {source: bnlearn, graphs: [ecoli70]}
      MAGIC-NIAB: {source: bnlearn, graphs: [magic-niab]}
      Sachs, observational: {source: sachs, sample: observational, seeds: 1, tuned_on: non-linear}
      Sachs, pooled: &pooled {source: sachs, sample: pooled, seeds: 1, tuned_on: non-linear}
      Sachs, with interventions: {<<: *pooled, interventions: true}
      light tunnel: {source: light-tunnel, seeds: 1, tuned_on: non-Gaussian}
    # A method may have fewer `seeds`, and run `only` in some regimes.
    methods: &rivals
      pc-engine: {adapter: order_search, interventions: true}
      FLOP: &flop {adapter: flop, options: {restarts: 50}, grid: {penalty: [1, 1.5, 2, 3]}}
      BOSS: &boss {adapter: boss, grid: {penalty: [1, 2, 4]}}
      DAGMA: &dagma {adapter: dagma_linear, grid: {threshold: [0.1, 0.3]}}
      DirectLiNGAM: &direct {adapter: direct_lingam, grid: {threshold: [0, 0.1]}}
      Peter-Clark: &board_peter_clark {adapter: peter_clark, grid: {alpha: [0.01, 0.2]}}
      PC graph: &board_pc_graph {adapter: pc_graph, options: {steps: 12000, batch_size: 32}}
      Sort by R²: &r_squared {adapter: sort_by_r_squared, grid: {threshold: [0, 0.1]}}
      Empty graph: {adapter: empty}

  effects: &effects
    reduced: false
    limit: 1800
    controls: [experimental, CPS, PSID]
    ihdp: 10
    tunnel_rows: 10000
    coverage: {links: [linear, non-linear], sets: 200, rows: 1000}
    methods:
      pc-engine: {adapter: causal_model}
      DoWhy: {adapter: dowhy_gcm}
      DoWhy, more models: {adapter: dowhy_gcm, options: {quality: BETTER}, only: [IHDP]}
      One regression: {adapter: least_squares}
    baselines: {A regression for each arm: arms, Raw difference: raw}

  speed: &speed
    reduced: false
    # The engines take turns of this many seconds, so that all meet the same noise.
    rounds: 7
    turn: 1.0
    networks:
      2,000 neurons:
        nodes: {image: 784, hidden: 1206, label: 10}
        topology: complete
        activation: relu
        start: zeros
        batch: 128
        steps: 3
        rate: 0.5
        learning_rate: 1.0e-4
      six clusters:
        nodes: {image: 784, a: 128, b: 128, c: 128, d: 128, label: 10}
        topology: complete
        activation: gelu
        start: zeros
        batch: 512
        steps: 32
        rate: 0.5
        learning_rate: 4.0e-5
        prior: {l1: 8.0e-4, acyclicity: 40.0}
      784-128-128-10:
        nodes: {image: 784, a: 128, b: 128, label: 10}
        topology: chain
        activation: gelu
        start: prediction
        batch: 128
        steps: 8
        rate: 0.1
        learning_rate: 1.0e-3
    # The ways of writing each network in pcx. The fastest stands for it.
    pcx:
      2,000 neurons: [scan, unrolled]
      six clusters: [scan, merged scan, merged unrolled]
      784-128-128-10: [scan, unrolled]
    castle: &castle_speed {nodes: 10, fits: 25, rows: 1000, epochs: 4, rounds: 3}
    model: {counterfactual_rows: [1000000], report_rows: [10000, 100000]}
    # FLOP gets `restarts`. Our whole default runs up to `default_nodes`.
    search:
      - {axis: paper, graphs: *twelve, rows: [2000], seeds: 3, restarts: 50, default_nodes: 0}
      - {axis: nodes, graphs: [ER2-20, ER2-50, ER2-100, ER2-200], rows: [2000], seeds: 3,
         restarts: 0, default_nodes: 50}
      - {axis: rows, graphs: [ER2-50], rows: [1000, 30000, 1000000], seeds: 1, restarts: 0}

# The experiments on tables fit on two cores at the paper's size. Those on images do not.
full:
  queries: *queries
  discovery: *discovery
  end_to_end: *end_to_end
  sachs: *sachs

  classification:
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

  # A fifteenth of the paper's updates, each smaller, at rates that are raised to make up for it.
  architecture:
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
            for: &fast_for
              2-mnist: {<<: *three_clusters, fine_tuning: null}
              fashion-mnist:
                {rate: 0.3, learning_rate: 3.0e-4, structure.learning_rate: 5.0e-4,
                 structure.l1: 1.0e-3, structure.acyclicity: 20, fine_tuning: null}
          Negative samples:
            adapter: pc_classifier
            settings: *image_sets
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

  coloured:
    reduced: true
    limit: 3600
    scored: 1000
    parts:
      main:
        seeds: [0, 1, 2]
        settings: *samplings
        methods:
          <<: *painters
          PC graph: &narrow
            adapter: pc_painter
            options: &narrow_options
              {<<: *app_f, edge: {kind: encoder-decoder, width: 128}, learning_rate: 5.0e-4,
               batch: 128, epochs: 1}
      sweep:
        seeds: [0, 1, 2]
        settings: [nearest]
        methods:
          PC graph: {<<: *narrow, grid: {hidden: [2, 8, 64]}}
          pc-engine: *warp_sweep
      tuning:
        seeds: [100]
        settings: [nearest]
        methods:
          PC graph: {<<: *narrow, grid: {learning_rate: [5.0e-5, 2.0e-4, 5.0e-4, 2.0e-3]}}
          pc-engine: *warp_tuning

  # Every value of every axis, but not their product.
  injection_synthetic:
    reduced: true
    limit: 3600
    recipe: {}
    data:
      test_rows: 4000
      centre: *centre
      slices:
        - {nodes: [50], samples: [50], seeds: 2, epochs: 100}
        - {nodes: [20], samples: [50]}
        - {samples: *samples}
        - {noise: [0.2], samples: [100, 200]}
        - {degree: [1, 5]}
        - {size: [small]}
        - {link: [sigmoid]}
        - {known: [0.1, 0.2, 0.5]}

  injection_real:
    <<: *injection_real
    reduced: true
    limit: 3600
    folds: {outer: 5, inner: 1}
    # Each fit stops after this many `updates`, or `largest_updates` at the largest size.
    tables:
      adult: {<<: *adult, updates: 6000, largest_updates: 25000}
      heloc: {<<: *heloc, updates: 2000}
      boston: *boston
      california: {<<: *california, updates: 15000}
    predictors: {<<: *predictors, pc-engine: {adapter: castle, rows: [1000]}}

  injection_survival: {<<: *injection_survival, reduced: true, limit: 3600}

  leaderboard:
    <<: *leaderboard
    reduced: true
    tuning_seeds: [100]
    seeds: 5
    methods:
      <<: *rivals
      BOSS:
        {<<: *boss, seeds: 1, grid: {penalty: [1, 2]},
         only: &twenty_nodes [raw, standardised, unequal variances, non-Gaussian, non-linear,
                              few rows, hidden confounders, "Sachs, observational", "Sachs, pooled",
                              light tunnel]}
      DAGMA:
        {<<: *dagma, seeds: 1, grid: {},
         only: [raw, unequal variances, non-Gaussian, non-linear, "Sachs, pooled", light tunnel]}
      DirectLiNGAM: {<<: *direct, only: [non-Gaussian, non-linear, hidden confounders, few rows,
                                         "Sachs, observational", "Sachs, pooled", light tunnel]}
      Peter-Clark: {<<: *board_peter_clark, seeds: 1, only: *twenty_nodes}
      PC graph: {<<: *board_pc_graph, seeds: 1, only: [unequal variances, non-Gaussian, non-linear,
                                                       "Sachs, pooled", light tunnel]}
      Sort by R²: {<<: *r_squared, seeds: 2}

  effects: *effects
  speed: *speed

quick:
  queries:
    reduced: true
    limit: 120
    data:
      <<: *query_data
      seeds: 3
      test_rows: 300
      robustness:
        chain of 6: {graph: path, length: 6}
        wide noise: {graph: confounder, sd: [2, 3]}
    shifts: [1]
    checkpoints: 6
    methods:
      PC graph: {adapter: causal_model, options: {recipe: paper, epochs: 40}}
      pc-engine default: {adapter: causal_model}
      Least squares: {adapter: least_squares}
    intervention: {nodes: [10, 30], graphs: 5, rows: 128, steps: 100}

  discovery:
    reduced: true
    limit: 120
    data:
      seeds: 2
      rows: 2000
      graphs: [ER1, ER2, SF2, SF4]
      nodes: [10, 20]
      tuning: {seeds: [], nodes: []}
    # `only` keeps a slow method to the small graphs.
    methods: &quick_methods
      PC graph:
        adapter: pc_graph
        options: {steps: 2000, batch_size: 32}
        only: &some [ER1-10, ER2-10, SF2-10, SF4-10, ER2-20]
      NOTEARS: {<<: *notears, only: [ER2-10, SF2-10]}
      GES: {<<: *ges, only: &small [ER1-10, ER2-10, SF2-10, SF4-10]}
      Peter-Clark: {<<: *peter_clark, only: *small}
      ICA-LiNGAM: {<<: *ica_lingam, only: *small}
      Sort by variance: {<<: *sort_by_variance, only: *some}
    tuning: {}

  end_to_end:
    reduced: true
    limit: 120
    data: {<<: *end_to_end_data, seeds: 2, test_rows: 300}
    shifts: [1]
    discovery: {adapter: pc_graph, options: {steps: 1000, batch_size: 32}}
    queries: {adapter: causal_model, options: {recipe: paper, epochs: 15}}

  sachs:
    reduced: true
    limit: 120
    seeds: 1
    samples: [observational]
    methods: *quick_methods

  classification:
    reduced: true
    limit: 300
    rows: &few_rows {<<: *rows, validation: 500, test: 1500, watched: 500}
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

  architecture:
    reduced: true
    limit: 300
    rows: {<<: *few_rows, test: 10000}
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
            settings: *image_sets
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

  coloured:
    reduced: true
    limit: 300
    scored: 300
    parts:
      main:
        seeds: [0, 1, 2]
        settings: *samplings
        methods:
          <<: *painters
          PC graph: &tiny
            adapter: pc_painter
            options: {<<: *narrow_options, steps: 4, batch: 64, epochs: 0.1, rate: 0.02}
          pc-engine: &brief_warp {<<: *warp, options: {<<: *warp_options, epochs: 0.12}}
      sweep:
        seeds: [0, 1]
        settings: [nearest]
        methods:
          PC graph: {<<: *tiny, grid: {hidden: [2, 8]}}
          pc-engine: {<<: *brief_warp, grid: {hidden: [2, 8]}}

  injection_synthetic:
    reduced: true
    limit: 300
    recipe: {epochs: 60, patience: 15, learning_rate: 3.0e-3}
    data:
      test_rows: 500
      centre: {<<: *centre, seeds: 3, samples: 50}
      slices:
        - {samples: [100, 200]}
        - {nodes: [20], epochs: 20}
        - {noise: [0.2]}
        - {degree: [1, 5]}
        - {size: [small]}
        - {link: [sigmoid]}
        - {known: [0.1, 0.2, 0.5]}

  injection_real:
    <<: *injection_real
    reduced: true
    limit: 300
    folds: {outer: 2, inner: 1}
    shares: [0.5, 1]
    tables:
      adult: {<<: *adult, rows: [100, 500], updates: 600, rates: [0.003, 0.003, 0.003]}
      heloc: {<<: *heloc, rows: [500], updates: 300}
      boston: {<<: *boston, rows: [500], updates: 1000}
      california: {<<: *california, rows: [100, 1000], updates: 1500}

  injection_survival:
    reduced: true
    limit: 300
    shift: {<<: *shift, seeds: 3, rows: 500, test_rows: 500}

  leaderboard:
    reduced: true
    limit: 300
    seeds: 2
    tuning_seeds: []
    regimes:
      <<: *regimes
      raw: {source: linear, raw: true, graphs: [ER2-10, SF4-10]}
      standardised: {source: linear, graphs: [ER2-10, SF4-10]}
      non-Gaussian: {<<: *non_gaussian, graphs: [ER2-10]}
    methods:
      pc-engine: {adapter: order_search, interventions: true}
      FLOP: {adapter: flop, options: {restarts: 50}}
      BOSS: {adapter: boss, only: [standardised, non-Gaussian]}
      DAGMA: {adapter: dagma_linear, only: [raw], seeds: 1}
      DirectLiNGAM: {adapter: direct_lingam, only: [standardised, non-Gaussian]}
      Sort by R²: {adapter: sort_by_r_squared, seeds: 1}
      Empty graph: {adapter: empty}

  effects:
    <<: *effects
    reduced: true
    limit: 300
    ihdp: 3
    tunnel_rows: 2000
    coverage: {links: [linear, non-linear], sets: 8, rows: 500}
    methods: {pc-engine: {adapter: causal_model}, One regression: {adapter: least_squares}}

  speed:
    {<<: *speed, reduced: true, rounds: 2, turn: 0.2, pcx: {},
     model: {counterfactual_rows: [100000], report_rows: []},
     search: [{axis: nodes, graphs: [ER2-10, ER2-20], rows: [2000], seeds: 1, restarts: 0},
              {axis: rows, graphs: [ER2-10], rows: [1000, 10000], seeds: 1, restarts: 0}],
     castle: {<<: *castle_speed, epochs: 1, rounds: 1}}
