import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

import pc_engine as pce
from pc_engine.pcgraph import edges as edge_kinds
from pc_engine.pcgraph import storage

FORMAT_1 = Path(__file__).with_name("saved") / "pcgraph-1.npz"
NODES = {"image": (1, 3, 3), "hidden": 2, "other": 2, "label": 3}
QUERY = {"given": {"image": torch.linspace(0, 1, 18).view(2, 1, 3, 3)}, "steps": 5}


def graph(seed, nodes=NODES, extra=(), width=2, **options):
    torch.manual_seed(seed)
    layers = nn.Conv2d(1, width, 3), nn.BatchNorm2d(width), nn.Flatten(), nn.Linear(width, 2)
    edges = [("image", "hidden", nn.Sequential(*layers)), ("hidden", "other", 0.5), *extra]
    edges += [("hidden", "label"), ("other", "label"), ("label", "other")]
    usual = {"activation": "tanh", "learn_precision": True, "prior": pce.Prior(l1=0.1)}
    return pce.PCGraph(nodes, edges, energies={"label": "softmax"}, **usual | options)


def trained():
    own = graph(0)
    given = {"label": [0, 1, 2, 1], "image": torch.rand(4, 1, 3, 3)}
    own.learn(torch.optim.SGD(own.parameters(), 0.1), given, start="forward")
    return own.eval()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_loaded_graph_is_the_saved_one_to_the_bit(tmp_path, dtype):
    saved = trained().to(dtype)
    saved.bias("hidden").div_(3)
    saved.save(tmp_path / "weights")
    loaded = graph(1).to(dtype).load(tmp_path / "weights")
    assert_close(loaded.state_dict(), saved.state_dict(), atol=0, rtol=0)
    assert [path.name for path in tmp_path.iterdir()] == ["weights"]


def test_format_1_opens_however_edges_are_joined_into_blocks(monkeypatch):
    monkeypatch.setattr(edge_kinds, "SMALL_BLOCK", 0)
    answer = graph(1).load(FORMAT_1).eval().relax(**QUERY, start="zeros")["label"]
    assert answer[0].tolist() == pytest.approx([0.3319, 0.3288, 0.3394], abs=1e-4)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"nodes": NODES | {"label": 4}}, "list of nodes"),
        ({"activation": "relu"}, "the activation is tanh there, and relu here"),
        ({"extra": [("image", "label")]}, "it lacks .weight .'image', 'label'."),
        ({"learn_precision": False}, "this one lacks 'log_precision'"),
        ({"width": 3}, r"0.weight is \[2, 1, 3, 3\] there"),
    ],
)
def test_another_graphs_file_is_refused_and_changes_nothing(other, message):
    own = graph(1, **other)
    with pytest.raises(pce.InputError, match=f"pcgraph-1.npz: .*another graph: .*{message}"):
        own.load(FORMAT_1)
    assert_close(own.state_dict(), graph(1, **other).state_dict())


def test_a_file_that_is_none_of_ours_is_named(tmp_path, monkeypatch):
    path = tmp_path / "weights.npz"
    with pytest.raises(pce.InputError, match="No such file"):
        graph(0).load(path)
    for content in (b"", pickle.dumps({}), FORMAT_1.read_bytes()[:-40]):
        path.write_bytes(content)
        with pytest.raises(pce.InputError, match="not a saved PCGraph"):
            graph(0).load(path)
    with np.load(FORMAT_1) as stored:
        np.savez(path, description=stored["description"], values=stored["values"][1:])
    with pytest.raises(pce.InputError, match="damaged"):
        graph(0).load(path)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", 2)
        graph(0).save(path)
    with pytest.raises(pce.InputError, match="Upgrade"):
        graph(0).load(path)
