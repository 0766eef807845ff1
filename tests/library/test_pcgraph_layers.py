"""Edges that are layers, against the same maps written in torch."""

import itertools

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import pc_engine as pce


def assert_alike(build, by_hand, given, do):
    """From one seed, both graphs learn the same weights and give the same answers."""
    found = []
    for make in (build, by_hand):
        torch.manual_seed(0)
        graph = make()
        optimizer = torch.optim.SGD(graph.parameters(), 0.1)
        errors = [graph.learn(optimizer, given, do, start="forward") for _ in range(3)]
        found.append((errors, list(graph.parameters()), graph.relax(do=do, steps=5)))
    assert_close(*found)


def test_a_complete_graph_gets_a_layer_of_its_own_on_each_edge():
    nodes, layer = {"image": 6, "a": 4, "b": 4, "label": 3}, pce.Layers("gelu")

    def complete(edge):
        edges = [(s, t, edge(nodes[s], nodes[t])) for s, t in itertools.product(nodes, nodes)]
        return pce.PCGraph(nodes, edges, activation="relu", prior=pce.Prior(l1=0.01))

    assert_alike(
        lambda: complete(lambda *_: layer),
        lambda: complete(lambda *sizes: nn.Sequential(nn.Linear(*sizes), nn.GELU())),
        {"label": torch.eye(3)},
        {"image": torch.randn(3, 6)},
    )


def painter(edge):
    nodes = {"digit": (1, 2, 2), "style": (1, 2, 2), "image": (3, 2, 2)}
    return pce.PCGraph(nodes, [(("digit", "style"), "image", edge)])


@pytest.mark.parametrize("activate_last", [False, True])
def test_a_chain_joins_its_sources_and_fills_its_targets_shape(activate_last):
    def by_hand():
        parts = [nn.Linear(8, 5), nn.Tanh(), nn.Linear(5, 7), nn.Tanh(), nn.Linear(7, 12)]
        return painter(
            nn.Sequential(nn.Flatten(), *parts, nn.Tanh() if activate_last else nn.Identity())
        )

    assert_alike(
        lambda: painter(pce.Layers("tanh", hidden=[5, 7], activate_last=activate_last)),
        by_hand,
        {"image": torch.randn(4, 3, 2, 2)},
        {"digit": torch.randn(4, 1, 2, 2)},
    )


def test_a_file_opens_only_in_the_same_layers(tmp_path):
    (saved := painter(pce.Layers("tanh"))).save(path := tmp_path / "painter")
    assert_close(painter(pce.Layers("tanh")).load(path).state_dict(), saved.state_dict())
    for other in (pce.Layers("gelu"), pce.Layers("tanh", activate_last=False)):
        with pytest.raises(pce.InputError, match="another graph: the activation of the layers"):
            painter(other).load(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activation": "GELU"}, "Did you mean 'gelu'"),
        ({"activation": "gelu", "hidden": 16}, "list of widths"),
        ({"activation": "gelu", "hidden": [16, 0]}, "Each hidden width"),
    ],
)
def test_bad_layers_are_named(options, message):
    with pytest.raises(pce.InputError, match=message):
        pce.Layers(**options)
