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
        # A torch layer holds the transpose.
        weights = [
            w.T if make is by_hand and "weight" in n else w for n, w in graph.named_parameters()
        ]
        found.append((torch.tensor(errors), weights, graph.relax(do=do, steps=5)))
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


class EncoderDecoder(nn.Module):
    def __init__(self, codes):
        super().__init__()
        self.digit = nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 3), nn.Tanh())
        self.style = nn.Sequential(nn.Linear(4, 3), nn.Tanh())
        self.decoder, self.codes = nn.Linear(3 if codes == "added" else 6, 12), codes

    def forward(self, x):
        digit, style = self.digit(x[:, 0].flatten(1)), self.style(x[:, 1].flatten(1))
        code = digit + style if self.codes == "added" else torch.cat([digit, style], 1)
        return self.decoder(code)


@pytest.mark.parametrize("codes", ["added", "joined"])
def test_each_source_passes_through_its_own_encoder(codes):
    layers = pce.Layers("tanh", encoders=[[5, 3], [3]], codes=codes, activate_last=False)
    assert_alike(
        lambda: painter(layers),
        lambda: painter(EncoderDecoder(codes)),
        {"image": torch.randn(4, 3, 2, 2)},
        {"digit": torch.randn(4, 1, 2, 2)},
    )


def test_each_source_needs_an_encoder():
    with pytest.raises(pce.InputError, match="2 sources, and its Layers 1 encoders"):
        painter(pce.Layers("tanh", encoders=[[3]]))


def test_a_single_layers_weights_are_set_by_source():
    graph = pce.PCGraph("abc", [(("a", "b"), "c", pce.Layers("identity"))])
    graph.weight("a", "c")[:], graph.weight("b", "c")[:] = 2, 5
    rest, a, b = graph.relax(do={"a": [0.0, 1, 0], "b": [0.0, 0, 1]})["c"].flatten().tolist()
    assert (a - rest, b - rest) == pytest.approx((2, 5))
    with pytest.raises(pce.InputError, match="no linear edge or single layer"):
        painter(pce.Layers("tanh", hidden=[3])).weight("digit", "image")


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
        ({"activation": "gelu", "encoders": [16, 16]}, "a list of widths for each source"),
        ({"activation": "gelu", "encoders": [[4], []]}, "a list of widths for each source"),
        ({"activation": "gelu", "encoders": [[4], [5]]}, "end in one width"),
        ({"activation": "gelu", "codes": "summed"}, "value of codes"),
    ],
)
def test_bad_layers_are_named(options, message):
    with pytest.raises(pce.InputError, match=message):
        pce.Layers(**options)
