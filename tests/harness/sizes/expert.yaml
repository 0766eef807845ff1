tiny: {graphs: [SF1], nodes: [4], rows: 200, seeds: 1}
recorded:
  - {seeds: 1}
