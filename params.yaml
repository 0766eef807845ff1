# A bare `dvc repro` runs this profile. `make book PROFILE=full` runs another.
profile: quick
root: .

# In every experiment:
#   data      what the `generate` stage makes
#   methods   name in the book -> adapter (a module of benchmarks.methods) and its options
#   limit     seconds after which a trial is killed
#   reduced   smaller than the paper's protocol, so a failed claim is only `inconclusive`

paper:
  queries: &queries
    reduced: false
    limit: 1800
    data: &query_data
      seeds: 5
      rows: 3000
      test_rows: 1000
      graphs: [chain, fork, collider, confounder, mediator, m-bias, butterfly]
      robustness:
        chain of 6: {graph: path, length: 6}
        chain of 10: {graph: path, length: 10}
        narrow noise: {graph: confounder, sd: [0.2, 0.4]}
        wide noise: {graph: confounder, sd: [2, 3]}
        shifted noise: {graph: confounder, mean: [-3, -1]}
    # do() sets a variable to its mean plus these multiples of its deviation.
    shifts: [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
    checkpoints: 30
    methods: &query_methods
      PC graph: {adapter: causal_model, options: {recipe: paper}}
      pc-engine default: {adapter: causal_model}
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
      graphs: [chain, fork, collider, confounder, mediator, m-bias, butterfly]
    shifts: [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
    discovery: {adapter: pc_graph, options: {steps: 6000, batch_size: 32}}
    queries: {adapter: causal_model, options: {recipe: paper}}

  sachs: &sachs
    reduced: false
    limit: 1200
    seeds: 5
    samples: [observational, pooled]
    methods: *discovery_methods

  speed: &speed
    reduced: false
    # The engines take turns of this many seconds, so that all meet the same noise.
    rounds: 9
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

# These experiments fit on two cores at the paper's size.
full:
  queries: *queries
  discovery: *discovery
  end_to_end: *end_to_end
  sachs: *sachs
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
      <<: *query_methods
      PC graph: {adapter: causal_model, options: {recipe: paper, epochs: 40}}
      pc-engine default: {adapter: causal_model, options: {epochs: 15}}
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

  speed: {<<: *speed, reduced: true, rounds: 2, turn: 0.2, pcx: {}}
