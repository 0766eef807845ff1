"""Relaxation to the end: the tolerance, descent on the errors, and the softmax energy."""

import itertools
import warnings

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

import pc_engine as pce

seeds = st.integers(0, 10_000)
ROWS = 3


def random_dag(seed, classes=False):
    """Nodes in a random order, with every kind of edge. Returns them parents first, with roles."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    sizes = {f"n{i}": int(rng.integers(2, 4)) for i in range(rng.integers(2, 7))}
    order = [str(name) for name in rng.permutation(list(sizes))]
    edges = []
    for source, target in itertools.combinations(order, 2):
        module = nn.Sequential(nn.Linear(sizes[source], sizes[target]), nn.Tanh())
        fixed = (0.5,) if sizes[source] == sizes[target] else ()
        if rng.random() < 0.6:
            edges.append((source, target, *[(), (), (module,), fixed][rng.integers(4)]))
    energies = {name: "softmax" for name in sizes if classes and rng.random() < 0.4}
    options = {"value_decay": rng.choice([0, 0.1]), "energies": energies}
    graph = pce.PCGraph(sizes, edges, activation="tanh", **options).double()
    values = {name: torch.randn(ROWS, size).double() for name, size in sizes.items()}
    values |= {name: values[name].softmax(dim=1) for name in energies}
    roles = {name: rng.choice(["given", "do", "free", "free"]) for name in order}
    roles[rng.choice(order)] = "given"
    query = [{n: values[n] for n in order if roles[n] == r} for r in ("given", "do", "free")]
    return graph, list(energies), *query


@given(seed=seeds)
def test_descent_on_the_errors_is_back_propagation_through_the_graph(seed):
    graph, _, given, do, free = random_dag(seed)
    errors = {name: torch.zeros_like(x, requires_grad=True) for name, x in free.items()}

    def values():
        found = given | do | free
        for name in free:
            found[name] = graph(found)[name] + errors[name]
        return found

    if free:
        optimizer = torch.optim.SGD(errors.values(), 0.05, momentum=0.5)
        for _ in range(3):
            optimizer.zero_grad()
            graph.energy(values(), do).sum().backward()
            optimizer.step()
    relaxed = graph.relax(given, do, steps=3, rate=0.05, momentum=0.5, method="errors")
    assert_close(relaxed, values())


@given(seed=seeds)
def test_all_methods_stop_where_the_gradient_vanishes(seed):
    graph, classes, given, do, free = random_dag(seed, classes=True)
    with warnings.catch_warnings(action="error"):
        by_values, by_errors = (
            graph.relax(given, do, tolerance=1e-7, momentum=0.5, rate=0.2, method=method)
            for method in ("values", "errors")
        )
    assert_close(by_errors, by_values, atol=1e-4, rtol=0)
    assert_close(graph.relax(given, do), by_values, atol=1e-5, rtol=0)
    logits = {n: (by_values[n].log() if n in classes else by_values[n]).clone() for n in free}
    moving = {name: x.requires_grad_() for name, x in logits.items()}
    values = by_values | {n: x.softmax(dim=1) if n in classes else x for n, x in moving.items()}
    if free:
        gradients = torch.autograd.grad(graph.energy(values, do).sum(), list(moving.values()))
        assert max(gradient.abs().max() for gradient in gradients) < 1e-6


@given(seed=seeds)
def test_descent_on_the_errors_starts_from_given_values(seed):
    graph, _, given, do, free = random_dag(seed, classes=True)
    relaxed = graph.relax(given, do, steps=1, rate=0, start=free, method="errors")
    if free:
        assert_close(relaxed, given | do | free)


@pytest.mark.parametrize("method", ["values", "errors"])
@given(seed=seeds)
def test_weights_learn_the_gradient_at_the_relaxed_values(method, seed):
    graph, _, given, do, _ = random_dag(seed, classes=True)
    dynamics = {"steps": 3, "start": "prediction", "method": method}
    energy = graph.energy(graph.relax(given, do, **dynamics), do).mean()
    weights = [weight for weight in graph.parameters() if weight.requires_grad]
    expected = torch.autograd.grad(energy, weights, materialize_grads=True)
    graph.learn(torch.optim.SGD(weights, 0), given, do, **dynamics)
    found = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
    assert_close(found, list(expected))


def test_a_signal_crosses_a_deep_chain_in_one_step_on_the_errors_alone():
    names = [f"layer{i}" for i in range(21)]
    graph = pce.PCGraph(names, [(*pair, 1.0) for pair in itertools.pairwise(names)])
    query = {"given": {names[-1]: 1}, "do": {names[0]: 0}}
    assert graph.relax(**query, steps=18, start="zeros")["layer1"].item() == 0
    relaxed = graph.relax(**query, steps=1, rate=1 / 20, method="errors")
    assert [x.item() for x in relaxed.values()] == pytest.approx(np.linspace(0, 1, 21))


@pytest.mark.parametrize("method", ["values", "errors"])
@pytest.mark.parametrize("scale", [1, 1000])
def test_the_default_type_reaches_a_millionth_in_any_units(method, scale):
    graph = pce.PCGraph(["u", "x"], [("u", "x", 1.0)])
    facts = scale * torch.linspace(-3, 3, 50)
    with warnings.catch_warnings(action="error"):
        relaxed = graph.relax({"x": facts}, tolerance=1e-6, method=method, flat=["u"])
    assert_close(relaxed["u"].flatten(), facts, atol=2e-6, rtol=2e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 3}, "1 of 2 rows did not reach tolerance=1e-06 in 3 steps.*more steps"),
        ({"steps": 300, "tolerance": 1e-12}, r"graph.double\(\)"),
    ],
)
def test_relaxation_says_when_it_stops_short(options, message):
    graph = pce.PCGraph(["u", "x"], [("u", "x", 0.3)])
    with pytest.warns(UserWarning, match=message) as caught:
        graph.relax({"x": [0.0, 1.0]}, **{"tolerance": 1e-6} | options)
    assert caught[0].filename == __file__


def test_a_tolerance_does_not_hide_divergence():
    with pytest.raises(pce.InputError, match="Lower rate=3"):
        pce.PCGraph(["u", "x"], [("u", "x", 1.0)]).relax({"x": 1}, rate=3, tolerance=1e-6)


def test_the_errors_of_a_cycle_are_refused_until_it_is_cut():
    graph = pce.PCGraph("abc", [("a", "b"), ("b", "a"), ("b", "c", 2.0)])
    with pytest.raises(pce.InputError, match=r"no cycle, and '[ab]', '[ab]' do"):
        graph.relax({"c": 1}, method="errors")
    assert graph.relax(do={"b": 1}, method="errors")["c"].item() == 2


def test_a_softmax_nodes_energy_is_the_cross_entropy():
    graph = pce.PCGraph({"x": 4, "label": 3}, [("x", "label")], energies={"label": "softmax"})
    x, labels = torch.randn(3, 4), torch.tensor([2, 0, 2])
    logits = x @ graph.weight("x", "label")
    expected = functional.cross_entropy(logits, labels, reduction="none")
    assert_close(graph.energy({"x": x, "label": labels}, do=["x"]), expected)
    assert_close(graph({"x": x, "label": labels})["label"], logits.softmax(dim=1))
    assert_close(graph.relax(do={"x": x}, tolerance=1e-6)["label"], logits.softmax(dim=1))
    optimizer = torch.optim.SGD(graph.parameters(), 0)
    assert graph.learn(optimizer, {"label": labels}, {"x": x}) == pytest.approx(expected.mean())


@pytest.mark.parametrize("scale", [1, 1e4])
@pytest.mark.parametrize("energy", ["gaussian", "softmax"])
def test_rounding_at_the_prediction_is_not_a_rise_in_the_energy(energy, scale):
    for seed in range(60):
        torch.manual_seed(seed)
        sizes = {"x": 4, "h": 8, "y": 3}
        graph = pce.PCGraph(sizes, itertools.pairwise(sizes), energies={"y": energy})
        x = scale * torch.randn(1, 4)
        expected = x @ graph.weight("x", "h") @ graph.weight("h", "y")
        with warnings.catch_warnings(action="error"):
            found = graph.relax(do={"x": x}, start="prediction", steps=20)["y"]
        expected = expected.softmax(dim=1) if energy == "softmax" else expected
        assert_close(found, expected, atol=1e-6 * scale, rtol=1e-5)


def test_an_energy_below_zero_does_not_rise_by_standing_still():
    graph = pce.PCGraph({"y": 3}, [], energies={"y": "softmax"})
    with warnings.catch_warnings(action="error"):  # Rounded probabilities add up to less than 1.
        assert graph.learn(torch.optim.SGD(graph.parameters()), {"y": [0.33, 0.33, 0.33]}) < 0
