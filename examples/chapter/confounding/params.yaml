paper: &paper
  reduced: false
  limit: 60
  seeds: 10
  rows: [100, 10000]
  methods:
    Adjusted: {adjust: true}
    Raw: {adjust: false}

full: *paper

quick: {<<: *paper, reduced: true, seeds: 3}
