"""Structural causal models on the core.

A fitted model is a list of `equations` x = g(η, u), parents first. One of the `mechanisms` predicts
η from the parents. One of the `kinds` is g, with the noise u and the energy −log p(x | η).

`declaring`, `columns` and `schema` turn a user's labels, dates and units into a *state*, an array
of floats, and `answers` turns it back. `fitting` and the `solvers` fit the equations.
`sampling` (with `blankets`), `roots`, `explaining` and `checks` read them.
"""
