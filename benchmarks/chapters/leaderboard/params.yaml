takes: {discovery: methods, datasets: regimes}

paper: &paper
  reduced: false
  limit: 1800
  seeds: 10
  tuning_seeds: [100, 101, 102]
  # 2,000 standardised rows, unless it says otherwise. `tuned_on` lends a regime's options.
  regimes: &regimes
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
    ECOLI70: {source: bnlearn, graphs: [ecoli70]}
    MAGIC-NIAB: {source: bnlearn, graphs: [magic-niab]}
    Sachs, observational: {source: sachs, sample: observational, seeds: 1, tuned_on: non-linear}
    Sachs, pooled: &pooled {source: sachs, sample: pooled, seeds: 1, tuned_on: non-linear}
    Sachs, with interventions: {<<: *pooled, interventions: true}
    light tunnel: {source: light-tunnel, seeds: 1, tuned_on: non-Gaussian}
  # A method may have fewer `seeds`, and run `only` in some regimes.
  methods: &rivals
    pc-engine: {adapter: order_search, interventions: true}
    FLOP: {adapter: flop, options: {restarts: 50}, grid: {penalty: [1, 1.5, 2, 3]}}
    BOSS: &boss {adapter: boss, grid: {penalty: [1, 2, 4]}}
    DAGMA: &dagma {adapter: dagma_linear, grid: {threshold: [0.1, 0.3]}}
    DirectLiNGAM: &direct {adapter: direct_lingam, grid: {threshold: [0, 0.1]}}
    Peter-Clark: &board_peter_clark {adapter: peter_clark, grid: {alpha: [0.01, 0.2]}}
    PC graph: &board_pc_graph {adapter: pc_graph, options: {steps: 12000, batch_size: 32}}
    Sort by R²: &r_squared {adapter: sort_by_r_squared, grid: {threshold: [0, 0.1]}}
    Empty graph: {adapter: empty}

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
                            light tunnel]}
    DAGMA:
      {<<: *dagma, seeds: 1, grid: {},
       only: [raw, unequal variances, non-Gaussian, non-linear, "Sachs, pooled", light tunnel]}
    DirectLiNGAM: {<<: *direct, only: [non-Gaussian, non-linear, hidden confounders, few rows,
                                       "Sachs, observational", "Sachs, pooled", light tunnel]}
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
  methods:
    pc-engine: {adapter: order_search, interventions: true}
    FLOP: {adapter: flop, options: {restarts: 50}}
    BOSS: {adapter: boss, only: [standardised, non-Gaussian]}
    DAGMA: {adapter: dagma_linear, only: [raw], seeds: 1}
    DirectLiNGAM: {adapter: direct_lingam, only: [standardised, non-Gaussian]}
    Sort by R²: {adapter: sort_by_r_squared, seeds: 1}
    Empty graph: {adapter: empty}
