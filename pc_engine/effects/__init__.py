"""From a question to an estimate, with its interval and its notes.

By default an effect reads the fitted equations only where it must (`simulation`). It has `learners`
of its own, so that a form which the model dropped cannot hide an effect.

`contrast` and `design` put the question in the model's terms, and `analysis` decides which graph
holds. `estimator` chooses what that graph allows, and `study` runs it on a `sample` for each draw
of the empty cells: `weighting` for labels, `partialling` for a dose, or `instruments`. Each returns
`influence.Moments`, so ratios, clusters, mediation and the pooling of draws are written once.

A graph with guessed or undirected edges goes to `unsettled`. `alternatives` says what is certain
without reading the data, `parent_sets` and `screening` choose the few sets worth a full estimate,
and `expert` words the questions. docs/questions.md has the rules.
"""
