takes: {predictors: shift.methods}
needs: [injection_synthetic, injection_real]

paper: &paper
  reduced: false
  limit: 604800
  shift: &shift
    {seeds: 20, nodes: 10, degree: 2, rows: 2000, test_rows: 2000, shifts: [1, 3],
     methods: {
       Whole graph injected: {adapter: castle, known: 1},
       Half the edges known: {adapter: castle, known: 0.5},
       No edge known: {adapter: castle},
       MLP: {adapter: plain_predictors,
           options: {kind: mlp, hidden_layer_sizes: [64, 64], early_stopping: true,
                     n_iter_no_change: 20, max_iter: 1000}},
       Boosting: {adapter: plain_predictors, options: {kind: boosting}}}}

full: {<<: *paper, limit: 3600}

quick:
  reduced: true
  limit: 300
  shift: {<<: *shift, seeds: 3, rows: 500, test_rows: 500}
