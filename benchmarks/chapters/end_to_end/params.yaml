paper: &paper
  reduced: false
  limit: 1800
  data: &data
    seeds: 20
    rows: 3000
    test_rows: 1000
    graphs: [chain, fork, collider, confounder, mediator, m-bias, butterfly]
  shifts: [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
  discovery: {adapter: pc_graph, options: {steps: 6000, batch_size: 32}}
  queries: {adapter: causal_model, options: {recipe: paper}}

full: *paper

quick:
  reduced: true
  limit: 120
  data: {<<: *data, seeds: 2, test_rows: 300}
  shifts: [1]
  discovery: {adapter: pc_graph, options: {steps: 1000, batch_size: 32}}
  queries: {adapter: causal_model, options: {recipe: paper, epochs: 15}}
