takes: {predictors: predictors}

paper: &paper
  reduced: false
  limit: 604800
  # The code was developed on the authors' own folds. These seeds give others.
  first_seed: 100
  # All of the authors' runs on a real table start from their seed 0.
  recipe: &recipe {size: small, draw: 0}
  # `seeds` and `fair_seeds` count the runs at each N of `rows`, under each protocol. At the largest
  # N, the first `close_seeds` runs also try τ = 0 and a large τ, and take Adult's gain apart.
  # `threshold` is the authors' τ, and `rates` are theirs for up to 200 rows, up to 500, and more.
  tables:
    adult: &adult
      {rows: &sizes [100, 500, 1000, 2000, 5000, 10000, 20000], threshold: 0.08,
       large_threshold: 0.16, rates: [1.0e-3, 5.0e-4, 1.0e-4],
       seeds: &all [25, 25, 25, 25, 25, 25, 25], fair_seeds: *all, close_seeds: 25}
    heloc: &heloc
      {rows: [100, 500, 1000, 2000, 5000, 8000], threshold: 0.004, large_threshold: 0.012,
       rates: [0.075, 0.005, 0.001],
       seeds: &six [25, 25, 25, 25, 25, 25], fair_seeds: *six, close_seeds: 25}
    boston: &boston
      {rows: [100, 500], threshold: 0.13, large_threshold: 0.264, rates: [0.001, 0.001, 0.001],
       seeds: [25, 25], fair_seeds: [25, 25], close_seeds: 25}
    california: &california
      {rows: *sizes, threshold: 0.05, large_threshold: 0.5, rates: [0.0012, 0.0012, 0.001],
       seeds: *all, fair_seeds: *all, close_seeds: 25}
  # A predictor with `rows` runs at those sizes and at the largest.
  predictors: &predictors
    pc-engine: {adapter: castle}
    MLP: &mlp
      adapter: plain_predictors
      options:
        {kind: mlp, hidden_layer_sizes: [64, 64], early_stopping: true, n_iter_no_change: 20,
         max_iter: 1000}
    Linear: {adapter: plain_predictors, options: {kind: linear}}
    Boosting: &boosting {adapter: plain_predictors, options: {kind: boosting}}
  # Each step adopts one more choice of the authors' code. It lists what we had before that.
  choices: &choices
    seeds: 25
    rows: {adult: 500, heloc: 100, boston: 500, california: 1000}
    steps:
      The paper's text:
      Two hidden layers, not three: {size: text}
      A learning rate for each table and size: {learning_rate: 0.001}
      Large first weights, alike in all sub-networks: {start: usual}
      Their draw of those weights, seed 0: {draw: null}
      Adam's moments kept at injection: {moments: false}
      A head start for Injected: {head start: false}
      The first N rows of the file: {first rows: false}
  draws: {count: 10, seeds: 25, rows: {adult: 500, heloc: 100}}

# Table 1 has the paper's 25 runs in each cell, or more where they are cheap. The other parts have
# fewer runs of the paper's size. To add runs, raise a count.
full:
  <<: *paper
  limit: 7200
  tables:
    adult:
      {<<: *adult, seeds: [25, 25, 25, 25, 25, 25, 275], fair_seeds: [5, 5, 3, 2, 0, 0, 2],
       close_seeds: 12,
       # These runs take the learning rate that the paper states, in place of the script's.
       stated_rate_seeds: [0, 0, 10, 6, 4, 3, 0]}
    heloc:
      {<<: *heloc, seeds: [500, 25, 25, 25, 25, 25], fair_seeds: [5, 3, 2, 0, 0, 2], close_seeds: 12}
    boston: {<<: *boston, seeds: [25, 40], fair_seeds: [10, 10], close_seeds: 40}
    california: {<<: *california, fair_seeds: [5, 5, 3, 3, 0, 0, 3], close_seeds: 5}
  predictors:
    <<: *predictors
    pc-engine: {adapter: castle, rows: [500]}
    MLP: {<<: *mlp, rows: [500]}
    Boosting: {<<: *boosting, rows: [500]}
  choices: {<<: *choices, seeds: 5}
  draws: {count: 8, seeds: 3, rows: {adult: 500, heloc: 100}}

quick:
  <<: *paper
  reduced: true
  limit: 300
  recipe: {<<: *recipe, epochs: 60, patience: 15, warm_up: 15}
  tables:
    adult: {<<: *adult, rows: [100, 500], seeds: [2, 2], fair_seeds: [2, 2], close_seeds: 2}
    heloc: {<<: *heloc, rows: [200], seeds: [2], fair_seeds: [2], close_seeds: 2}
    boston: {<<: *boston, rows: [500], seeds: [2], fair_seeds: [2], close_seeds: 2}
    california:
      {<<: *california, rows: [100, 1000], seeds: [2, 2], fair_seeds: [2, 2], close_seeds: 2}
  choices: {<<: *choices, seeds: 2, rows: {boston: 100}}
  draws: {count: 2, seeds: 2, rows: {boston: 100}}
