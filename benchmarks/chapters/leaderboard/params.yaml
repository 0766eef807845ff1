takes: {discovery: methods, datasets: regimes}

paper: &paper
  reduced: false
  limit: 1800
  seeds: 10
  tuning_seeds: [100, 101, 102]
  # 2,000 standardised rows, unless it says otherwise. `tuned_on` lends a regime's options.
  # `columns` are the scales among which rivals are tuned. With `every_seed`, none runs on fewer.
  regimes:
    <<: &regimes
      raw:
        {source: linear, raw: true, tuning_graphs: &tuning_graphs [ER2-15, SF2-15],
         graphs: &twelve [ER1-10, ER1-15, ER1-20, ER2-10, ER2-15, ER2-20, SF2-10, SF2-15, SF2-20,
                          SF4-10, SF4-15, SF4-20]}
      standardised: {source: linear, graphs: *twelve, tuning_graphs: *tuning_graphs}
      unequal variances: {source: linear, raw: true, noise: unequal, graphs: [ER2-20]}
      non-Gaussian: &non_gaussian {source: linear, noise: non-Gaussian, graphs: [ER2-20, SF2-20]}
      non-linear: {source: additive, link: sigmoid, graphs: [ER2-20]}
      few rows: {source: linear, rows: 100, graphs: [ER2-20]}
      hidden confounders: {source: linear, hidden: 5, graphs: [ER2-20]}
      messy: &messy
        {source: messy, raw: true, rows: 1000, graphs: [ER1-10, ER2-10], seeds: 10, every_seed: true,
         tuning_graphs: [ER1-10, ER2-10, SF2-10], columns: [standardised, ranks]}
      ECOLI70: {source: bnlearn, graphs: [ecoli70]}
      MAGIC-NIAB: {source: bnlearn, graphs: [magic-niab]}
      Sachs, observational: {source: sachs, sample: observational, seeds: 1, tuned_on: non-linear}
      Sachs, pooled: &pooled {source: sachs, sample: pooled, seeds: 1, tuned_on: non-linear}
      Sachs, with interventions: {<<: *pooled, interventions: true}
      light tunnel: {source: light-tunnel, seeds: 1, tuned_on: non-Gaussian}
    messy, 400 rows: {<<: *messy, rows: 400, graphs: [ER2-8]}
    messy, 5,000 rows: {<<: *messy, rows: 5000, graphs: [ER2-10]}
    skew: &one_fault {<<: *messy, faults: [skew], graphs: [ER2-10], seeds: 5}
    changing spread: {<<: *one_fault, faults: [changing spread]}
    floors: {<<: *one_fault, faults: [floors]}
    rounding: {<<: *one_fault, faults: [rounding]}
    outliers: {<<: *one_fault, faults: [outliers]}
  # A method may have fewer `seeds`, its own `tuning_seeds`, and run `only` in some regimes. It is
  # tuned over its `grid`, where the first point wins a tie.
  methods: &rivals
    pc-engine: {adapter: order_search, interventions: true}
    No assumptions:
      {adapter: order_search, options: {method: order, assumptions: []},
       only: [messy, "messy, 400 rows", "messy, 5,000 rows"]}
    FLOP: {adapter: flop, options: {restarts: 50}, grid: {penalty: [1, 1.5, 2, 3, 5, 8]}}
    BOSS: &boss {adapter: boss, grid: {penalty: [1, 2, 4]}}
    # The grids of DAGMA and SCORE start with their authors' defaults. They are large, so one tuning
    # seed would choose by luck. 8 knots give as many basis functions as SCORE's authors have.
    DAGMA: &dagma
      {adapter: dagma_linear, tuning_seeds: [100, 101, 102],
       grid: {l1: [0.03, 0.003, 0.01, 0.1], threshold: [0.3, 0.05, 0.1, 0.2, 0.5]}}
    DirectLiNGAM: &direct {adapter: direct_lingam, grid: {threshold: [0, 0.1]}}
    CAM: &cam {adapter: cam, grid: {knots: [2, 5], alpha: [1.0e-3, 1.0e-6]}}
    SCORE: &score
      {adapter: score, options: {columns: standardised}, tuning_seeds: [100, 101, 102],
       grid: {normalize_var: [false, true], alpha: [1.0e-3, 1.0e-6, 1.0e-12], knots: [8, 2, 5]}}
    Peter-Clark: &board_peter_clark {adapter: peter_clark, grid: {alpha: [0.01, 0.2]}}
    PC graph: &board_pc_graph {adapter: pc_graph, options: {steps: 12000, batch_size: 32}}
    Sort by R²: &r_squared {adapter: sort_by_r_squared, grid: {threshold: [0, 0.1]}}
    Empty graph: &empty {adapter: empty, nothing_to_tune: true}

full:
  <<: *paper
  reduced: true
  tuning_seeds: [100]
  seeds: 5
  methods:
    <<: *rivals
    BOSS:
      {<<: *boss, seeds: 1, grid: {penalty: [1, 2]},
       only: &twenty_nodes [raw, standardised, unequal variances, non-Gaussian, non-linear,
                            few rows, hidden confounders, "Sachs, observational", "Sachs, pooled",
                            light tunnel, messy, "messy, 400 rows", "messy, 5,000 rows", skew,
                            changing spread, floors, rounding, outliers]}
    DAGMA:
      {<<: *dagma, seeds: 1,
       only: [raw, unequal variances, non-Gaussian, non-linear, "Sachs, pooled", light tunnel,
              "messy, 400 rows"]}
    DirectLiNGAM:
      {<<: *direct,
       only: [non-Gaussian, non-linear, hidden confounders, few rows, "Sachs, observational",
              "Sachs, pooled", light tunnel, messy, "messy, 400 rows", "messy, 5,000 rows", skew,
              changing spread, floors, rounding, outliers]}
    CAM:
      {<<: *cam,
       only: &not_linear_gaussian [non-Gaussian, non-linear, "Sachs, observational",
                                   "Sachs, pooled", light tunnel, messy, "messy, 400 rows",
                                   "messy, 5,000 rows", skew, changing spread, floors, rounding,
                                   outliers]}
    SCORE: {<<: *score, only: *not_linear_gaussian}
    Peter-Clark: {<<: *board_peter_clark, seeds: 1, only: *twenty_nodes}
    PC graph: {<<: *board_pc_graph, seeds: 1, only: [unequal variances, non-Gaussian, non-linear,
                                                     "Sachs, pooled", light tunnel]}
    Sort by R²: {<<: *r_squared, seeds: 2}

quick:
  reduced: true
  limit: 300
  seeds: 2
  tuning_seeds: []
  regimes:
    <<: *regimes
    raw: {source: linear, raw: true, graphs: [ER2-10, SF4-10]}
    standardised: {source: linear, graphs: [ER2-10, SF4-10]}
    non-Gaussian: {<<: *non_gaussian, graphs: [ER2-10]}
    messy: {<<: *messy, graphs: [ER1-10], seeds: 2}
  methods:
    pc-engine: {adapter: order_search, interventions: true}
    FLOP: {adapter: flop, options: {restarts: 50}}
    BOSS: {adapter: boss, only: [standardised, non-Gaussian]}
    DAGMA: {adapter: dagma_linear, only: [raw], seeds: 1}
    DirectLiNGAM: {adapter: direct_lingam, only: [standardised, non-Gaussian]}
    CAM: {adapter: cam, only: [messy]}
    SCORE: {adapter: score, options: {columns: standardised, rows: 300}, only: [messy]}
    Sort by R²: {adapter: sort_by_r_squared, seeds: 1}
    Empty graph: *empty
