"""How a classifier's run is read, before any rule sees it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.architecture import claims as architecture
from benchmarks.chapters.architecture.runs import described
from benchmarks.chapters.architecture.scoring import at_last_epoch
from benchmarks.chapters.classification.recipes import COMPLETE
from benchmarks.harness.claims import findings, judge
from benchmarks.harness.results import Results, select
from benchmarks.recipes.arms import ClassifierSettings, arm

CLAIMS = {claim.id: claim for claim in architecture.CLAIMS}
LABELS = {"part": "main", "method": "M", "setting": "mnist", "seed": 0, "options": "as listed"}


def one_run(looks, watches=False, apart=1, **ending):
    """Return a run that was to be looked at 3 times, with these validation errors."""
    settings = ClassifierSettings(
        limit=1,
        datasets=["mnist"],
        arms=[arm("main", "M", replace(COMPLETE, epochs=3, looks=3, best_look=watches), [0])],
    )
    trials = pd.DataFrame([LABELS | {"error": 4.0, "status": "ok", "message": ""} | ending])
    curves = pd.DataFrame(LABELS | {"validation_error": np.array(looks, float)})
    curves["epoch"] = apart * (curves.index + 1)
    return at_last_epoch(settings, trials, curves, "error").iloc[0]


def unended(status, message=""):
    return {"error": np.nan, "status": status, "message": message}


@pytest.mark.parametrize(
    ("looks", "watches", "ending", "error", "diverged"),
    [
        ([9, 3, 5], False, {}, 4, False),
        ([9, 3, 90], False, {}, 4, False),  # It collapsed, and has a test error all the same.
        ([9, 3, 30], True, {}, 30, False),  # Its test error is that of its best look.
        ([9, 3], True, {}, 90, True),
        ([9, 3, 90.2], True, {}, 90, True),
        ([], False, unended("failed", "Relaxation diverged."), 90, True),
        ([], False, unended("failed", "Out of memory."), np.nan, False),
        ([], True, unended("pending"), np.nan, False),
    ],
)
def test_a_run_is_scored_at_its_end_where_a_diverged_one_guesses_and_a_lost_one_is_unknown(
    looks, watches, ending, error, diverged
):
    run = one_run(looks, watches, **ending)
    assert run.last_error == pytest.approx(error, nan_ok=True) and run.diverged == diverged


@pytest.mark.parametrize("apart", [1.25, 1.5, 1.75])
def test_a_run_with_fewer_updates_than_looks_has_not_diverged(apart):
    assert not one_run([9, 3], watches=True, apart=apart).diverged


def test_a_shape_is_not_seen_in_a_run_that_may_have_diverged(recorded):
    """A run that watches for its best look is `ok` even if it diverged. Only its curve tells."""
    results = recorded("architecture")
    curves = results.tables["curves"]
    kept = curves[~(curves.part.eq("sweep") & curves.method.str.startswith("Negative"))]
    results = replace(results, tables=results.tables | {"curves": kept})
    shapes, _ = judge(CLAIMS["pc-sparsity-sweep"], "architecture", results).parts
    assert shapes.suggested != "holds"


def test_a_graph_that_was_still_losing_edges_is_judged_by_its_longer_run(recorded):
    runs = CLAIMS["pc-sparsity-sweep"].runs(recorded("architecture"))
    assert len(runs) == 10 + 20
    assert list(select(runs, l1=0.005).method) == ["Negative samples, for longer"] * 4


@pytest.mark.parametrize("error", [3.2, 10])
def test_short_runs_neither_confirm_nor_refute_a_figure(recorded, error):
    results = recorded("architecture")
    trials = results.trials.assign(error_before_pruning=error + results.trials.seed / 1000)
    found = judge(CLAIMS["pc-acyclic-prior"], "architecture", replace(results, trials=trials))
    assert found.verdict == "inconclusive"
    assert found.parts[0].suggested == ("holds" if error < 4 else "fails")


def test_a_lead_that_is_won_back_does_not_count(recorded):
    results = recorded("architecture")
    trials = results.select(part="main", method="Acyclic prior, small steps")[:2]
    routes = trials.loc[trials.index.repeat(4), list(LABELS)].reset_index(drop=True)
    routes = routes.assign(epoch=[1, 2, 3, 4] * 2, from_image=1, from_other=0)
    routes["direct"] = [1, 1, 0.9, 1, 0.9, 1, 1, 1]
    found = described(replace(results, tables=results.tables | {"routes": routes}), trials)
    assert list(found.direct_leads_for) == [2 / 4, 0]


@pytest.mark.parametrize(("waiting", "shown"), [("Acyclic prior", True), ("pc-engine", False)])
def test_our_recipes_finding_waits_for_its_own_runs_alone(recorded, waiting, shown):
    trials = recorded("architecture").trials.copy()
    trials.loc[trials.method == waiting, "status"] = "pending"
    assert any(findings({"architecture": Results(trials)}).values()) == shown
