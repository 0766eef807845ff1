"""A real scheduler and real workers on loopback, each in a folder of its own."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from distributed import Client

from benchmarks.harness.files import read_json
from benchmarks.harness.trials import Trial, run_trials
from benchmarks.harness.workspace import ROOT

TOY = """
import os, pathlib, time
import numpy as np

def work(seed, log=None, gate=None):
    if log:
        with open(log, "a") as file:
            print(seed, pathlib.Path.cwd().name, file=file)
    while gate and not os.path.exists(gate):
        time.sleep(0.05)
    matrix = np.random.default_rng(seed).normal(size=(200, 200))
    return {"total": (matrix @ matrix).sum()}

def hang():
    sum(range(10**18))

def crash():
    os._exit(1)
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, file = folder, {}, folder / "scheduler.json"
        (folder / "scheduler").mkdir()
        self.start("scheduler", "scheduler", "--port=0", f"--scheduler-file={file}")
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = read_json(file)["address"]
        self.client = Client(self.address, set_as_default=False)

    def start(self, name, *arguments):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        self.processes[name] = subprocess.Popen(
            [Path(sys.executable).with_name("dask"), *arguments, *local],
            cwd=self.folder / name,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def add_worker(self, name, adapter=""):
        unused = shutil.ignore_patterns("reference")
        shutil.copytree(ROOT / "benchmarks", self.folder / name / "benchmarks", ignore=unused)
        (self.folder / name / "toy.py").write_text(TOY)
        (self.folder / name / "benchmarks" / "methods" / "mine.py").write_text(adapter)
        count = len(self.client.nthreads())
        self.start(name, "worker", self.address, "--nthreads=1")
        until(lambda: len(self.client.nthreads()) > count)

    def kill(self, name):
        with suppress(ProcessLookupError):
            os.killpg(self.processes[name].pid, signal.SIGKILL)
        self.processes.pop(name).wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.add_worker("one")
        cluster.add_worker("two")
        yield cluster
    finally:
        cluster.client.close()
        for name in list(cluster.processes):
            cluster.kill(name)


@pytest.fixture
def driver(cluster, tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PC_ENGINE_SCHEDULER", cluster.address)
    return tmp_path


def work(seeds, **arguments):
    return [Trial("toy:work", {"seed": seed, **arguments}, {}, 120) for seed in seeds]


def totals(outcomes):
    return [outcome.values["total"].item() for outcome in outcomes]


def in_background(driver, seeds):
    """Start a driver whose trials wait at a gate, and return once both workers are in one."""
    arguments = {"log": str(driver / "log"), "gate": str(driver / "gate")}
    script = (
        "import pathlib; from benchmarks.harness.trials import *; "
        f"trials = [Trial('toy:work', dict(seed=s, **{arguments!r}), {{}}, 120) for s in {seeds}]; "
        f"run_trials(trials, pathlib.Path({str(driver / 'store')!r}))"
    )
    (driver / "log").touch()
    env = os.environ | {"PYTHONPATH": str(driver)}
    process = subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=env)
    until(lambda: len((driver / "log").read_text().splitlines()) == 2)
    return process, work(seeds, **arguments)


def test_the_figures_are_a_local_runs(driver, monkeypatch):
    outcomes = run_trials(work(range(12)), driver / "remote")
    assert all(outcome.hardware["cores"] for outcome in outcomes)  # The record keeps the worker's.
    remote = totals(outcomes)
    monkeypatch.delenv("PC_ENGINE_SCHEDULER")
    assert remote == totals(run_trials(work(range(12)), driver / "local"))


def test_a_hang_and_a_crash_cost_only_their_own_trials(driver, cluster):
    workers = cluster.client.nthreads()
    trials = [Trial("toy:hang", {}, {}, 2), Trial("toy:crash", {}, {}, 60), *work([20, 21])]
    outcomes = run_trials(trials, driver / "store")
    assert [outcome.status for outcome in outcomes] == ["timeout", "failed", "ok", "ok"]
    assert cluster.client.nthreads() == workers


def test_a_killed_driver_loses_not_even_the_running_trials(driver, cluster):
    process, trials = in_background(driver, range(4))
    process.kill()
    process.wait()
    (driver / "gate").touch()
    until(
        lambda: (
            not any(cluster.client.run(lambda dask_worker: dask_worker.state.tasks != {}).values())
        )
    )
    assert {outcome.status for outcome in run_trials(trials, driver / "store")} == {"ok"}
    assert sorted(line[0] for line in (driver / "log").read_text().splitlines()) == list("0123")


def test_a_worker_with_other_code_is_refused(driver, cluster, capsys):
    cluster.add_worker("stale", "SCALE = 2")
    outcomes = run_trials(work(range(12), log=str(driver / "log")), driver / "store")
    assert {outcome.status for outcome in outcomes} == {"ok"}
    assert "stale" not in (driver / "log").read_text()
    assert "Refused the worker" in capsys.readouterr().out
    assert len(cluster.client.nthreads()) == 2


def test_a_killed_worker_loses_nothing(driver, cluster):
    process, _ = in_background(driver, range(6))
    cluster.kill("two")
    (driver / "gate").touch()
    assert process.wait() == 0
    assert len(list((driver / "store").glob("*.npz"))) == 6
