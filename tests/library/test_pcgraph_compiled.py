"""The compiled update against the same steps in torch, which other tests compare with autograd."""

import copy
import functools
import itertools
import warnings

import numba
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import pc_engine as pce
from pc_engine.pcgraph import edges as edge_kinds
from pc_engine.pcgraph import solver
from pc_engine.pcgraph.activations import ACTIVATIONS
from pc_engine.pcgraph.compiled import activations, products, update, workspace

seeds = st.integers(0, 10_000)
needs_bfloat16 = pytest.mark.skipif(not products.HAS_BFLOAT16, reason="The processor lacks it.")
pytestmark = pytest.mark.filterwarnings("ignore:Relaxation raised")


def with_layers(pairs, sources, functions, joins, rng):
    """Turn most edges out of `sources` into layers, chains and encoders."""

    def widths(least):
        return [int(rng.choice([1, 5, 66])) for _ in range(rng.integers(least, 3))]

    edges = [pair for pair in pairs if pair[0] not in sources or rng.random() < 0.2]
    for target in sorted({target for _, target in pairs}):
        own = sorted(s for s, t in pairs if t == target and (s, t) not in edges)
        for group in [own] if own and joins and rng.random() < 0.7 else [[s] for s in own]:
            options = {"hidden": widths(0), "activate_last": rng.random() < 0.7}
            if int(group[-1][1]) - int(group[0][1]) >= len(group) or rng.random() < 0.5:
                options["codes"] = str(rng.choice(["added", "joined"]))
                last = {"added": lambda: [7], "joined": lambda: widths(1)}[options["codes"]]
                options["encoders"] = [widths(0) + last() for _ in group]
            edges.append((tuple(group), target, pce.Layers(str(rng.choice(functions)), **options)))
    return edges


