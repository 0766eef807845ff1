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
  # Each method has the options that did best in `tuning`, whose graphs are never reported.
  methods:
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
