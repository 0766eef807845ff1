"""Adapters, one module for each method.

A discovery adapter is `discover(table, seed, **options)`. It returns a dictionary of arrays with
`graph`, a Boolean matrix (row → column; an undirected edge is set both ways), and `weights` if it
has any. It never sees the true graph. One that can use them takes `interventions`: for
each row, the column that was set.

A query adapter is `fit(graph, tables, seeds, linear, callback, **options)`. It returns one model
for each table, with the methods `sample`, `abduce` and `counterfactual` of `pc_engine.CausalModel`.
The paper's method also has `energy`, and calls `callback(epoch, models)` after each epoch.

An image classifier is `classify(images, labels, unlabelled, watched, seed, checkpoints,
**options)`. It returns `labels/trained/<query>` for the unlabelled images. A model of coloured
MNIST is `fit(batch_of, rows, seed, checkpoints, **options)`, and returns a `coloured_trial.Model`.
A tabular predictor is `estimator(classify, seed, **options)`, and returns a scikit-learn estimator.
"""
