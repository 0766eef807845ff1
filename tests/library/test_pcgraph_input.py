import itertools

import numpy as np
import pytest
import torch
from torch import nn

import pc_engine as pce

NODES = {"rain": 1, "grass": 2, "wet": 1}


@pytest.fixture
def graph():
    return pce.PCGraph(NODES, [("rain", "grass"), ("grass", "wet")])


@pytest.mark.parametrize(
    ("nodes", "edges", "options", "message"),
    [
        ([], [], {}, "at least one node"),
        (["a", "a"], [], {}, "its own name"),
        ({"a": 0}, [], {}, "size of node 'a'"),
        (NODES, [("rian", "wet")], {}, "Did you mean 'rain'"),
        (NODES, ["rain"], {}, "as .source, target."),
        (NODES, [("rain", "wet"), ("rain", "wet")], {}, "twice"),
        (NODES, [("rain", "grass", 1.0)], {}, "two nodes of one size"),
        (NODES, [("rain", "wet", torch.relu)], {}, "torch.nn.Module"),
        (NODES, [], {"unactivated": ["rian"]}, "Did you mean 'rain'"),
        (NODES, [], {"value_decay": -1}, "value_decay must be"),
        (NODES, [], {"activation": "ReLU"}, "Did you mean 'relu'"),
        (NODES, [(("rain", "grass"), "wet", nn.Linear(3, 1))], {"prior": pce.Prior()}, "several"),
    ],
)
def test_a_bad_graph_is_named(nodes, edges, options, message):
    with pytest.raises(pce.InputError, match=message):
        pce.PCGraph(nodes, edges, **options)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"given": {"Wet": 1}}, "Did you mean 'wet'"),
        ({"given": {"wet": 1}, "do": {"wet": 0}}, "both"),
        ({"given": {"grass": np.ones((4, 3))}}, r"shape \(rows, 2\)"),
        ({"given": {"wet": np.ones(4), "rain": np.ones(5)}}, "4, 5 rows"),
        ({"given": {"wet": "yes"}}, "must be a number"),
        ({"given": {"wet": [1, np.nan]}}, "'wet' is not finite"),
        ({"given": {"wet": 1}, "rate": 3}, "Lower rate=3"),
        ({"steps": -1}, "steps must be"),
        ({"sweeps": 0}, "sweeps must be"),
        ({"start": "zero"}, "Did you mean 'zeros'"),
    ],
)
def test_a_bad_query_is_named(graph, query, message):
    with pytest.raises(pce.InputError, match=message):
        graph.relax(**query)


@pytest.mark.parametrize(
    ("aims", "message"),
    [({"rain": 1}, "no error to aim"), ({"wet": [1, 2, 3]}, "one a row"), ({"we": 1}, "'wet'")],
)
def test_a_bad_aim_is_named(graph, aims, message):
    with pytest.raises(pce.InputError, match=message):
        graph.learn(torch.optim.SGD(graph.parameters()), {"wet": [0, 1]}, {"rain": 1}, aims=aims)


@pytest.mark.parametrize("weight", [-1, float("nan"), "half"])
def test_a_bad_weight_of_the_aims_is_named(graph, weight):
    values = {"rain": [1, 0], "wet": [0, 1]}
    with pytest.raises(pce.InputError, match="aim_weight must be"):
        graph.learn(torch.optim.SGD(graph.parameters()), values, aim_weight=weight)
    with pytest.raises(pce.InputError, match="aim_weight must be"):
        graph.energy(graph.relax(values), aim_weight=weight)


def test_a_module_of_the_wrong_width_is_named():
    with pytest.raises(pce.InputError, match="into 'grass' returned shape"):
        pce.PCGraph(NODES, [("rain", "grass", nn.Linear(1, 1))]).relax(do={"rain": 1})


def test_diverging_training_stops_and_names_the_rate(graph):
    optimizer = torch.optim.SGD(graph.parameters(), 50)
    with pytest.raises(pce.InputError, match="learning rate"):
        for _ in range(100):
            graph.learn(optimizer, {"rain": 1, "grass": [1, 2], "wet": 3})


def test_tuples_of_nodes_take_their_columns_in_the_order_named(graph):
    values = graph.relax({("wet", "rain"): [[1, 2], [3, 4]]}, steps=0)
    assert values["wet"].tolist() == [[1], [3]]
    assert values["rain"].tolist() == [[2], [4]]


def test_a_query_changes_neither_its_input_nor_an_earlier_answer(graph):
    start = torch.ones(3, 2)
    first = graph.relax({"wet": 1}, start={"grass": start})
    kept = first["grass"].clone()
    graph.relax({"wet": 5}, start={"grass": start})
    assert start.eq(1).all()
    assert first["grass"].equal(kept)


def test_a_unit_never_predicts_itself():
    graph = pce.PCGraph({"h": 3}, [("h", "h")])
    graph.learn(torch.optim.Adam(graph.parameters(), 0.1), {"h": torch.randn(8, 3)})
    assert (graph.weight("h", "h") == 0).equal(torch.eye(3, dtype=torch.bool))


def test_a_long_chain_stores_only_its_own_weights():
    names = [f"layer{i}" for i in range(20)]
    graph = pce.PCGraph(dict.fromkeys(names, 100), itertools.pairwise(names))
    assert sum(p.numel() for p in graph.parameters()) == 19 * 100 * 100 + 20 * 100
