"""The GPU's way to run iPC, against `PCGraph.learn`. With no GPU, its arithmetic is still run."""

from itertools import count

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from benchmarks.datasets import coloured
from benchmarks.methods import pc_painter, training
from pc_engine import InputError

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
RNG = np.random.default_rng(0)
CASES = coloured.draw(RNG.integers(256, size=(64, 784), dtype=np.uint8), RNG)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=NO_GPU)])
def device(request, monkeypatch):
    monkeypatch.setattr(pc_painter, "gpu", lambda: request.param)


def facts(rows):
    cases = CASES.rows(rows)
    return cases.digits, cases.angles, coloured.outcomes(*cases[:3], "bilinear")


def trained(folder, **changes):
    options = {"hidden": 3, "edge": {"kind": "encoder-decoder", "width": 16}, "incremental": True}
    options |= {"steps": 4, "rate": 0.05, "learning_rate": 0.003, "batch": 16, "epochs": 2}
    painter = pc_painter.fit(facts, 64, 0, folder, **options | changes)
    weights = parameters_to_vector(painter.graph.parameters()).detach().cpu()
    return weights, painter.abduce(*facts(slice(8)))


def test_it_learns_as_a_pc_graph_does(device, tmp_path):
    plain, fast = trained(tmp_path), trained(tmp_path, prefer_gpu=True)
    assert {file.name for file in tmp_path.iterdir()} == {"trained.pt", "compiled.pt"}
    torch.testing.assert_close(fast, plain, rtol=1e-3, atol=1e-4)


@pytest.mark.filterwarnings("ignore:Products stay")
def test_bfloat16_changes_little(device, tmp_path):
    first, _ = trained(tmp_path / "first", learning_rate=0)
    plain, _ = trained(tmp_path)
    fast, _ = trained(tmp_path, prefer_gpu=True, products="bfloat16")
    assert 0 < (fast - plain).norm() < 0.05 * (first - plain).norm()


def test_it_resumes_where_it_was_killed(device, tmp_path, monkeypatch):
    whole = trained(tmp_path / "whole", prefer_gpu=True)
    learn, calls = pc_painter.CompiledIPC.learn, count(1)

    def dying(*arguments):
        if next(calls) == 4:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(pc_painter.CompiledIPC, "learn", dying)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path, prefer_gpu=True)
    torch.testing.assert_close(trained(tmp_path, prefer_gpu=True), whole)
    assert next(calls) == 10  # Eight batches, and the one that died.


def test_it_says_when_it_diverges(device, tmp_path):
    with pytest.raises(InputError, match="diverged"):
        trained(tmp_path, prefer_gpu=True, rate=1e9)
