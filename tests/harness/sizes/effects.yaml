tiny: {studies: [LaLonde, coverage], controls: [experimental], rows: 100, seeds: 1}
recorded:
  - {methods: [One regression]}
  - {methods: [No change]}
  - {methods: [pc-engine], studies: [coverage], seeds: 1}
