takes: {queries: methods}

paper: &paper
  reduced: false
  limit: 1800
  data: &data
    seeds: 5
    # The rule on abduction was rewritten after the seeds above, so these follow them.
    fresh_seeds: 5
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
  # From the first of its `seeds` up to the second. An earlier rule saw those below 10.
  intervention: {nodes: [10, 30, 100], seeds: [10, 20], rows: 128, steps: 100}

full: *paper

quick:
  reduced: true
  limit: 120
  data:
    <<: *data
    seeds: 3
    fresh_seeds: 0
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
  intervention: {nodes: [10, 30], seeds: [10, 15], rows: 128, steps: 100}
