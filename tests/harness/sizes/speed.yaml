tiny: {contests: [coloured MNIST, model], rounds: 1}
recorded:
  - {contests: [search]}
  - {contests: [784-128-128-10]}
  - {contests: [coloured MNIST, CASTLE]}
