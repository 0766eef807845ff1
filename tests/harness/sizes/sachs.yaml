tiny: {samples: [pooled], seeds: 2, steps: 300, methods: [PC graph, Sort by variance]}
recorded:
  - {methods: [GES]}
  - {methods: [PC graph]}