def random_problem(seed, **options):
    """Any topology of linear edges, of any sizes, with a query and its dynamics."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    sizes = {f"n{i}": int(rng.choice([2, 3, 7, 70, 131])) for i in range(rng.integers(2, 6))}
    edges = [pair for pair in itertools.product(sizes, sizes) if rng.random() < 0.5]
    roles = {name: rng.choice(["given", "do", "free", "free"]) for name in sizes}
    roles["n1"], rows = "given", int(rng.choice([1, 63, 64, 129, 200]))
    start = str(rng.choice(["zeros", "prediction", "forward"]))
    classes = [n for n in sizes if roles[n] == "given" and rng.random() < 0.3]
    functions = options.pop("activations", list(ACTIVATIONS))
    activation, unactivated = str(rng.choice(functions)), [n for n in sizes if rng.random() < 0.2]
    prior = pce.Prior(l1=0.01) if rng.random() < 0.5 else None
    edges = list(dict.fromkeys([("n0", "n1"), *edges]))
    if rng.random() < 0.6:
        unactivated = [name for name in sizes if rng.random() < 0.8]
        edges = with_layers(edges, unactivated, functions, joins=prior is None, rng=rng)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge_kinds, "SMALL_BLOCK", rng.choice([0, 2**16]))
        graph = pce.PCGraph(
            sizes,
            edges,
            activation=activation,
            unactivated=unactivated,
            bias=[name for name in sizes if rng.random() < 0.7],
            prior=prior,
            value_decay=rng.choice([0, 0.3]),
            energies=dict.fromkeys(classes, "softmax"),
            **options,
        )
    for parameter in graph.parameters(recurse=False):
        parameter.detach().add_(0.2 * torch.randn_like(parameter) * (parameter != 0))
    if prior and rng.random() < 0.3:
        graph = graph.pruned(0)
    values = {name: torch.randn(rows, size) for name, size in sizes.items()}
    values |= {name: torch.randint(sizes[name], (rows,)) for name in classes}
    query = {r: {n: v for n, v in values.items() if roles[n] == r} for r in ("given", "do")}
    query |= {"start": start, "sweeps": int(rng.integers(1, 3)), "steps": 3, "rate": 0.05}
    query["momentum"] = rng.choice([0, 0.5])
    aimed = [n for n in query["given"] if n not in classes and sizes[n] < 4 and rng.random() < 0.5]
    lesson = {"incremental": rng.random() < 0.5, "aims": {n: torch.rand(rows) for n in aimed}}
    lesson["aim_weight"] = rng.choice([0.5, 1])
    query["given"] |= {name: values[name] / 4 for name in aimed}
    return graph, query, lesson


def both_ways(graph, act):
    """Return what `act` gives on a copy of the graph, compiled and then in torch."""
    found = []
    for least in (0, np.inf):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(solver, "MIN_COMPILED_WEIGHTS", least)
            patch.setattr(solver, "MIN_COMPILED_ROWS", 0)
            patch.setattr(update, "LARGE_ROUTE", np.inf)
            found.append(act(twin := copy.deepcopy(graph)))
        assert any(query.compiled for query in twin._solver._queries.values()) == (least == 0)
    return found


@given(seed=seeds, flat=st.booleans())
def test_it_relaxes_as_torch_does(seed, flat):
    graph, query, _ = random_problem(seed)
    flat = ["n0"] if flat and "n0" not in query["given"] | query["do"] else []
    assert_close(*both_ways(graph, lambda g: g.relax(**query, flat=flat)), atol=1e-4, rtol=1e-4)


# A large ε keeps Adam from magnifying the rounding of tiny gradients.
OPTIMIZERS = {
    "SGD": lambda weights: torch.optim.SGD(weights, 0.003),
    "Adam": lambda weights: torch.optim.Adam(weights, 0.003, (0.8, 0.9), 0.01, weight_decay=0.1),
    "AdamW": lambda weights: torch.optim.AdamW(
        weights, 0.003, eps=0.01, weight_decay=1, fused=True
    ),
    "AMSGrad": lambda weights: torch.optim.Adam(weights, 0.003, (0.8, 0.5), 0.01, amsgrad=True),
}
SMOOTH = ["identity", "gelu", "tanh"]  # Rounding can put a value on the other side of a kink.


@pytest.mark.parametrize("name", OPTIMIZERS)
@given(seed=seeds)
def test_it_learns_as_torch_does(name, seed):
    graph, query, lesson = random_problem(seed, activations=SMOOTH)

    def train(graph):
        optimizer = OPTIMIZERS[name](graph.parameters())
        energies = [graph.learn(optimizer, **query, **lesson) for _ in range(3)]
        gradients = [weight.grad for weight in graph.parameters() if name in ("SGD", "AMSGrad")]
        return energies, graph.state_dict(), gradients, optimizer.state_dict()["state"]

    assert_close(*both_ways(graph, train), atol=1e-4, rtol=1e-3)


def layered(**options):
    torch.manual_seed(0)
    sizes = {"x": 100, "hidden": 150, "y": 3}
    graph = pce.PCGraph(sizes, itertools.pairwise(sizes), activation="gelu", **options)
    x = torch.randn(256, 100)
    return graph, {"given": {"y": x[:, :3].sin()}, "do": {"x": x}, "start": "prediction"}


def test_an_optimizers_hook_still_sees_and_changes_every_gradient():
    graph, batch = layered()
    optimizer = torch.optim.Adam(graph.parameters(), 0.1, betas=(0.0, 0.9))
    graph.learn(optimizer, **batch)
    before = copy.deepcopy(graph.state_dict())
    optimizer.register_step_pre_hook(lambda *_: optimizer.zero_grad(set_to_none=False))
    graph.learn(optimizer, **batch)
    assert_close(graph.state_dict(), before, atol=0, rtol=0)


def test_the_count_of_threads_changes_no_bit_and_stays_as_it_was():
    found, before = [], torch.get_num_threads()
    for threads in (1, 3):
        torch.set_num_threads(threads)
        graph, batch = layered()
        optimizer = torch.optim.Adam(graph.parameters(), 0.01)
        for _ in range(3):
            graph.learn(optimizer, **batch)
        found.append((graph.state_dict(), torch.get_num_threads() - threads))
    torch.set_num_threads(before)
    assert_close(*found, atol=0, rtol=0)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "'x' is not finite"), (1e30, "diverged")])
def test_a_bad_batch_stops_it_before_any_weight_moves(value, message):
    graph, batch = layered()
    optimizer = torch.optim.Adam(graph.parameters(), 0.01)
    graph.learn(optimizer, **batch)
    before = copy.deepcopy(graph.state_dict())
    batch["do"]["x"][200, 50] = value
    with pytest.raises(pce.InputError, match=message):
        graph.learn(optimizer, **batch)
    assert_close(graph.state_dict(), before, atol=0, rtol=0)


@functools.cache
def compiled_activations():
    return numba.njit(lambda *arrays: activations.activate(*arrays))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_activation_and_its_slope_are_torchs(name):
    x = torch.cat(
        [torch.linspace(-12, 12, 6395), torch.tensor([0, 1e-30, -1e6, 1e6, np.nan])]
    ).view(-1, 64)
    values, slopes = torch.empty_like(x), torch.empty_like(x)
    compiled_activations()(activations.CODES[name], x.numpy(), values.numpy(), slopes.numpy())
    function, x = ACTIVATIONS[name], x.double()
    assert_close(values.double(), function.apply(x), atol=3e-7, rtol=3e-7, equal_nan=True)
    expected, finite = function.backward(torch.ones_like(x), x), x.isfinite()
    assert_close(slopes.double()[finite], expected[finite], atol=5e-7, rtol=0)


@pytest.mark.parametrize("prior", [None, pce.Prior(l1=0.01)])
@pytest.mark.parametrize("kind", ["float32", pytest.param("bfloat16", marks=needs_bfloat16)])
def test_a_query_that_uses_no_edge_learns_as_in_torch(kind, prior):
    graph = pce.PCGraph({"a": 70, "b": 70}, [("a", "b")], products=kind, prior=prior)
    a, b = torch.randn(2, 64, 70)

    def learned_bias(graph):
        optimizer = torch.optim.SGD(graph.parameters(), 0.1)
        graph.learn(optimizer, {"b": b}, {"a": a})  # Tasks are compiled for a query with an edge.
        graph.learn(optimizer, {"a": a}, {"b": b})
        return graph.bias("a").detach()

    assert_close(*both_ways(graph, learned_bias), atol=1e-6 if kind == "float32" else 3e-4, rtol=0)


@pytest.mark.parametrize(
    "change",
    [np.ravel, np.asfortranarray, np.float32, np.int32, lambda routes: routes[:, ::2], np.sum],
)
def test_arguments_of_another_type_never_reach_a_compiled_task(change, monkeypatch):
    graph = pce.PCGraph(dict.fromkeys("abc", 70), [("a", "b"), ("b", "c")])
    monkeypatch.setattr(solver, "MIN_COMPILED_WEIGHTS", 0)
    graph.relax(do={"a": torch.randn(64, 70)}, steps=2)
    weights = workspace.Workspace.weights

    def changed(*arguments):
        sound = weights(*arguments)
        return sound._replace(routes=change(sound.routes))

    monkeypatch.setattr(workspace.Workspace, "weights", changed)
    monkeypatch.setattr(update, "has_copies", lambda _: False)  # It would trip before the task.
    with pytest.raises(TypeError, match="No matching definition"):
        graph.relax(do={"a": torch.randn(64, 70)}, steps=2)


@needs_bfloat16
def test_bfloat16_gives_float32s_gradients_to_two_digits():
    def errors(seed):
        def gradients(graph):
            graph.learn(torch.optim.SGD(graph.parameters(), 0), **query, **lesson)
            return torch.cat([w.grad.flatten() for w in graph.parameters() if w.grad is not None])

        graph, query, lesson = random_problem(seed, activations=SMOOTH)
        exact = gradients(graph)
        graph, query, lesson = random_problem(seed, activations=SMOOTH, products="bfloat16")
        return [float((x - exact).norm() / exact.norm()) for x in both_ways(graph, gradients)]

    # A rare graph magnifies the rounding, in torch as in compiled code.
    both = np.array([errors(seed) for seed in range(20)])
    assert both[:, 0].min() > 0 and np.median(both, axis=0).max() < 0.01 and both.max() < 0.1


@needs_bfloat16
def test_bfloat16_reaches_a_module_and_leaves_its_weights_in_float32():
    layer, seen = torch.nn.Linear(2, 1), []
    layer.register_forward_hook(lambda _, inputs, output: seen.append(output.dtype))
    graph = pce.PCGraph({"a": 2, "b": 1}, [("a", "b", layer)], products="bfloat16")
    graph.learn(torch.optim.SGD(graph.parameters(), 0.1), {"b": [1.0, 2.0]}, incremental=True)
    assert set(seen) == {torch.bfloat16} and layer.weight.grad.dtype == torch.float32


def test_without_the_instructions_it_says_so_and_stays_in_float32(monkeypatch):
    monkeypatch.setattr(products, "HAS_BFLOAT16", False)
    graph, batch = layered(products="bfloat16")
    with pytest.warns(UserWarning, match="stay in torch.float32.*AVX-512 BF16"):
        relaxed = graph.relax(**batch)
    assert_close(relaxed, layered()[0].relax(**batch), atol=0, rtol=0)


def test_a_scheduler_still_sees_every_step():
    graph, batch = layered()
    optimizer = torch.optim.Adam(graph.parameters(), 0.01)
    graph.learn(optimizer, **batch)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1, gamma=0)
    graph.learn(optimizer, **batch)
    with warnings.catch_warnings(action="error"):
        scheduler.step()
    before = copy.deepcopy(graph.state_dict())
    graph.learn(optimizer, **batch)
    assert_close(graph.state_dict(), before, atol=0, rtol=0)
