"""CASTLE networks, and the injection of a causal graph into them (Russo and Toni 2022).

`estimators` wrap a `network`, whose members take turns in `training`, so that one stays in the
cache. An epoch is one Numba function with gradients derived by hand (`kernel`, `subnetwork`,
`lanes`), since a library's product cannot skip inactive units, and copies its factors. Tests
compare it with the plain formula in `benchmarks/chapters/speed/plain_castle.py`.
"""
