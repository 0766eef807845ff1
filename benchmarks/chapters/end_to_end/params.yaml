paper: &paper
  reduced: false
  limit: 1800
  data: &data
    # The rule was rewritten after a look at the first 20 seeds.
    first_seed: 20
    seeds: 20
    reading_seeds: [100, 101, 102, 103, 104]
    rows: 3000
    test_rows: 1000
    graphs: [chain, fork, collider, confounder, mediator, m-bias, butterfly]
  shifts: [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
  discovery: {adapter: pc_graph, options: {steps: 6000, batch_size: 32}}
  queries: {adapter: causal_model, options: {recipe: paper}}
  # As in the chapter `discovery`. Each line adds to those above it.
  readings:
    The text as printed: {signed: true, batch_size: 128, start: 0.3, l1: 3.9e-8, acyclicity: 1.5625}
    Threshold the absolute weight: {signed: false}
    Average the energy over the batch: {l1: 5.0e-6, acyclicity: 200}
    Start the weights at zero: {start: 0}
    Take batches of 32: {batch_size: 32}

full: *paper

quick:
  reduced: true
  limit: 120
  data: {<<: *data, first_seed: 0, seeds: 2, reading_seeds: [], test_rows: 300}
  shifts: [1]
  discovery: {adapter: pc_graph, options: {steps: 1000, batch_size: 32}}
  queries: {adapter: causal_model, options: {recipe: paper, epochs: 15}}
  readings: {}
