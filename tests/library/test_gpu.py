"""A GPU gives the processor's answers. `test_machines` also runs these on a stand-in for one."""

import copy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import pc_engine as pce

GPU = "standin" if hasattr(torch, "standin") else "cuda"
DEVICES = "cpu", GPU
pytestmark = pytest.mark.skipif(not getattr(torch, GPU).is_available(), reason="no GPU")
NOISE = np.random.default_rng(0).normal(size=(3, 200))
TABLE = pd.DataFrame(dict(zip("abc", NOISE.cumsum(axis=0), strict=True)))
LESSONS = {
    "plain": ({}, {"start": "prediction"}),
    "incremental": ({"value_decay": 0.01}, {"start": "forward", "incremental": True}),
    "negative samples": ({}, {"start": "forward", "aims": {"y": torch.arange(40) % 2}}),
    "errors": ({}, {"method": "errors", "momentum": 0.5}),
    "tolerance": ({}, {"start": "zeros", "tolerance": 1e-5, "steps": 2000}),
    "softmax": ({"energies": {"y": "softmax"}}, {"start": "prediction"}),
    "precisions": ({"learn_precision": True}, {"start": "prediction"}),
    "precisions and aims": ({"learn_precision": True}, {"aims": {"y": 1}, "rate": 0.02}),
    "adjacency": ({"prior": pce.Prior(l1=0.01, acyclicity=1)}, {"start": "prediction"}),
    "bfloat16": ({"products": "bfloat16"}, {"start": "prediction"}),
}


@pytest.mark.filterwarnings("ignore:Products stay")
@pytest.mark.parametrize("name", LESSONS)
def test_a_graph_learns_and_answers_alike(name):
    options, lesson = LESSONS[name]
    edges = [("x", "h"), ("h", "y"), ("x", "y", nn.Sequential(nn.Linear(6, 3), nn.Tanh()))]
    first = pce.PCGraph({"x": 6, "h": 5, "y": 3}, edges, activation="gelu", **options)
    x, y = torch.randn(40, 6), torch.eye(3)[torch.randint(3, (40,))]

    def answers(device):
        graph = copy.deepcopy(first).to(device)
        optimizer = torch.optim.SGD(graph.parameters(), 0.02)
        energies = [graph.learn(optimizer, {"y": y}, {"x": x}, **lesson) for _ in range(4)]
        found = [
            graph.relax(do={"x": x}, steps=5, start="zeros")["y"],
            graph.relax({"y": y}, {"x": x})["h"],
            graph.relax({"h": x[:, :5]}, flat=["x"], steps=5)["x"],
            graph.relax({"x": x, "y": y}, free={"x": torch.arange(6, device=device) < 2})["x"],
            graph.energy(graph.relax(do={"x": x})),
        ]
        assert {answer.device.type for answer in found} == {device}
        return energies, [answer.cpu() for answer in found]

    tolerance = 0.02 if name == "bfloat16" else 1e-4
    torch.testing.assert_close(*map(answers, DEVICES), atol=tolerance, rtol=tolerance)


REPLAYED = ["plain", "incremental", "negative samples", "softmax", "adjacency", "bfloat16"]


@pytest.mark.filterwarnings("ignore:Products stay")
@pytest.mark.parametrize("name", REPLAYED)
@pytest.mark.parametrize("edge", [(), (pce.Layers("tanh", hidden=[4]),)], ids=["linear", "layers"])
def test_many_batches_learn_alike(name, edge):
    """A GPU replays its steps from the fourth batch, which must follow each change."""
    torch.manual_seed(0)
    options, lesson = LESSONS[name]
    edges = [("x", "h", *edge), ("h", "y", *edge), ("x", "y")]
    first = pce.PCGraph({"x": 6, "h": 5, "y": 3}, edges, activation="gelu", **options)
    xs, ys = torch.randn(22, 40, 6), torch.eye(3)[torch.randint(3, (22, 40))]

    def learned(device):
        graph, energies = copy.deepcopy(first).to(device), []
        optimizer = torch.optim.SGD(graph.parameters(), 0.01, momentum=0.5)
        for batch, (x, y) in enumerate(zip(xs, ys, strict=True)):
            if batch == 6:
                graph.weight("x", "y").mul_(0.5)
                graph.relax(do={"x": x}, steps=2)
            if batch == 15:  # Its weights then lie elsewhere.
                graph.double().float()
            rows = slice(30 if batch == 9 else None)
            aims = {"aims": {"y": torch.arange(batch, batch + 40)[rows] % 2}}
            own = lesson | aims if "aims" in lesson else lesson
            query = {"y": y[rows]}, {"x": x[rows]}
            energies.append(graph.learn(optimizer, *query, rate=0.02, **own))
        replays = [query.captures for query in graph._solver._queries.values() if query.captures]
        assert any(captures._recorded for captures in replays) == (device == "cuda")
        return energies, [weight.detach().cpu() for weight in graph.parameters()]

    tolerance = 0.02 if name == "bfloat16" else 1e-4
    torch.testing.assert_close(*map(learned, DEVICES), atol=tolerance, rtol=tolerance)


