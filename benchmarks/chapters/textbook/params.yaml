paper: &paper
  reduced: false
  limit: 3600
  # What each study's source reports, by least squares unless the chapter says otherwise.
  studies:
    NHEFS: 3.5
    "NHEFS: men":
    "NHEFS: women":
    "NHEFS: death":
    Card: 0.124
    "Card: no instrument":
    "Darfur: names": 0.097
    "Darfur: codes": 0.097
    Thornton: 0.45
  # Each design's rows and covariates. The method was developed on seeds from 1,000.
  designs:
    plain: [1000, 5]
    subgroup: [1000, 5]
    clusters: [1000, 5]
    weights: [1000, 5]
    instrument: [1000, 5]
    mediator: [1000, 5]
    rare outcome: [2000, 5]
    steps: [2000, 10]
    dose: [1000, 5]
    weak instrument: [1000, 5]
    front door: [1000, 5]
  coverage: {studies: 200, batch: 50, fewer: {}}
  by_row: {rows: 5000, columns: 50, seeds: 5}
  timing: [[5000, 50], [1000000, 20]]
  # For each part, the methods. A rival runs on the settings under `only`, or on all but `not`.
  methods:
    studies:
      pc-engine: {adapter: identified_effect}
      DoWhy: {adapter: dowhy_effect, not: ["NHEFS: death", "Darfur: codes"]}
      DoubleML, lines: {adapter: double_ml, not: &unasked ["NHEFS: death", "Card: no instrument", "Darfur: codes"]}
      DoubleML, trees:
        adapter: double_ml
        options: {trees: {num_leaves: 4, n_estimators: 100, learning_rate: 0.05}}
        not: *unasked
    coverage:
      pc-engine: &ours {adapter: identified_effect, options: {mechanism: spline}}
      DoubleML, lines:
        adapter: double_ml
        only: [plain, subgroup, clusters, weights, instrument, rare outcome, weak instrument]
      # Of five settings, this had the least bias on the seeds of development.
      DoubleML, trees:
        adapter: double_ml
        options: {trees: {num_leaves: 8, n_estimators: 100}}
        only: [steps]
    by row:
      pc-engine: {adapter: identified_effect}
      S-learner: {adapter: boosted_learners, options: {learner: S}}
      X-learner: {adapter: boosted_learners, options: {learner: X}}
      R-learner: {adapter: boosted_learners, options: {learner: R}}
    timing:
      pc-engine: {adapter: identified_effect}
      DoubleML, trees: {adapter: double_ml, options: {trees: {num_leaves: 8, n_estimators: 100}}, only: ["5,000 × 50"]}
      DoubleML, default trees: {adapter: double_ml, options: {trees: {}}, only: ["5,000 × 50"]}

full:
  <<: *paper
  coverage:
    studies: 200
    batch: 50
    # A design or a method that is named here gets fewer.
    fewer: {dose: 50, weak instrument: 50, front door: 50, "DoubleML, lines": 50, "DoubleML, trees": 50}

quick:
  <<: *paper
  reduced: true
  limit: 300
  studies: {NHEFS: 3.5, Card: 0.124, "Card: no instrument": , "Darfur: names": 0.097, Thornton: 0.45}
  designs:
    plain: [500, 3]
    subgroup: [500, 3]
    clusters: [800, 3]
    weights: [500, 3]
    instrument: [500, 3]
    mediator: [500, 3]
    rare outcome: [1000, 3]
    steps: [500, 7]
  coverage: {studies: 2, batch: 2, fewer: {}}
  by_row: {rows: 1000, columns: 7, seeds: 1}
  timing: []
  methods:
    studies: {pc-engine: *ours}
    coverage: {pc-engine: *ours}
    by row: {pc-engine: {adapter: identified_effect}}
    timing: {}
