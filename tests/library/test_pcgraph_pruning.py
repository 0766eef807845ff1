"""The strengths of edges: where they start, and the graph that they leave."""

import copy
import itertools

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import pc_engine as pce

NODES = {"x": (1, 2), "spare": 3, "h": 2, "k": 2, "y": 3}
STRONG = [("x", "h"), ("x", "y"), ("spare", "y"), ("h", "h"), ("h", "k"), ("k", "y")]


def complete():
    torch.manual_seed(0)
    maps = {("h", "k"): [0.5], ("k", "h"): [0.5], ("k", "y"): [nn.Linear(2, 3)]}
    maps["y", "k"] = [nn.Linear(3, 2)]
    graph = pce.PCGraph(
        NODES,
        [(*pair, *maps.get(pair, [])) for pair in itertools.product(NODES, NODES)],
        activation="tanh",
        unactivated=["x", "spare"],
        bias=["h", "y"],
        learn_precision=True,
        prior=pce.Prior(l1=0.1),
        value_decay=0.1,
        energies={"y": "softmax"},
    ).double()
    for parameter in graph.parameters(recurse=False):
        parameter.detach().uniform_(-0.29, 0.29)
    for sign, edge in zip(itertools.cycle([1, -1]), STRONG):
        graph.adjacency.detach()[*map(list(NODES).index, edge)] += sign
    return graph


def test_strengths_start_where_they_are_told_to_and_only_on_edges():
    graph = pce.PCGraph("ab", [("a", "b", 2.0)], prior=pce.Prior(), initial_strength=0.25)
    assert graph.adjacency.tolist() == [[0, 0.25], [0, 0]]
    assert graph.relax(do={"a": 3})["b"].item() == 1.5


@pytest.mark.parametrize("drop", [[], ["spare"]])
def test_a_pruned_graph_has_the_energy_of_the_whole_with_its_weak_edges_at_zero(drop):
    whole = complete()
    smaller = whole.pruned(0.3, drop)
    assert smaller.edges == [edge for edge in STRONG if edge[0] not in drop]
    assert smaller.adjacency is None
    whole.adjacency.data *= whole.adjacency.abs() >= 0.3
    values = {name: torch.randn(4, 2).double() for name in "xhk"} | {"y": [0, 1, 2, 1]}
    values["spare"] = 0.0 if drop else torch.randn(4, 3)
    kept = {name: value for name, value in values.items() if name not in drop}
    assert_close(smaller.energy(kept), whole.energy(values, do=drop))


def test_it_learns_on_alone_and_what_was_fixed_stays_fixed(tmp_path):
    whole = complete()
    before, smaller = copy.deepcopy(whole.state_dict()), whole.pruned(0.3)
    first = copy.deepcopy(smaller)
    smaller.learn(torch.optim.SGD(smaller.parameters(), 1), {"y": [0, 1], "x": torch.randn(2, 2)})
    assert_close(whole.state_dict(), before, atol=0, rtol=0)
    for edge, learns in {("x", "h"): True, ("h", "k"): False}.items():
        assert smaller.weight(*edge).equal(first.weight(*edge)) != learns
    assert smaller.bias("k").equal(first.bias("k")) and not smaller.bias("h").equal(first.bias("h"))
    smaller.save(tmp_path / "smaller")
    assert_close(whole.pruned(0.3).load(tmp_path / "smaller").state_dict(), smaller.state_dict())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pce.PCGraph("ab", [], initial_strength=0), "only under a prior"),
        (lambda: pce.PCGraph("ab", [], prior=pce.Prior(), initial_strength=None), "must be"),
        (lambda: pce.PCGraph("ab", []).pruned(0.1), "with a `prior`"),
        (lambda: complete().pruned(-1), "threshold must be"),
        (lambda: complete().pruned(0.1, drop="spar"), "Did you mean 'spare'"),
    ],
)
def test_a_bad_setting_is_named(call, message):
    with pytest.raises(pce.InputError, match=message):
        call()
