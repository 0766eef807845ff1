"""The metric check, with the committed record and its measured tolerances."""

import dataclasses

import pytest

from benchmarks.harness import check, recording
from benchmarks.harness.fetching import MISSING
from benchmarks.harness.files import read_json
from benchmarks.harness.record import Record
from benchmarks.harness.running import Run, complete
from benchmarks.harness.trials import Queue
from benchmarks.harness.workspace import Workspace
from pc_engine import CausalModel
from pc_engine.discovery import gradient

QUICK = Workspace("quick")


@pytest.mark.parametrize(
    ("fresh", "statuses"),
    [
        ({"a / shd": 10.1, "a / f1": 0.79}, ["same", "same"]),
        ({"a / shd": 11, "a / f1": 0.9}, ["worse", "better"]),
        ({"a / shd": 5, "a / f1": 0.7}, ["better", "worse"]),
        ({"a / shd": float("inf"), "aid": 0}, ["worse", "missing", "new"]),
    ],
)
def test_each_figure_has_a_direction_and_a_tolerance(fresh, statuses):
    table = check.compare({"a / shd": 10, "a / f1": 0.8}, fresh, "discovery", QUICK)
    assert table.status.tolist() == statuses


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_the_spread_was_measured_for_the_recorded_figures(chapter):
    spread = read_json(QUICK.reference / chapter / check.SPREAD)
    assert len(spread["kernels"]) > 2
    assert spread["deviations"].keys() <= check.recorded(chapter, QUICK).keys()


def rerun(chapter, workspace, monkeypatch, **labels):
    """Run the trials with these labels again, and take the others from the record."""
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "1")
    record = Record.load(workspace.reference / chapter)
    record.ended = [entry for entry in record.ended if not labels.items() <= entry.labels.items()]
    run = Run(chapter, workspace, record, lambda _, job: labels.items() <= job.trial.labels.items())
    complete([run], Queue(workspace.trials))
    return run


def wider_intervals(monkeypatch):
    """By a quarter. They cover at least as often as before."""
    effect = CausalModel.effect

    def wider(*arguments, **options):
        found = effect(*arguments, **options)
        more = (found.high - found.low) / 8
        return dataclasses.replace(found, low=found.low - more, high=found.high + more)

    monkeypatch.setattr(CausalModel, "effect", wider)


def shrunken_counterfactuals(monkeypatch):
    """Each falls 3% short of the change that it should make."""
    counterfactual = CausalModel.counterfactual

    def shrunken(self, table, do):
        return (0.97 * counterfactual(self, table, do) + 0.03 * table).assign(**do)

    monkeypatch.setattr(CausalModel, "counterfactual", shrunken)


def weaker_prior(monkeypatch):
    """A tenth of its gradient is left."""
    local = gradient.local_gradient
    monkeypatch.setattr(gradient, "local_gradient", lambda *a: local(*a[:-1], a[-1] / 10))


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize(
    ("chapter", "labels", "plant", "figure"),
    [
        ("effects", {"part": "coverage"}, wider_intervals, "coverage / pc-engine / width"),
        (
            "queries",
            {"part": "linear", "method": "pc-engine default"},
            shrunken_counterfactuals,
            "linear / pc-engine default / cf_mse",
        ),
        ("sachs", {"method": "PC graph"}, weaker_prior, "PC graph"),
    ],
)
def test_a_planted_fault_fails_the_check(
    scratch, monkeypatch, capsys, needs_data, chapter, labels, plant, figure
):
    needs_data(chapter)
    plant(monkeypatch)
    rerun(chapter, scratch, monkeypatch, **labels)
    assert not check.check([chapter], scratch)
    assert any(figure in line and "worse" in line for line in capsys.readouterr().out.splitlines())


@pytest.mark.usefixtures("in_this_process")
def test_the_check_passes_a_sound_rerun_but_no_lost_trial_and_no_mere_copy(scratch, monkeypatch):
    run = rerun("discovery", scratch, monkeypatch, method="Sort by variance")
    assert check.check(["discovery"], scratch)
    lost = run.record.entries.pop(key := next(iter(run.record.entries)))
    run.save()
    assert not check.check(["discovery"], scratch)

    run.record.entries[key] = lost
    run.record.reused = set(run.record.entries)
    run.save()
    assert not check.check(["discovery"], scratch)


@pytest.mark.parametrize(("variable", "passes"), [("", True), ("1", False)])
def test_results_without_their_data_are_skipped_but_not_in_ci_and_are_never_accepted(
    scratch, monkeypatch, capsys, variable, passes
):
    monkeypatch.setenv("CI", variable)
    (scratch.data / "sachs").mkdir(parents=True)
    (scratch.data / "sachs" / MISSING).write_text("Put it there.")
    complete([Run("sachs", scratch, prepared=True)], Queue(scratch.trials))
    assert check.check(["sachs"], scratch) == passes
    assert ("Skipped, for lack of data: sachs." in capsys.readouterr().out) == passes
    with pytest.raises(ValueError, match="nothing was accepted"):
        recording.accept(["sachs"], scratch)


def test_a_headline_has_the_status_of_the_mean_that_it_repeats():
    names = "standardised_shd", "standardised / PC graph / shd"
    table = check.compare(dict.fromkeys(names, 9), dict.fromkeys(names, 5), "discovery", QUICK)
    assert table.status.tolist() == ["better", "better"]
