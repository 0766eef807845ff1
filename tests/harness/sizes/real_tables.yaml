tiny: {datasets: [pairs, simulated pairs], every: 50, seeds: 3, rows: [100, 200]}
recorded:
  - {methods: [CAM]}
  - {methods: [Empty graph]}
  - {datasets: [simulated pairs], seeds: 1}
