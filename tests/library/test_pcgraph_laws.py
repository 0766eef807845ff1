"""The engine against independent truth: autograd, the mutilated graph and closed forms."""

import copy
import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.testing import assert_close

import pc_engine as pce
from pc_engine.pcgraph import edges as edge_kinds
from pc_engine.pcgraph import products
from pc_engine.pcgraph.activations import ACTIVATIONS

seeds = st.integers(0, 10_000)
ROWS = 4


def random_graph(seed, activation="tanh"):
    """Any topology, with every kind of edge, and a query that gives each node a random role."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    sizes = {f"n{i}": int(rng.integers(1, 4)) for i in range(rng.integers(2, 7))}
    prior = pce.Prior(l1=0.1, l2=0.2, acyclicity=0.05) if rng.random() < 0.5 else None
    edges = []
    for target in sizes:
        sources = [str(name) for name in rng.permutation(list(sizes)) if rng.random() < 0.5]
        if prior is None and len(sources) > 1 and rng.random() < 0.3:
            layer = nn.Linear(sum(sizes[source] for source in sources), sizes[target])
            edges.append((tuple(sources), target, nn.Sequential(layer, nn.Tanh())))
            continue
        for source in sources:
            module = nn.Sequential(nn.Linear(sizes[source], sizes[target]), nn.ELU())
            fixed = (0.5,) if source != target and sizes[source] == sizes[target] else ()
            edges.append((source, target, *[(), (), (module,), fixed][rng.integers(4)]))
    graph = pce.PCGraph(
        sizes,
        edges,
        activation=activation,
        bias=[name for name in sizes if rng.random() < 0.7],
        learn_precision=rng.random() < 0.5,
        prior=prior,
        unactivated=[name for name in sizes if rng.random() < 0.2],
        value_decay=rng.choice([0, 0.3]),
    ).double()
    with torch.no_grad():
        for parameter in graph.parameters(recurse=False):
            parameter += 0.3 * torch.randn_like(parameter) * (parameter.ndim == 1 or parameter != 0)
    values = {name: torch.randn(ROWS, size).double() for name, size in sizes.items()}
    roles = {name: rng.choice(["given", "do", "free", "free"]) for name in sizes}
    query = [{n: v for n, v in values.items() if roles[n] == r} for r in ("given", "do", "free")]
    return graph, *query


def autograd_step(graph, given, do, free, rate, **aimed):
    free = {name: value.detach().requires_grad_() for name, value in free.items()}
    if not free:
        return {}
    energy = graph.energy(given | do | free, do, **aimed).sum()
    gradients = torch.autograd.grad(energy, list(free.values()))
    return {n: (x - rate * g).detach() for (n, x), g in zip(free.items(), gradients, strict=True)}


def autograd_update(graph, optimizer, values, do, **aimed):
    optimizer.zero_grad()
    energy = graph.energy(values, do, **aimed).mean()
    (energy + (graph.prior.energy(graph.adjacency) if graph.prior else 0)).backward()
    optimizer.step()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@given(seed=seeds, from_zero=st.booleans())
def test_relaxation_is_gradient_descent_on_the_energy(activation, seed, from_zero):
    graph, given, do, free = random_graph(seed, activation)
    free = {name: value * (not from_zero) for name, value in free.items()}
    relaxed = graph.relax(given, do, steps=3, rate=0.05, start=free)
    for _ in range(3):
        free = autograd_step(graph, given, do, free, 0.05)
    assert_close(relaxed, given | do | free)


@pytest.mark.parametrize("small_block", [0, edge_kinds.SMALL_BLOCK])
@pytest.mark.parametrize("incremental", [False, True])
@given(seed=seeds, from_zero=st.booleans(), negatives=st.booleans())
def test_local_updates_equal_autograds(small_block, incremental, seed, from_zero, negatives):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge_kinds, "SMALL_BLOCK", small_block)
        patch.setattr(edge_kinds, "WIDE_NODE", 3)
        graph, given, do, free = random_graph(seed)
    free = {name: value * (not from_zero) for name, value in free.items()}
    graph.learn(torch.optim.SGD(graph.parameters(), 0.01), given, do, start=free)  # Fills buffers.
    twin = copy.deepcopy(graph)
    step = 0.005 if negatives else 0.1  # A quartic energy soon diverges.
    optimizer = torch.optim.SGD(graph.parameters(), step)
    aims = {name: torch.rand(ROWS).double() for name in list(given)[:1] if negatives}
    aimed = {"aims": aims, "aim_weight": torch.rand(()).item()}
    dynamics = {"steps": 3, "rate": 0.05, "start": free, "incremental": incremental}
    graph.learn(optimizer, given, do, **aimed, **dynamics)

    optimizer = torch.optim.SGD(twin.parameters(), step)
    for _ in range(3):
        moved = autograd_step(twin, given, do, free, 0.05, **aimed)
        if incremental:
            autograd_update(twin, optimizer, given | do | free, do, **aimed)
        free = moved
    if not incremental:
        autograd_update(twin, optimizer, given | do | free, do, **aimed)
    assert_close(graph.state_dict(), twin.state_dict())


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="This torch has no oneDNN.")
@given(seed=seeds, rows=st.sampled_from([1, 2, 9]), incremental=st.booleans())
def test_onednns_products_are_torchs(seed, rows, incremental):
    found = []
    for faster in (False, True):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in {"ONEDNN_IS_FASTER": faster, "MIN_ROWS": 1, "MIN_SIDE": 1}.items():
                patch.setattr(products, name, value)
            graph, *query, _ = random_graph(seed)
            query = [{n: torch.randn(rows, v.shape[1]) for n, v in x.items()} for x in query]
            optimizer = torch.optim.SGD(graph.float().parameters(), 0.1)
            graph.learn(optimizer, *query, steps=3, start="zeros", incremental=incremental)
            found.append(graph.state_dict())
    assert_close(*found)


@given(seed=seeds)
def test_momentum_is_torchs(seed):
    graph, given, do, free = random_graph(seed)
    relaxed = graph.relax(given, do, steps=4, rate=0.02, start=free, momentum=0.7)
    if free:
        optimizer = torch.optim.SGD([x.requires_grad_() for x in free.values()], 0.02, momentum=0.7)
        for _ in range(4):
            optimizer.zero_grad()
            graph.energy(given | do | free, do).sum().backward()
            optimizer.step()
    assert_close(relaxed, given | do | free)


def test_ipc_sends_an_error_back_through_a_module_once_a_step():
    layer, passes = nn.Linear(2, 3), []
    layer.register_full_backward_hook(lambda *_: passes.append(1))
    graph = pce.PCGraph({"cause": 2, "effect": 3}, [("cause", "effect", layer)])
    optimizer = torch.optim.SGD(graph.parameters(), 0.1)
    graph.learn(optimizer, {"effect": torch.ones(4, 3)}, steps=5, incremental=True)
    assert len(passes) == 5


def test_the_energy_is_the_papers_formula():
    graph = pce.PCGraph({"a": 2, "b": 1}, [("a", "b")], activation="relu")
    graph.weight("a", "b").copy_(torch.tensor([[2.0], [5.0]]))
    graph.bias("b").fill_(1)
    values = {"a": [3.0, -1.0], "b": 4.0}
    assert graph(values)["b"].item() == 2 * 3 + 1
    assert graph.energy(values).item() == (3**2 + 1**2 + (4 - 7) ** 2) / 2
    assert graph.energy(values, do=["b"]).item() == (3**2 + 1**2) / 2
    assert graph.energy(values, aims={"b": 1}).item() == (3**2 + 1**2 + (3**2 - 1) ** 2) / 2
    halved = graph.energy(values, aims={"b": 2}, aim_weight=0.5)
    assert halved.item() == (3**2 + 1**2) / 2 + (3**2 / 2 - 1) ** 2


def test_an_unactivated_source_sends_its_value_as_it_is():
    graph = pce.PCGraph(["a", "b"], [("a", "b")], activation="relu", unactivated=["a"])
    graph.weight("a", "b").fill_(2)
    assert graph({"a": -3.0, "b": 0.0})["b"].item() == -6


def test_no_unit_of_a_large_node_learns_to_predict_itself():
    graph = pce.PCGraph({"x": 40}, [("x", "x")])
    graph.learn(torch.optim.SGD(graph.parameters(), 1), {"x": torch.randn(8, 40)})
    assert torch.equal(graph.weight("x", "x") == 0, torch.eye(40, dtype=bool))


@given(seed=seeds, sweeps=st.integers(1, 4))
def test_sweeps_repeat_the_prediction_round_a_cycle(seed, sweeps):
    rng = np.random.default_rng(seed)
    graph = scalar_graph(rng.normal(size=(4, 4)) * (1 - np.eye(4)), "tanh")
    do = {"0": torch.tensor(rng.normal(size=(ROWS, 1)))}
    values = dict.fromkeys("123", 0.0) | do
    for _ in range(sweeps):
        values = graph(values) | do
    assert_close(graph.relax(do=do, steps=0, start="prediction", sweeps=sweeps), values)


def scalar_graph(weights, activation="identity"):
    pairs = np.argwhere(weights)
    nodes = [str(i) for i in range(len(weights))]
    graph = pce.PCGraph(nodes, [(str(i), str(j)) for i, j in pairs], activation=activation).double()
    for i, j in pairs:
        graph.weight(str(i), str(j)).fill_(weights[i, j])
    return graph


def random_dag(rng, size=6):
    weights = np.triu(rng.uniform(-0.8, 0.8, (size, size)) * (rng.random((size, size)) < 0.6), 1)
    order = rng.permutation(size)
    return weights[np.ix_(order, order)]


@given(seed=seeds, activation=st.sampled_from(list(ACTIVATIONS)), steps=st.integers(1, 30))
def test_proposition_3_1(seed, activation, steps):
    rng = np.random.default_rng(seed)
    weights = random_dag(rng)
    set_, seen = (str(i) for i in rng.permutation(6)[:2])
    mutilated = weights.copy()
    mutilated[:, int(set_)] = 0
    value, fact = rng.normal(size=(2, ROWS))
    assert_close(
        scalar_graph(weights, activation).relax({seen: fact}, {set_: value}, steps=steps),
        scalar_graph(mutilated, activation).relax({seen: fact, set_: value}, steps=steps),
    )


@given(seed=seeds, observed=st.integers(1, 5))
def test_conditional_means_equal_the_gaussian_closed_form(seed, observed):
    rng = np.random.default_rng(seed)
    weights, bias, facts = random_dag(rng), rng.normal(size=6), rng.normal(size=observed)
    graph = scalar_graph(weights)
    for i, value in enumerate(bias):
        graph.bias(str(i)).fill_(value)
    mixing = np.linalg.inv(np.eye(6) - weights)
    mean, covariance = bias @ mixing, mixing.T @ mixing
    gain = np.linalg.solve(covariance[:observed, :observed], covariance[:observed])
    relaxed = graph.relax({str(i): fact for i, fact in enumerate(facts)}, steps=1500, rate=0.2)
    expected = mean + (facts - mean[:observed]) @ gain
    np.testing.assert_allclose([value.item() for value in relaxed.values()], expected, atol=1e-5)


@given(seed=seeds)
def test_starting_by_prediction_is_where_an_intervention_relaxes_to(seed):
    rng = np.random.default_rng(seed)
    graph, do = scalar_graph(random_dag(rng), "tanh"), {"2": rng.normal(size=ROWS)}
    graph.bias("0").fill_(0.7)
    shortcut = graph.relax(do=do, steps=0, start="prediction")
    assert_close(shortcut, graph.relax(do=do, steps=1500, rate=0.2), atol=1e-5, rtol=0)


def test_a_cycle_settles_at_its_fixed_point():
    graph = pce.PCGraph(["in", "a", "b"], [("in", "a", 1.0), ("a", "b", 0.5), ("b", "a", 0.5)])
    values = graph.relax(do={"in": 3}, steps=500, rate=0.3, start="prediction")
    assert [values["a"].item(), values["b"].item()] == pytest.approx([4, 2], abs=1e-4)


@pytest.mark.parametrize(("flat", "share"), [((), 0.5), (["u"], 1.0)])
def test_a_flat_node_follows_its_children_alone(flat, share):
    graph = pce.PCGraph(["u", "x"], [("u", "x", 1.0)])
    assert graph.relax({"x": 2}, flat=flat)["u"].item() == pytest.approx(2 * share)


def test_learned_precisions_are_the_inverse_variances():
    a = 2 * torch.randn(4000)
    b = 1.5 * a + 0.5 * torch.randn(4000)
    graph = pce.PCGraph(["a", "b"], [("a", "b")], learn_precision=True)
    optimizer = torch.optim.Adam(graph.parameters(), 0.05)
    for _ in range(400):
        graph.learn(optimizer, {"a": a, "b": b})
    assert graph.weight("a", "b").item() == pytest.approx(1.5, abs=0.02)
    assert [graph.precision(n).item() for n in "ab"] == pytest.approx([1 / 4, 4], rel=0.06)


@pytest.mark.parametrize("incremental", [False, True])
def test_a_hidden_node_learns_xor(incremental):
    x = torch.tensor(list(itertools.product([-1.0, 1.0], repeat=2)))
    y = x.prod(dim=1, keepdim=True)
    graph = pce.PCGraph({"x": 2, "h": 16, "y": 1}, [("x", "h"), ("h", "y")], activation="gelu")
    optimizer = torch.optim.Adam(graph.parameters(), 0.01)
    for _ in range(300):
        graph.learn(optimizer, {"y": y}, {"x": x}, start="prediction", incremental=incremental)
    assert_close(graph.relax(do={"x": x}, start="prediction")["y"], y, atol=0.1, rtol=0)


def test_the_acyclicity_prior_is_zero_on_dags_alone():
    prior, weights = pce.Prior(acyclicity=1), torch.tensor(random_dag(np.random.default_rng(0)))
    assert prior.energy(weights).item() == pytest.approx(0, abs=1e-12)
    two_cycle = torch.tensor([[0.0, 1.0], [1.0, 0.0]])
    assert prior.energy(two_cycle).item() == pytest.approx(2 * np.cosh(1) - 2, rel=1e-5)


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
        ),
    ],
)
@given(seed=seeds)
def test_a_graph_that_has_answered_can_move_to_another_type_and_device(device, seed):
    graph, given, do, free = random_graph(seed)
    expected = graph.relax(given, do, steps=3, start=free)
    moved = graph.to(device, torch.float32).relax(given, do, steps=3, start=free)
    assert_close(moved, expected, check_device=False, check_dtype=False, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("size", [8, edge_kinds.WIDE_NODE])
@pytest.mark.parametrize(
    "optimizer",
    [
        lambda weights: torch.optim.Adam(weights, 0.01, eps=0.01, weight_decay=0.1),
        lambda weights: torch.optim.AdamW(weights, 0.01, eps=0.01, weight_decay=1),
        lambda weights: torch.optim.SGD(weights, 0.01, momentum=0.9),
    ],
    ids=["L2", "decay", "momentum"],
)
def test_the_weights_into_a_set_node_move_as_under_autograd_at_any_size(size, optimizer):
    nodes = {"x": size, "y": 3}
    graph = pce.PCGraph(nodes, itertools.product(nodes, nodes))
    twin = copy.deepcopy(graph)
    ours, plain = optimizer(graph.parameters()), optimizer(twin.parameters())
    for do in [[], ["x"], ["x"], ["x"]]:
        values = {node: torch.randn(64, width) for node, width in nodes.items()}
        seen = {node: x for node, x in values.items() if node not in do}
        graph.learn(ours, seen, {node: values[node] for node in do})
        plain.zero_grad()
        twin.energy(values, do).mean().backward()
        plain.step()
    for edge in graph.edges:
        assert_close(graph.weight(*edge), twin.weight(*edge))
