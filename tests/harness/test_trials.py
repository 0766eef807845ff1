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

from benchmarks.harness.trials import Queue, Trial, fingerprint, identities, run_trials
from benchmarks.harness.trials.fingerprint import fingerprints
from benchmarks.harness.trials.trial import execute
from benchmarks.harness.workspace import ROOT

METHODS = """
import os, pathlib, time
import numpy as np

def work(seed, log=None, gate=None):
    if log:
        with open(log, "a") as file:
            print(seed, file=file)
    while gate and seed >= 3 and not os.path.exists(gate):
        time.sleep(0.05)
    matrix = np.random.default_rng(seed).normal(size=(300, 300))
    return {"total": (matrix @ matrix).sum()}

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
        "import pathlib; from benchmarks.harness.trials import *; "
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


def test_the_fingerprint_follows_the_arguments_and_the_code():
    table = pd.DataFrame(np.eye(2), columns=["a", "b"])
    tables = table, table * 2, table[["b", "a"]]
    trials = [work(1, x=table), *(work(0, x=each) for each in tables)]
    assert len({*fingerprints(trials, "before"), *fingerprints(trials, "after")}) == 8


def test_an_edit_voids_the_stored_trials_unless_it_is_to_a_chapters_recipes(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint.resources, "files", lambda package: tmp_path / package)
    hashes = []
    for file in ("pc_engine/a.py", "benchmarks/methods/a.py", "benchmarks/chapters/a/recipes.py"):
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text("SCALE = 2")
        hashes.append(fingerprint.code())
    assert hashes[0] != hashes[1] == hashes[2]


def test_the_identity_ignores_rounding_but_not_data():
    data = np.random.default_rng(0).normal(size=(50, 3))
    (before,) = identities([work(0, x=data)])
    assert identities([work(0, x=data * (1 + 1e-12))]) == [before]
    others = [work(1, x=data), work(0, x=data * 1.01), work(0, x=data[::-1]), work(0, x=data[1:])]
    assert len({before, *identities(others)}) == 5


def test_the_time_limit_of_a_run_stops_a_trial_and_stores_nothing_of_it(folder):
    queue, ended = Queue(folder / "store"), []
    queue.add([(Trial("toy:hang", {"log": str(folder / "pid")}, {}, 600), 1, ended.append)])
    queue.run(seconds=1)
    assert not ended and not list(folder.glob("store/*.npz"))


@pytest.mark.parametrize("address", ["", " "])
def test_an_empty_scheduler_address_is_refused(folder, monkeypatch, address):
    monkeypatch.setenv("PC_ENGINE_SCHEDULER", address)
    with pytest.raises(ValueError, match="PC_ENGINE_SCHEDULER is empty"):
        run_trials([work(0)], folder / "store")
