tiny: {datasets: [fashion-mnist, mnist], rows: 600, seeds: 1, epochs: 1, methods: [pc-engine, Linear]}
recorded:
  - {methods: [MLP]}
  - {methods: [PC graph], seeds: 1}
  - {methods: [pc-engine]}
