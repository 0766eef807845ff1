"""The metric check."""

import pandas as pd
import pytest

from benchmarks.harness import record as records
from benchmarks.harness import running
from benchmarks.harness.check import compare
from benchmarks.harness.results import Results
from benchmarks.harness.trials.trial import execute
from benchmarks.harness.workspace import Workspace
from pc_engine.pcgraph.prior import Prior
from pc_engine.pcgraph.relaxation import Relaxation
from pc_engine.scm.energies import Continuous


@pytest.mark.parametrize(
    ("fresh", "statuses"),
    [
        ({"shd": 11, "f1": 0.78}, ["same", "same"]),
        ({"shd": 13, "f1": 0.9}, ["worse", "better"]),
        ({"shd": 5, "f1": 0.7}, ["better", "worse"]),
        ({"shd": float("inf"), "aid": 0}, ["worse", "missing", "new"]),
    ],
)
def test_each_figure_has_a_direction_and_a_tolerance(fresh, statuses):
    assert compare({"shd": 10, "f1": 0.8}, fresh).status.tolist() == statuses


@pytest.fixture
def workspace(tmp_path, monkeypatch, tiny_parameters):
    """Runs trials in this process and stores none, so that a patched engine shows."""
    (tmp_path / "params.yaml").write_text(tiny_parameters)
    monkeypatch.setattr(running, "provenance", lambda root: {})
    return Workspace("quick", root=tmp_path, runner=lambda trials: list(map(execute, trials)))


def record(name, workspace):
    running.generate(name, workspace)
    running.run(name, workspace)
    records.accept(workspace, [name])
    assert records.check(workspace)


def forget_the_noise(self, x, before, after, rng):
    return after[:, 0]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("queries", (Continuous, "carried", forget_the_noise)),
        ("queries", (Relaxation, "learn", lambda self: None)),
        ("discovery", (Prior, "gradient", lambda self, adjacency: 0 * adjacency)),
    ],
)
def test_the_check_fails_when_the_engine_is_broken(workspace, monkeypatch, capsys, name, fault):
    record(name, workspace)
    monkeypatch.setattr(*fault)
    running.run(name, workspace)
    assert not records.check(workspace)
    assert "worse" in capsys.readouterr().out
    records.accept(workspace, [name])
    assert records.check(workspace)


def test_a_lost_trial_or_absent_results_fail_and_are_not_accepted(workspace):
    record("discovery", workspace)
    results = Results.load(folder := workspace.output / "discovery")
    results.trials = results.trials.iloc[1:]
    results.save(folder)
    assert not records.check(workspace)

    Results.without_data("Put it there.").save(folder)
    assert not records.check(workspace)
    kept = pd.read_csv(workspace.reference / "discovery" / "trials.csv")
    with pytest.raises(ValueError, match="nothing was accepted"):
        records.accept(workspace, ["discovery"])
    assert Results.load(workspace.reference / "discovery").trials.equals(kept)
