tiny: {samplings: [nearest], rows: 300, seeds: 1, epochs: 0.5, methods: [PC graph, Exact bilinear]}
recorded:
  - {methods: [Blind to colour]}
  - {methods: [PC graph], seeds: 1}
  - {methods: [pc-engine]}
