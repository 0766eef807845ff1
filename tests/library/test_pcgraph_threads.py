"""Callers on several threads, and the settings of Numba that other machines have."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.testing import assert_close

import pc_engine as pce

# Two callers share each of two graphs. The truth is the plain formula.
SCRIPT = """
import sys, torch, pc_engine as pce
from concurrent.futures import ThreadPoolExecutor

torch.set_num_threads(2)
sys.setswitchinterval(1e-5)
nodes, edges = {"x": 128, "h": 128, "y": 10}, [("x", "h"), ("h", "y")]
graphs, inputs = [pce.PCGraph(nodes, edges) for _ in range(2)], torch.randn(4, 128, 128)

def ask(caller):
    graph, x = graphs[caller % 2], inputs[caller]
    expected = x @ graph.weight("x", "h") @ graph.weight("h", "y")
    for _ in range(100):
        found = graph.relax(do={"x": x}, steps=5, start="prediction")["y"]
        torch.testing.assert_close(found, expected)

with ThreadPoolExecutor(4) as pool:
    list(pool.map(ask, range(4)))
"""


@pytest.mark.parametrize(
    "setting",
    [
        {},
        {"NUMBA_THREADING_LAYER": "workqueue"},
        {"NUMBA_ENABLE_AVX": "0"},
        {"NUMBA_DISABLE_JIT": "1"},
    ],
    ids=str,
)
def test_each_caller_gets_its_own_answer(setting):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | setting, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_batches_that_are_learned_at_once_are_learned_in_turn():
    graph = pce.PCGraph({"x": 30, "h": 30, "y": 2}, [("x", "h"), ("h", "y")])
    batch = {"given": {"y": torch.randn(64, 2)}, "do": {"x": torch.randn(64, 30)}}
    graph.relax(**batch, steps=1)
    twin = pickle.loads(pickle.dumps(graph))
    for network, callers in ((graph, 4), (twin, 1)):
        optimizer = torch.optim.Adam(network.parameters())
        with ThreadPoolExecutor(callers) as pool:
            for _ in range(100):
                pool.submit(network.learn, optimizer, **batch, start="prediction")
        assert optimizer.state[next(network.parameters())]["step"] == 100
    assert_close(graph.state_dict(), twin.state_dict())
