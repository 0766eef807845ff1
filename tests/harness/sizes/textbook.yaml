tiny: {studies: [Thornton], designs: [front door], rows: 200, seeds: 1}
recorded:
  - {studies: ["Card: no instrument"], designs: [plain]}
  - {studies: [Thornton], designs: [clusters, steps]}
