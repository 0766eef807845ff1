tiny: {graphs: [fork], rows: 200, seeds: 1, steps: 20, epochs: 2}
recorded:
  - {graphs: [fork]}
  - {graphs: [butterfly, chain]}
