"""The solver that trains and answers by relaxation on a `PCGraph`. Only it needs torch.

Variable i has a node xᵢ and an exogenous parent uᵢ, joined by a fixed weight of 1. Training clamps
every x and relaxes every u. Abduction does the same with the errors of u dropped. Prediction clamps
every u and relaxes the errors of the free x. Tests compare both queries with the one pass of
`scm.equations`. The weights are also read off as equations, which serve the file, `given=`, empty
cells, `explain`, `energy` and effects.

The processor trains by `compiled_training`, other devices by `PCGraph.learn`, and tests compare the
two. In a stack, each model keeps its own first weights and order of rows.
"""
