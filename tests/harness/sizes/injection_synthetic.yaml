tiny: {nodes: [6], degrees: [2], rows_per_node: [30], epochs: 5}
recorded:
  - {degrees: [2]}
  - {rows_per_node: [50]}
