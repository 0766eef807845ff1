takes: {discovery: methods}

paper: &paper
  reduced: false
  limit: 1200
  seeds: 5
  samples: [observational, pooled]
  # The options that won the tuning of the chapter `discovery`. Nothing is tuned on these data.
  methods: &methods
    PC graph: {adapter: pc_graph, options: {steps: 12000, batch_size: 32}}
    NOTEARS: {adapter: notears, options: {l1: 0.01}}
    GES: {adapter: ges, options: {penalty: 1}}
    Peter-Clark: {adapter: peter_clark, options: {alpha: 0.2}}
    ICA-LiNGAM: {adapter: ica_lingam, options: {threshold: 0.3}}
    Sort by variance: {adapter: sort_by_variance, options: {threshold: 0}}

full: *paper

quick:
  reduced: true
  limit: 120
  seeds: 1
  samples: [observational]
  methods:
    <<: *methods
    PC graph: {adapter: pc_graph, options: {steps: 2000, batch_size: 32}}
