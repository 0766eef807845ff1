paper: &paper
  reduced: false
  # The engines take turns of this many seconds, so that all meet the same noise.
  runs: 3
  rounds: 7
  turn: 0.3
  networks:
    2,000 neurons:
      nodes: {image: 784, hidden: 1206, label: 10}
      topology: complete
      activation: relu
      start: zeros
      batch: 128
      steps: 3
      rate: 0.5
      learning_rate: 1.0e-4
    six clusters:
      nodes: {image: 784, a: 128, b: 128, c: 128, d: 128, label: 10}
      topology: complete
      activation: gelu
      start: zeros
      batch: 512
      steps: 32
      rate: 0.5
      learning_rate: 4.0e-5
      prior: {l1: 8.0e-4, acyclicity: 40.0}
    784-128-128-10:
      nodes: {image: 784, a: 128, b: 128, label: 10}
      topology: chain
      activation: gelu
      start: prediction
      batch: 128
      steps: 8
      rate: 0.1
      learning_rate: 1.0e-3
  # The ways of writing each network in pcx. The fastest stands for it.
  pcx:
    2,000 neurons: [scan, unrolled]
    six clusters: [scan, merged scan, merged unrolled]
    784-128-128-10: [scan, unrolled]
  painting: {width: 1024, batch: 256, steps: 4}
  castle: &castle_speed {nodes: 10, fits: 25, rows: 1000, epochs: 4, rounds: 3}
  model: {counterfactual_rows: [1000000], report_rows: [10000, 100000]}
  # FLOP gets `restarts`. Our whole default runs up to `default_nodes`.
  search:
    - {axis: paper, graphs: [ER1-10, ER1-15, ER1-20, ER2-10, ER2-15, ER2-20, SF2-10, SF2-15,
                             SF2-20, SF4-10, SF4-15, SF4-20],
       rows: [2000], seeds: 3, restarts: 50, default_nodes: 0}
    - {axis: nodes, graphs: [ER2-20, ER2-50, ER2-100, ER2-200], rows: [2000], seeds: 3,
       restarts: 0, default_nodes: 50}
    - {axis: rows, graphs: [ER2-50], rows: [1000, 30000, 1000000], seeds: 1, restarts: 0}

full: *paper

quick:
  {<<: *paper, reduced: true, runs: 1, rounds: 2, turn: 0.1, pcx: {},
   painting: {width: 256, batch: 64, steps: 2},
   model: {counterfactual_rows: [100000], report_rows: []},
   search: [{axis: nodes, graphs: [ER2-10, ER2-20], rows: [2000], seeds: 1, restarts: 0},
            {axis: rows, graphs: [ER2-10], rows: [1000, 10000], seeds: 1, restarts: 0}],
   castle: {<<: *castle_speed, epochs: 1, rounds: 1}}
