takes: {discovery: methods}

paper: &paper
  reduced: false
  limit: 1200
  data:
    seeds: 10
    rows: 2000
    graphs: [ER1, ER2, SF2, SF4]
    nodes: [10, 15, 20]
    tuning: {seeds: [100, 101, 102], nodes: [10, 20]}
    # The rules on Table 2 were rewritten after the seeds above, so these follow them.
    fresh_seeds: 40
  # Each method has the options that did best in `tuning`, whose graphs are never reported.
  methods:
    PC graph: &pc_graph {adapter: pc_graph, options: {steps: 12000, batch_size: 32}}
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
  # The paper's protocol, on the fresh seeds. It gives no options for the rivals, so they have the
  # usual defaults. They are slow, and take the first few seeds.
  rerun:
    PC graph: *pc_graph
    NOTEARS: {adapter: notears, options: {l1: 0.1}, seeds: 5}
    GES: {adapter: ges, options: {penalty: 0.5}, seeds: 5}
    Peter-Clark: {adapter: peter_clark, options: {alpha: 0.05}, seeds: 5}
    ICA-LiNGAM: {adapter: ica_lingam, options: {threshold: 0.3}, seeds: 5}
  # From the paper's text to our version, on the tuning graphs. Each line adds to those above it.
  # Under Adam, a sum over 128 rows acts as their mean does with priors 128 times as weak.
  readings:
    The text as printed: {signed: true, batch_size: 128, start: 0.3, l1: 3.9e-8, acyclicity: 1.5625}
    Threshold the absolute weight: {signed: false}
    Average the energy over the batch: {l1: 5.0e-6, acyclicity: 200}
    Start the weights at zero: {start: 0}
    Take batches of 32: {batch_size: 32}

full: *paper

quick:
  reduced: true
  limit: 120
  data:
    seeds: 2
    rows: 2000
    graphs: [ER1, ER2, SF2, SF4]
    nodes: [10, 20]
    tuning: {seeds: [], nodes: []}
    fresh_seeds: 0
  # `only` keeps a slow method to the small graphs.
  methods:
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
  rerun: {}
  readings: {}