def test_a_replayed_batch_that_diverges_changes_no_weight():
    graph = pce.PCGraph("abc", [("a", "b"), ("b", "c")]).to(GPU)
    optimizer = torch.optim.SGD(graph.parameters(), 0.01)
    for _ in range(6):
        graph.learn(optimizer, {"c": [1.0, 2.0]}, {"a": [1.0, 0.0]})
    before = copy.deepcopy(graph.state_dict())
    with pytest.raises(pce.InputError, match="'c' is not finite"):
        graph.learn(optimizer, {"c": [1.0, torch.nan]}, {"a": [1.0, 0.0]})
    torch.testing.assert_close(graph.state_dict(), before, atol=0, rtol=0)


def test_the_device_refuses_the_processors_tensors():
    there = torch.ones(2, device=GPU)
    with pytest.raises(RuntimeError, match="same device"):
        there + torch.ones(2)
    with pytest.raises(RuntimeError, match="device"):
        torch.ones(2)[there.long()]
    with pytest.raises(TypeError, match="convert"):
        there.numpy()


def test_a_linear_graph_finds_the_minimum_there():
    graph = pce.PCGraph({"c": 2, "u": 1, "x": 1}, [("u", "x", 2.0)], energies={"c": "softmax"})
    found = graph.to(GPU).relax({"x": 5})
    assert [found["u"].item(), *found["c"][0].tolist()] == pytest.approx([2, 0.5, 0.5])


def test_large_precisions_lower_the_rate_or_stop_the_training_there():
    graph = pce.PCGraph(["u", "x"], [("u", "x", 1.0)], learn_precision=True).to(GPU)
    graph._log_precision.detach().copy_(torch.tensor([100.0, 300.0]).log())
    assert graph.relax({"x": 1}, steps=100)["u"].item() == pytest.approx(0.75, abs=1e-4)
    graph._log_precision.detach().fill_(15)
    with pytest.raises(pce.InputError, match="precision of free node 'u'"):
        graph.learn(torch.optim.SGD(graph.parameters()), {"x": 1})


def test_a_pruned_graph_stays_there():
    edges = [("a", "b", 2.0), ("b", "c", nn.Identity()), ("c", "a")]
    graph = pce.PCGraph("abc", edges, prior=pce.Prior(), initial_strength=0.5).to(GPU)
    answer = graph.pruned(0.1).relax(do={"a": 4})["c"]
    assert (answer.device.type, answer.item()) == (GPU, 2)


def test_dropout_keeps_one_mask_for_a_batch_there():
    dropout, masks = nn.Dropout(), []
    dropout.register_forward_hook(lambda _, inputs, output: masks.append((output == 0).tolist()))
    graph = pce.PCGraph({"h": 50, "y": 50}, [("h", "y", dropout)]).to(GPU)
    for _ in range(2):
        graph.learn(torch.optim.SGD(graph.parameters()), {"y": 1}, steps=2, start={"h": 1})
    assert masks == [masks[0]] * 3 + [masks[3]] * 3 and masks[0] != masks[3]


def test_a_graph_that_was_saved_there_opens_here(tmp_path):
    there, here = (pce.PCGraph("ab", [("a", "b")]).to(device) for device in (GPU, "cpu"))
    there.save(tmp_path / "graph.npz")
    assert (
        here.load(tmp_path / "graph.npz").weight("a", "b").item() == there.weight("a", "b").item()
    )
    here.weight("a", "b")[:] = 3
    here.save(tmp_path / "graph.npz")
    assert there.load(tmp_path / "graph.npz").weight("a", "b").item() == 3


@pytest.mark.parametrize("mechanism", ["linear", "mlp"])
@pytest.mark.parametrize("recipe", ["paper", "annealed"])
def test_a_causal_model_learns_alike(recipe, mechanism, tmp_path):
    def noise(device):
        options = {"recipe": recipe, "mechanism": mechanism, "epochs": 5, "device": device}
        model = pce.CausalModel(nx.DiGraph(["ab", "bc"]), **options).fit(TABLE)
        model.save(tmp_path / device)
        return pce.load(tmp_path / device).abduce(TABLE)

    np.testing.assert_allclose(*map(noise, DEVICES), atol=1e-3)


def test_discovery_learns_alike():
    found = (pce.discover(TABLE, method="gradient", steps=200, device=d).weights for d in DEVICES)
    np.testing.assert_allclose(*found, atol=1e-6)
