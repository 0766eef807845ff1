"""A graph with an energy: nodes, edges, relaxation, learning and priors on the structure.

`graph` has `PCGraph`, built of `nodes` and `edges`. For each call, `solver` takes the `query`'s
cached plan, and runs it in torch (`relaxation`, `error_relaxation`, `links`) or in `compiled`.
Without steps, `minimisation` finds the minimum by `lbfgs`. `layers` builds an edge's layers,
`replay` keeps a module one function throughout a batch, and `pruning` chooses the edges that stay.

The updates of linear edges are derived by hand. A module edge uses autograd only from its own
inputs to its own prediction, so every update stays local. `PCGraph.energy` is the plain formula,
and tests compare every fast path with autograd's gradient of it.

A batch is one tensor, (rows, units), with the nodes side by side. Every index is a slice, so no
columns are copied. A slice may cover a node that should not move, whose change is then undone. So
a graph runs fastest when nodes with the same role are neighbours. Predictions from clamped nodes
are computed once a batch, and a step applies the activation and its slope once for all links.
"""
