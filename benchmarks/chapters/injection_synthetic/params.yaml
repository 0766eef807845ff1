paper:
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

# Every value of every axis, but not their product.
full:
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

quick:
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
