"""Devices that a machine lacks, and folders that it cannot write."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from torch.utils import backend_registration

import pc_engine as pce

GRAPH = nx.DiGraph([(0, 1)])
TABLE = np.random.default_rng(0).normal(size=(60, 2))
ENTRY_POINTS = {
    "to": lambda device: pce.PCGraph("ab", [("a", "b")]).to(device),
    "to by name": lambda device: pce.PCGraph("ab", []).to(dtype=torch.float32, device=device),
    **{
        recipe: lambda device, recipe=recipe: pce.CausalModel(GRAPH, recipe=recipe, device=device)
        for recipe in ("default", "paper", "annealed")
    },
    **{
        method: lambda device, method=method: pce.discover(TABLE, method=method, device=device)
        for method in ("auto", "order", "gradient")
    },
}


@pytest.mark.parametrize("entry", ENTRY_POINTS)
@pytest.mark.parametrize("device", ["gpu", "CUDA", "", "cuda:99", 99, "hpu", torch.device("xla")])
def test_a_device_that_is_unknown_or_absent_is_refused_with_the_way_out(entry, device):
    with pytest.raises(pce.InputError, match=f"device '{device}' here. Use 'cpu', or 'cuda'"):
        ENTRY_POINTS[entry](device)


def test_a_graph_moves_as_any_module_does():
    graph = pce.PCGraph("ab", [("a", "b")])
    with pytest.raises(pce.InputError, match="'cuda:99'"):
        graph.cuda(99)
    assert graph.to(torch.float64) is graph and graph.bias("a").dtype == torch.float64
    assert graph.to(torch.zeros(1)).to("cpu").bias("a").dtype == torch.float32
    assert graph.to("meta").bias("a").is_meta
    with pytest.raises(pce.InputError, match="'meta'"):  # It holds no numbers to fit.
        pce.CausalModel(GRAPH, recipe="paper", device="meta")


def test_a_working_device_is_never_ignored_in_silence(monkeypatch):
    ones = torch.ones
    monkeypatch.setattr(torch, "ones", lambda *size, device, dtype: ones(*size))  # A GPU is there.
    with pytest.warns(UserWarning, match="device='cuda' is not used.*recipe='annealed'") as caught:
        pce.CausalModel(GRAPH, device="cuda")
    assert caught[0].filename == __file__
    for method in ("auto", "order"):
        with pytest.raises(pce.InputError, match="'device'"):
            pce.discover(TABLE, method=method, device="cuda")
    with warnings.catch_warnings(action="error"):
        pce.CausalModel(GRAPH, recipe="paper", device="cuda")
        pce.CausalModel(GRAPH, device=torch.device("cpu"))


@pytest.mark.skipif(
    not hasattr(backend_registration, "_setup_privateuseone_for_python_backend"),
    reason="This torch cannot add a device from Python.",
)
def test_the_gpus_tests_pass_on_a_stand_in():
    files = map(Path(__file__).with_name, ["stand_in_device.py", "test_gpu.py"])
    done = subprocess.run([sys.executable, *files, "-q"], capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr


SCRIPT = """
import sys, networkx, numpy, pc_engine as pce
from pc_engine.castle import kernel, subnetwork

pce.discover, pce.CastleRegressor
pce.CausalModel(networkx.DiGraph([(0, 1)]), device="cpu")
network = pce.CastleNetwork([1, 1], [0], hidden=[2])
layout, rows = network._layout, numpy.zeros((1, 2, 32), "f4")
room = subnetwork.make_room(layout, network._masks()[0])
outputs = kernel.target_outputs(network.weights[0], rows, layout, room)
print(outputs.shape, kernel.target_outputs.stats.cache_path)
print("torch" in sys.modules)
"""


def test_an_install_with_no_writable_folder_compiles_and_the_cpu_needs_no_torch(tmp_path):
    package = tmp_path / "pc_engine"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(pce.__file__).parent, package, ignore=ignored)
    # A file in the place of each folder stops even the superuser, as permissions would not.
    for source in package.rglob("__init__.py"):
        source.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(home))
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=tmp_path,
        env=os.environ | homes,
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines() == ["(1, 32, 1) None", "False"], done.stderr


def test_compiled_code_is_cached_where_it_can_be():
    from pc_engine.castle.kernel import run_epoch

    assert Path(run_epoch.stats.cache_path).is_dir()
