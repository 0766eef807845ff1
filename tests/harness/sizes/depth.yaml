tiny: {layers: 3, rows: 600, seeds: 2, epochs: 1, methods: [On the errors, Back-propagation]}
recorded:
  - {methods: [Back-propagation]}
  - {methods: [six clusters]}
  - {methods: [784-128-128-10]}
