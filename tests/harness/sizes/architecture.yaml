tiny: {datasets: [mnist], rows: 1000, seeds: 1, epochs: 0.5, methods: [Acyclic prior]}
recorded:
  - {methods: [Negative samples], datasets: [fashion-mnist], seeds: 1}
  - {methods: ["Acyclic prior, small steps"]}
  - {methods: [L1 alone, pc-engine], seeds: 1}
