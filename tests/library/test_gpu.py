"""A GPU gives the processor's answers."""

import copy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import pc_engine as pce

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
DEVICES = "cpu", "cuda"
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
    "adjacency": ({"prior": pce.Prior(l1=0.01, acyclicity=1)}, {"start": "prediction"}),
    "bfloat16": ({"products": "bfloat16"}, {"start": "prediction"}),
}


@pytest.mark.filterwarnings("ignore:Products stay")
@pytest.mark.parametrize("name", LESSONS)
def test_a_graph_learns_and_answers_alike(name):
    torch.manual_seed(0)
    options, lesson = LESSONS[name]
    edges = [("x", "h"), ("h", "y"), ("x", "y", nn.Sequential(nn.Linear(6, 3), nn.Tanh()))]
    first = pce.PCGraph({"x": 6, "h": 5, "y": 3}, edges, activation="gelu", **options)
    x, y = torch.randn(40, 6), torch.eye(3)[torch.randint(3, (40,))]

    def answers(device):
        graph = copy.deepcopy(first).to(device)
        optimizer = torch.optim.SGD(graph.parameters(), 0.02)
        energies = [graph.learn(optimizer, {"y": y}, {"x": x}, **lesson) for _ in range(4)]
        answer = graph.relax(do={"x": x}, steps=5)["y"]
        assert answer.device.type == device
        return energies, answer.cpu()

    tolerance = 0.02 if name == "bfloat16" else 1e-4
    torch.testing.assert_close(*map(answers, DEVICES), atol=tolerance, rtol=tolerance)


def test_a_graph_that_was_saved_there_opens_here(tmp_path):
    there, here = (pce.PCGraph("ab", [("a", "b")]).to(device) for device in ("cuda", "cpu"))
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
