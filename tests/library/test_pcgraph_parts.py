"""A node that is clamped in part, against the same graph with that node cut in two."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import pc_engine as pce
from pc_engine.pcgraph import solver

UNITS = {"x": {"x": [0, 1]}, "m": {"held": [0, 3], "loose": [1, 2, 4]}, "y": {"y": [0, 1, 2]}}
FREE = {"m": torch.tensor([False, True, True, False, True])}
WAYS = {
    "minimum": {},
    "zeros": {"steps": 3, "start": "zeros", "momentum": 0.5},
    "prediction": {"steps": 3},
    "forward": {"steps": 3, "start": "forward"},
    "errors": {"steps": 3, "method": "errors"},
    "tolerance": {"tolerance": 1e-4},
}


def whole_and_cut(seed, **options):
    torch.manual_seed(seed)
    parts = {part: units for own in UNITS.values() for part, units in own.items()}
    edges = list(itertools.combinations(UNITS, 2))
    whole = pce.PCGraph({"x": 2, "m": 5, "y": 3}, edges, activation="tanh", **options)
    cut = pce.PCGraph(
        {part: len(units) for part, units in parts.items()},
        [pair for s, t in edges for pair in itertools.product(UNITS[s], UNITS[t])],
        activation="tanh",
        **options,
    )
    for node in UNITS:
        whole.bias(node).normal_()
    for own, value in in_parts(whole, cut):
        own.copy_(value)
    return whole, cut


def in_parts(whole, cut):
    """Yield each parameter of `cut`, with its part of `whole`'s."""
    for node, parts in UNITS.items():
        for part, units in parts.items():
            yield cut.bias(part), whole.bias(node)[units]
            yield cut.precision(part), whole.precision(node)[units]
    for edge in whole.edges:
        for (s, rows), (t, columns) in itertools.product(*(UNITS[n].items() for n in edge)):
            yield cut.weight(s, t), whole.weight(*edge)[rows][:, columns]


def queries(role, others):
    m = torch.randn(4, 5).masked_fill(FREE["m"], torch.nan)
    rest = {node: torch.randn(4, len(UNITS[node][node])) for node in others}
    found = [{"given": dict(rest), "do": {}} for _ in range(2)]
    found[0][role]["m"], found[1][role]["held"] = m, m[:, UNITS["m"]["held"]]
    return found[0] | {"free": FREE}, found[1]


CASES = {
    "seed": st.integers(0, 10_000),
    "role": st.sampled_from(["given", "do"]),
    "others": st.sampled_from(["", "x", "y", "xy"]),
}


@pytest.mark.parametrize("way", WAYS)
@given(**CASES)
def test_it_relaxes_as_two_nodes_do(way, seed, role, others):
    if way == "forward" and "x" not in others:  # A whole node would be clamped after the sweep.
        role = "do"
    (whole, cut), (partly, wholly) = whole_and_cut(seed), queries(role, others)
    found, expected = whole.relax(**partly, **WAYS[way]), cut.relax(**wholly, **WAYS[way])
    found = {p: found[n][:, units] for n, parts in UNITS.items() for p, units in parts.items()}
    assert_close(found, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["torch", "compiled", "precisions"])
@given(**CASES, incremental=st.booleans())
def test_it_learns_as_two_nodes_do(kind, seed, role, others, incremental):
    graphs = whole_and_cut(seed, learn_precision=kind == "precisions", value_decay=0.1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "MIN_COMPILED_WEIGHTS", 0)
        patch.setattr(solver, "MIN_COMPILED_ROWS", 0 if kind == "compiled" else np.inf)
        errors = [
            graph.learn(torch.optim.SGD(graph.parameters(), 0.1), **query, incremental=incremental)
            for graph, query in zip(graphs, queries(role, others), strict=True)
        ]
    assert_close(*errors, atol=1e-5, rtol=1e-5)
    assert_close(*zip(*in_parts(*graphs), strict=True))


def test_one_pixel_tells_of_another_unless_it_was_set():
    """Both are z plus noise, so their correlation is ½."""
    graph = pce.PCGraph({"z": 1, "image": (1, 2)}, [("z", "image")])
    graph.weight("z", "image").fill_(1)
    image = {"image": [[[4.0, 99.0]]]}
    for mask, expected in {(False, True): [4, 2], (True, False): [49.5, 99]}.items():
        found = graph.relax(image, free={"image": [mask]})["image"]
        assert found.flatten().tolist() == pytest.approx(expected)
    free = {"image": np.array([False, True])}
    assert graph.relax(do=image, free=free)["image"].tolist() == [[[4, 0]]]
    assert graph.relax(image, free=free, start={"image": 7}, steps=0)["image"].tolist() == [
        [[4, 7]]
    ]


@pytest.mark.parametrize(
    ("free", "message"),
    [
        ({"a": [0, 1]}, "booleans"),
        ({"a": [[True, False]] * 3}, r"shape, \(2,\). It holds for all rows"),
        ({"b": [True, False]}, "also put it in `given` or `do`"),
        ({"c": [True, False]}, "whole, or not at all"),
        ({"A": [True, False]}, "Did you mean 'a'"),
    ],
)
def test_a_bad_mask_is_named(free, message):
    graph = pce.PCGraph(dict.fromkeys("abc", 2), [], energies={"c": "softmax"})
    with pytest.raises(pce.InputError, match=message):
        graph.relax({"a": torch.ones(3, 2), "c": 1}, free=free)
