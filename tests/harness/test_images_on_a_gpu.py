"""`PC_ENGINE_DEVICE` moves each image model, and leaves its answers as they were."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.utils import backend_registration

from benchmarks.chapters.coloured.trial import answer
from benchmarks.methods import backpropagation, layers, pc_classifier

GPU = "standin" if hasattr(torch, "standin") else "cuda"
needs_gpu = pytest.mark.skipif(not getattr(torch, GPU).is_available(), reason="no GPU")
RNG = np.random.default_rng(0)
IMAGES, LABELS = RNG.integers(256, size=(60, 784), dtype=np.uint8), np.arange(60) % 10
SHORT = {"learning_rate": 1e-3, "batch": 10, "epochs": 1}
STAGE = SHORT | {"steps": 2, "rate": 0.1}
GRAPH = STAGE | {"hidden": [8], "activation": "gelu"}
STRUCTURE = {"structure": {"learning_rate": 0.01, "l1": 0.01, "acyclicity": 0.01, "start": 0.5}}
CLASSIFIERS = {
    "noise and dropout": (pc_classifier, GRAPH | {"start": "noise", "dropout": 0.1}),
    "pruned": (
        pc_classifier,
        GRAPH | STRUCTURE | {"edges_alone": True, "fine_tuning": STAGE | {"threshold": 0.1}},
    ),
    "layers": (
        pc_classifier,
        GRAPH | STRUCTURE | {"layers": True, "start": "forward", "negatives": 0.2},
    ),
    "chain": (layers, SHORT | {"hidden": [8], "relaxation": {"steps": 2, "rate": 0.1}}),
    "plain chain": (layers, SHORT | {"hidden": [8]}),
    "backpropagation": (backpropagation, SHORT | {"hidden": [8]}),
}


def assert_alike(run, folder, monkeypatch):
    places, save = [], torch.save

    def watched(state, file):
        places.append({weight.device.type for weight in state["model"].values()})
        save({}, file)

    monkeypatch.setattr(torch, "save", watched)
    found = {}
    for device in ("cpu", GPU):
        monkeypatch.setenv("PC_ENGINE_DEVICE", device)
        found[device] = run(folder / device)
        assert places.pop() == {device}
    for name, values in found["cpu"].items():
        if np.asarray(values).dtype.kind == "f":
            np.testing.assert_allclose(found[GPU][name], values, rtol=3e-3)
        else:
            assert (found[GPU][name] == values).mean() > 0.95


@needs_gpu
@pytest.mark.parametrize(("adapter", "options"), CLASSIFIERS.values(), ids=CLASSIFIERS)
def test_a_classifier_learns_alike(adapter, options, tmp_path, monkeypatch):
    def run(folder):
        return adapter.classify(IMAGES, LABELS, IMAGES, 20, 0, folder, **options)

    assert_alike(run, tmp_path, monkeypatch)


@needs_gpu
@pytest.mark.parametrize(
    "edge", [{"kind": "encoder-decoder", "width": 8}, {"kind": "warp", "degree": 1}]
)
def test_a_painter_learns_alike(edge, tmp_path, monkeypatch):
    options = STAGE | {"hidden": 3, "edge": edge, "rate": 0.001, "incremental": True}

    def run(folder):
        adapter = "benchmarks.methods.pc_painter"
        return answer(adapter, options, IMAGES, IMAGES, "nearest", 0, folder)

    assert_alike(run, tmp_path, monkeypatch)


def test_an_absent_device_is_a_crash_that_runs_again_and_not_a_result(tmp_path, monkeypatch):
    monkeypatch.setenv("PC_ENGINE_DEVICE", "cuda:99")
    with pytest.raises((RuntimeError, AssertionError), match=r"CUDA|NVIDIA"):
        backpropagation.classify(IMAGES, LABELS, IMAGES, 20, 0, tmp_path, **SHORT, hidden=[8])


@pytest.mark.skipif(
    not hasattr(backend_registration, "_setup_privateuseone_for_python_backend"),
    reason="This torch cannot add a device from Python.",
)
def test_they_pass_on_a_stand_in():
    script = Path(__file__).parents[1] / "library" / "stand_in_device.py"
    command = [sys.executable, script, __file__, "-q", "-k", "alike"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
