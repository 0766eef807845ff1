tiny: {graphs: [SF3], nodes: [6], rows: 300, seeds: 1, steps: 300, methods: [PC graph, Sort by variance]}
recorded:
  - {methods: [GES]}
  - {methods: [PC graph], graphs: [SF2], seeds: 1}
