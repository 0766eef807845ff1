takes: {predictors: predictors}

paper: &paper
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
    MLP:
      adapter: plain_predictors
      options:
        {kind: mlp, hidden_layer_sizes: [64, 64], early_stopping: true, n_iter_no_change: 20,
         max_iter: 1000}
    Linear: {adapter: plain_predictors, options: {kind: linear}}
    Boosting: {adapter: plain_predictors, options: {kind: boosting}}

full:
  <<: *paper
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

quick:
  <<: *paper
  reduced: true
  limit: 300
  folds: {outer: 2, inner: 1}
  shares: [0.5, 1]
  tables:
    adult: {<<: *adult, rows: [100, 500], updates: 600, rates: [0.003, 0.003, 0.003]}
    heloc: {<<: *heloc, rows: [500], updates: 300}
    boston: {<<: *boston, rows: [500], updates: 1000}
    california: {<<: *california, rows: [100, 1000], updates: 1500}
