paper: &paper
  reduced: false
  limit: 1800
  graphs: [ER1-10, ER2-10]
  rows: 1000
  first_seed: 0
  seeds: 200

full: {<<: *paper, seeds: 30}

quick: {<<: *paper, reduced: true, graphs: [ER1-6], rows: 500, seeds: 2}
