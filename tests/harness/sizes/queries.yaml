tiny: {graphs: [fork], variants: [narrow noise], rows: 200, seeds: 1, epochs: 3, methods: [PC graph]}
recorded:
  - {methods: [Least squares]}
  - {methods: [PC graph], graphs: [collider], variants: [wide noise]}
