"""`relax` with no settings, against closed forms and the conditions of a minimum."""

import itertools
import warnings

import numpy as np
import pytest
import scipy.optimize
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.testing import assert_close

import pc_engine as pce
from pc_engine.pcgraph import graph as graphs

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def side_by_side(values):
    return torch.cat(list(values.values()), dim=1)


@pytest.mark.parametrize("length", [5, 60])
def test_a_signal_crosses_a_chain_in_both_directions(length):
    names = [f"n{i}" for i in range(length)]
    graph = pce.PCGraph(names, [(*pair, 1.0) for pair in itertools.pairwise(names)])
    for start in ("prediction", "zeros"):
        assert_close(side_by_side(graph.relax(do={"n0": 1}, start=start)), torch.ones(1, length))
    found = graph.relax({names[-1]: 1}, {"n0": 0})
    assert_close(side_by_side(found), torch.linspace(0, 1, length)[None])


@pytest.mark.parametrize("scale", [0.01, 1, 30])
@given(seed=st.integers(0, 10_000), cyclic=st.booleans(), decay=st.sampled_from([0, 0.3]))
def test_a_linear_graph_answers_as_least_squares_does(scale, seed, cyclic, decay):
    rng, names = np.random.default_rng(seed), "abcdef"
    weights = scale * rng.normal(size=(6, 6)) * (rng.random((6, 6)) < 0.5) * (1 - np.eye(6))
    weights = (weights if cyclic else np.triu(weights)).astype(np.float32)
    edges = [(names[i], names[j], float(weights[i, j])) for i, j in np.argwhere(weights)]
    graph = pce.PCGraph(names, edges, value_decay=decay, learn_precision=True)
    bias, log_precision, *facts = rng.normal(size=(5, 6)).astype(np.float32)
    graph._bias.data, graph._log_precision.data = torch.tensor(bias), torch.tensor(log_precision)
    facts, (seen, also, set_, *free) = np.array(facts), rng.permutation(6)
    found = graph.relax(*({names[i]: facts[:, i] for i in own} for own in ([seen, also], [set_])))

    roots = np.exp(log_precision / 2) * (np.arange(6) != set_)
    errors = (np.eye(6) - weights) * roots  # From the values, less the constant.
    facts[:, free] = 0
    design = np.hstack([errors[free], np.sqrt(decay) * np.eye(3)]).T
    targets = np.hstack([bias * roots - facts @ errors, np.zeros((3, 3))]).T
    facts[:, free] = np.linalg.lstsq(design, targets)[0].T
    np.testing.assert_allclose(side_by_side(found), facts, atol=1e-4 * abs(facts).max())


@pytest.mark.parametrize("products", ["float32", "bfloat16"])
def test_causes_share_an_effect_in_large_units(products):
    warnings.filterwarnings("ignore", "Products stay")  # A mark would yield to the module's.
    graph = pce.PCGraph("abc", [("a", "c"), ("b", "c")], products=products)
    graph.weight("a", "c")[:], graph.weight("b", "c")[:], graph.bias("a")[:] = 3001, 6002, 1
    c = 3000 * torch.randn(8, 1)
    share, found = 3001 * (c - 3001) / (1 + 5 * 3001**2), graph.relax({"c": c})
    assert_close([found["a"], found["b"]], [1 + share, 2 * share])


@pytest.mark.parametrize("module", [False, True])
def test_units_that_rest_on_a_relus_kink_do_not_hold_up_the_others(module):
    """Along a row's own signs the energy is a least-squares problem with bounds."""
    weight, layer = 0.5 * torch.randn(30, 5), nn.Linear(30, 5, bias=False)
    edge = ("h", "y", nn.Sequential(nn.ReLU(), layer)) if module else ("h", "y")
    graph = pce.PCGraph({"h": 30, "y": 5}, [edge], activation="relu")
    (layer.weight.detach().T if module else graph.weight("h", "y")).copy_(weight)
    bias, y = graph.bias("h").normal_(), 3 * torch.randn(6, 5)
    found = graph.relax({"y": y})["h"].numpy()
    assert (abs(found) < 1e-4).sum() > 10
    for h, fact in zip(found, y, strict=True):
        active = (h > 0) | (bias.numpy() > 0)
        design = np.vstack([np.eye(active.sum()), weight[active].T])
        expected = bias.numpy().copy()
        expected[active] = scipy.optimize.nnls(design, np.hstack([bias[active], fact]))[0]
        np.testing.assert_allclose(h, expected, atol=1e-3)


def test_a_cause_that_starts_on_the_kink_leaves_it():
    graph = pce.PCGraph("ab", [("a", "b")], activation="relu")
    graph.weight("a", "b").fill_(2)
    assert_close(graph.relax({"b": [5.0, -5.0]})["a"], torch.tensor([[2.0], [0.0]]))


@pytest.mark.parametrize("odds", [0, 20, 200])
def test_evidence_moves_a_class_that_was_nearly_certain(odds):
    graph = pce.PCGraph({"c": 2, "y": 1}, [("c", "y")], energies={"c": "softmax"})
    graph.bias("c")[0], graph.weight("c", "y")[:, 0] = odds, torch.tensor([0, 20])

    def slope(p):
        return np.log(p / (1 - p)) + odds - 20 * (15 - 20 * p)

    expected = scipy.optimize.brentq(slope, 1e-9, 1 - 1e-9)
    assert graph.relax({"y": 15.0})["c"][0].tolist() == pytest.approx([1 - expected, expected])


def test_a_rows_answer_does_not_depend_on_the_other_rows():
    edge = nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Linear(8, 4))
    graph, y = pce.PCGraph({"z": 3, "y": 4}, [("z", "y", edge)]), torch.randn(3, 4)
    y[0] *= 1e4
    assert_close(graph.relax({"y": y})["z"][1:], graph.relax({"y": y[1:]})["z"])


def test_a_minimum_that_is_not_reached_is_refused(monkeypatch):
    class Root(nn.Module):
        def forward(self, x):
            return x.sub(1).abs().sqrt()

    graph = pce.PCGraph("ab", [("a", "b", Root())])
    with pytest.raises(pce.InputError, match=r"1 of 2 rows reached no minimum.*finite gradients"):
        graph.relax({"b": 1.0}, start={"a": [1.0, 2.0]})
    monkeypatch.setattr(graphs, "MAX_STEPS", 2)
    with pytest.raises(pce.InputError, match=r"no minimum in 2 steps.*pass `steps`"):
        graph.relax({"b": 3.0})


@pytest.mark.parametrize("settings", [{"rate": 0.02}, {"momentum": 0.5}, {"method": "errors"}])
def test_gradient_descent_with_no_count_of_steps_goes_on_to_the_minimum(settings):
    graph = pce.PCGraph("abcde", [(*pair, 1.0) for pair in itertools.pairwise("abcde")])
    found = side_by_side(graph.relax({"e": 4}, {"a": 0}, **settings))
    assert_close(found, torch.arange(5.0)[None], atol=1e-4, rtol=0)
