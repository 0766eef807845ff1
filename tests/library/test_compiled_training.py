"""The compiled loops take the steps of `PCGraph.learn`."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pc_engine as pce
from pc_engine.discovery import gradient
from pc_engine.scm.solvers.predictive_coding import training

GRAPH = nx.DiGraph(["ab", "ac", "bc"])


def table(seed):
    u = np.random.default_rng(seed).normal(1, 1, size=(3, 301))
    b = np.tanh(u[0]) + u[1]
    return pd.DataFrame({"c": u[0] - b**2 / 4 + u[2], "a": u[0], "b": b})


def both_ways(module, call, monkeypatch):
    learn, calls = pce.PCGraph.learn, []
    monkeypatch.setattr(pce.PCGraph, "learn", lambda *a, **k: calls.append(1) or learn(*a, **k))
    compiled = call()
    assert not calls
    monkeypatch.setattr(module, "is_cpu", lambda device: False)
    on_graph = call()
    assert calls
    return compiled, on_graph


@pytest.mark.parametrize("mechanism", ["linear", "mlp"])
@pytest.mark.parametrize("recipe", ["paper", "annealed"])
def test_a_causal_model_learns_the_same_weights(recipe, mechanism, monkeypatch):
    def noise():
        options = {"recipe": recipe, "mechanism": mechanism, "epochs": 10}
        models = [pce.CausalModel(GRAPH, seed=seed, **options) for seed in (0, 1)]
        pce.CausalModel.fit_together(models, [table(0), table(1)])
        return [pd.concat([m.abduce(table(2)), m.sample(9, seed=0)]) for m in models]

    np.testing.assert_allclose(*both_ways(training, noise, monkeypatch), atol=1e-4)


def test_the_exogenous_nodes_relax_alike_at_a_rate_that_matters(monkeypatch):
    def weights():
        settings = training.Training(epochs=5, steps=3, rate=0.2, hidden=(4,))
        *_, (read,) = training.train(GRAPH, [table(0)], settings, [0])
        return np.vstack([equation.mechanism.weights for equation in read().equations])

    np.testing.assert_allclose(*both_ways(training, weights, monkeypatch), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"start": 1.0, "l1": 0.1}, {"batch_size": 999}])
def test_discovery_learns_the_same_adjacency(options, monkeypatch):
    def weights():
        return gradient.GradientSearch(steps=200, **options).weights(table(0).to_numpy(), 3)

    compiled, on_graph = both_ways(gradient, weights, monkeypatch)
    np.testing.assert_allclose(compiled, on_graph, atol=1e-8)
    assert np.abs(compiled).max() > 0.1 and not compiled.diagonal().any()


def test_a_search_that_diverges_says_so():
    with pytest.raises(pce.InputError, match="diverged"):
        pce.discover(table(0), method="gradient", learning_rate=1e3, steps=20)
