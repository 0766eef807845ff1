# The sizes that `dvc repro` runs. Change one here, or for one run:
#     dvc exp run -S discovery.rows=500 experiment@discovery
# Each chapter's notebook says what its sizes mean. `null` takes every method, or each recipe's own
# value. The recipes, and the larger profiles, are in benchmarks/chapters/<chapter>/recipes.py.

queries:
  graphs: [chain, collider, confounder, m-bias]
  variants: [chain of 6, wide noise]
  rows: 3000
  seeds: 3
  epochs: 40
  methods: null

discovery:
  graphs: [ER2, SF2]
  nodes: [10]
  rows: 2000
  seeds: 2
  steps: 2000
  methods: null

end_to_end:
  graphs: [chain, fork, collider, confounder, mediator, m-bias, butterfly]
  rows: 3000
  seeds: 2
  steps: 1000
  epochs: 100

sachs:
  samples: [observational]
  seeds: 1
  steps: 2000
  methods: null

classification:
  datasets: [mnist]
  rows: 55000
  seeds: 2
  epochs: 0.3
  methods: null

architecture:
  datasets: [mnist, fashion-mnist, 2-mnist]
  rows: 19200
  seeds: 2
  epochs: 1
  methods: null

coloured:
  samplings: [nearest, bilinear]
  rows: 42000
  seeds: 2
  epochs: 0.06
  methods: null

injection_synthetic:
  nodes: [10]
  degrees: [1, 2, 5]
  rows_per_node: [50, 100, 300]
  seeds: 1
  epochs: 50

injection_real:
  datasets: [adult, heloc, boston, california]
  rows: [500]
  seeds: 2
  epochs: 30
  methods: null

injection_survival:
  nodes: 10
  degree: 2
  rows: 500
  seeds: 3
  shifts: [1, 3]
  methods: null

leaderboard:
  regimes: null
  rows: 2000
  seeds: 2
  methods: null

real_tables:
  datasets: [tiers, pairs, simulated pairs, Sachs]
  every: 4
  seeds: 10
  rows: [150, 400, 1000, 4000]
  methods: null

expert:
  graphs: [ER1]
  nodes: [6]
  rows: 500
  seeds: 2

effects:
  studies: [LaLonde, IHDP, light tunnel, coverage]
  controls: [experimental, CPS, PSID]
  replications: 2
  tunnel_rows: 1000
  rows: 500
  seeds: 4
  methods: null

textbook:
  studies: [NHEFS, Card, 'Card: no instrument', 'Darfur: names', Thornton]
  designs: [plain, subgroup, clusters, weights, instrument, mediator, rare outcome, steps]
  rows: null
  seeds: 2
  methods: [pc-engine]

depth:
  layers: 8
  rows: 55000
  seeds: 1
  epochs: 0.15
  methods: null

speed:
  contests: [784-128-128-10, coloured MNIST, CASTLE, search, model]
  runs: 1
  rounds: 2

# Your own methods and data, one line each, for every profile. See docs/extending.md.
added:
  discovery:
  queries:
  predictors:
  images:
  datasets:
