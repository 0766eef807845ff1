tiny: {regimes: [standardised, messy], rows: 200, seeds: 1, methods: [pc-engine, Sort by R², Empty graph]}
recorded:
  - {methods: [CAM]}
  - {methods: [pc-engine], regimes: [few rows], seeds: 1}
  - {methods: [pc-engine, Empty graph], regimes: [light tunnel]}
