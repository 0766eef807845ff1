paper: &paper
  reduced: false
  limit: 1800
  rows: 1000
  tables: {ER1-10: 200, ER2-10: 200}  # For each kind of graph.

full: {<<: *paper, tables: {ER1-10: 30, ER2-10: 15}}

quick: {<<: *paper, reduced: true, rows: 500, tables: {ER1-6: 2}}
