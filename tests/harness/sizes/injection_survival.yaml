tiny: {nodes: 5, degree: 1, rows: 80, seeds: 1, shifts: [0.5], methods: [No edge known, Boosting]}
recorded:
  - {methods: [MLP]}
  - {methods: [Whole graph injected], seeds: 1}
