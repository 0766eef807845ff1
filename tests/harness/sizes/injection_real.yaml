tiny: {datasets: [boston], rows: [120], seeds: 1, epochs: 5, methods: [CASTLE, Linear]}
recorded:
  - {methods: [Boosting]}
  - {methods: [CASTLE], datasets: [california], seeds: 1}
  - {datasets: [adult, heloc, boston], seeds: 1}
