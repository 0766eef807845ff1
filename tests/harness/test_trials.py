import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
import torch

from benchmarks.harness.trials import Trial, run_trials
from benchmarks.harness.trials.fingerprint import fingerprints
from benchmarks.harness.trials.trial import execute
from benchmarks.harness.workspace import ROOT

METHODS = """
import os, pathlib, time
import numpy as np
from helper import SCALE

def work(seed, log=None, gate=None):
    if log:
        with open(log, "a") as file:
            print(seed, file=file)
    while gate and seed >= 3 and not os.path.exists(gate):
        time.sleep(0.05)
    matrix = np.random.default_rng(seed).normal(size=(300, 300))
    return {"total": SCALE * (matrix @ matrix).sum()}

def hang(log):
    pathlib.Path(log).write_text(str(os.getpid()))
    sum(range(10**18))  # One call into C, which no signal handler can interrupt.

def dtype():
    import torch
    return {"bits": torch.finfo().bits}

def fail():
    raise ArithmeticError("no inverse")

def resume(checkpoints):
    if checkpoints.exists():
        return {"kept": int((checkpoints / "epoch").read_text())}
    checkpoints.mkdir(parents=True)
    (checkpoints / "epoch").write_text("7")
    os._exit(1)

def diverge(log):
    from pc_engine import InputError
    with open(log, "a") as file:
        print("ran", file=file)
    raise InputError("Lower the rate.")

def crash():
    os._exit(1)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text(METHODS)
    (tmp_path / "helper.py").write_text("SCALE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def work(seed, **arguments):
    return Trial("toy:work", {"seed": seed, **arguments}, {}, 60)


def totals(outcomes):
    return [outcome.values["total"].item() for outcome in outcomes]


def test_any_number_of_workers_gives_the_same_figures(folder, monkeypatch):
    found = []
    for workers in "13":
        monkeypatch.setenv("PC_ENGINE_WORKERS", workers)
        found.append(totals(run_trials([work(seed) for seed in range(6)], folder / workers)))
    assert found[0] == found[1]
    assert len(set(found[0])) == 6


def test_a_killed_trial_finds_its_checkpoints_and_a_divergence_is_not_tried_again(folder):
    resumes = Trial("toy:resume", {}, {}, 60, resumable=True)
    trials = [resumes, Trial("toy:diverge", {"log": str(folder / "log")}, {}, 60)]
    assert [outcome.status for outcome in run_trials(trials, folder / "store")] == ["failed"] * 2
    resumed, diverged = run_trials(trials, folder / "store")
    assert resumed.values["kept"] == 7 and not list((folder / "store").glob("*.checkpoints"))
    assert "Lower the rate" in diverged.message and (folder / "log").read_text() == "ran\n"


def test_a_hang_a_failure_and_a_crash_cost_only_their_own_trials(folder):
    hang = Trial("toy:hang", {"log": str(folder / "pid")}, {}, 6)
    trials = [hang, Trial("toy:fail", {}, {}, 60), Trial("toy:crash", {}, {}, 60), work(0)]
    outcomes = run_trials(trials, folder / "store")
    assert [outcome.status for outcome in outcomes] == ["timeout", "failed", "failed", "ok"]
    assert outcomes[1].message == "ArithmeticError: no inverse"
    assert not psutil.pid_exists(int((folder / "pid").read_text()))

    (folder / "pid").unlink()
    assert run_trials([hang], folder / "store")[0].status == "timeout"
    assert not (folder / "pid").exists()


def test_one_methods_default_precision_does_not_reach_the_next(folder):
    torch.set_default_dtype(torch.float64)
    assert execute(Trial("toy:dtype", {}, {}, 60)).values["bits"] == 32


def test_a_killed_run_resumes(folder):
    log, gate, store = (str(folder / name) for name in ("log", "gate", "store"))
    script = (
        "import pathlib; from benchmarks.trials import *; "
        f"trials = [Trial('toy:work', dict(seed=s, log={log!r}, gate={gate!r}), {{}}, 60) "
        f"for s in range(5)]; run_trials(trials, pathlib.Path({store!r}))"
    )
    env = os.environ | {"PYTHONPATH": str(folder)}
    driver = subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=env, process_group=0)
    while len(list(folder.glob("store/[!.]*.npz"))) < 3 and driver.poll() is None:
        time.sleep(0.05)
    os.killpg(driver.pid, signal.SIGKILL)
    driver.wait()

    (folder / "log").write_text("")
    (folder / "gate").touch()
    outcomes = run_trials([work(seed, log=log, gate=gate) for seed in range(5)], folder / "store")
    assert sorted((folder / "log").read_text().split()) == ["3", "4"]
    assert [outcome.status for outcome in outcomes] == ["ok"] * 5


def test_the_fingerprint_follows_arguments_and_imported_code_but_not_comments(folder):
    table = pd.DataFrame(np.eye(2), columns=["a", "b"])
    trials = [
        work(0, x=table),
        work(1, x=table),
        work(0, x=table * 2),
        work(0, x=table[["b", "a"]]),
    ]
    before = fingerprints(trials)
    assert len(set(before)) == 4
    (folder / "helper.py").write_text('"""A docstring."""\nSCALE = 1  # A comment.\n')
    (folder / "unrelated.py").write_text("SCALE = 3\n")
    assert fingerprints(trials) == before
    (folder / "helper.py").write_text("SCALE = 2\n")
    assert not set(fingerprints(trials)) & set(before)


def test_an_edit_to_a_package_voids_only_the_trials_that_use_that_name(folder):
    (package := folder / "package").mkdir()
    (package / "__init__.py").write_text("from .one import SCALE\nfrom .two import OTHER\n")
    (package / "one.py").write_text("SCALE = 1\n")
    (package / "two.py").write_text("OTHER = 1\n")
    (folder / "helper.py").write_text("from package import SCALE\n")
    before = fingerprints([work(0)])
    (package / "two.py").write_text("OTHER = 2\n")
    assert fingerprints([work(0)]) == before
    (package / "one.py").write_text("SCALE = 2\n")
    assert fingerprints([work(0)]) != before
