"""From a question to an estimate, with its interval and its notes.

By default an effect reads the fitted equations only where it must (`simulation`). It has fits of
its own, from `regression`, so that a form which the model dropped cannot hide an effect.

`contrast` and `design` put the question in the model's terms, and `analysis` decides which graph
holds. `study` chooses what that graph allows, `selection` picks the rows, and an estimator reads
that `sample`: `aipw` for labels, `dose` for a number, `fixed_effects` within many labels, or
`instruments`. Each returns an `influence.Estimate`, so `dependence` and `intervals` serve them all.

A graph with guessed or undirected edges goes to `unsettled`. `alternatives` says what is certain
without reading the data, `parent_sets` and `screening` choose the few sets worth a full estimate,
and `expert` words the questions. docs/questions.md has the rules.
"""
