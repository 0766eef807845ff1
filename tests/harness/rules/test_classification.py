"""How a run of the fully connected classifier is read, and what its recipes change."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.classification import claims, figures
from benchmarks.chapters.classification.recipes import BEST, FINALISTS, OPEN_SETTINGS, QUICK
from benchmarks.harness.grids import describe
from benchmarks.harness.results import Results
from benchmarks.recipes.arms import arm

LABELS = {"part": "best reading", "method": "PC graph", "setting": "mnist", "seed": 0}
LABELS |= {"options": "as listed", "training": "conditional"}
SCORES = {"error_conditional": 6.0, "error_interventional": 4.0, "status": "ok", "message": ""}
UNENDED = {"error_conditional": np.nan, "error_interventional": np.nan}


def one_run(looks, ending):
    """Return a run that was to be looked at 3 times, with these validation errors."""
    arms = [arm("best reading", "PC graph", replace(BEST, epochs=3), [0])]
    trials = pd.DataFrame([LABELS | SCORES | {"incremental": False, "steps": 3} | ending])
    curves = pd.DataFrame(LABELS | {"query": "conditional", "validation_error": np.array(looks)})
    curves = curves.astype({"validation_error": float}).assign(epoch=curves.index + 1)
    settings = replace(QUICK, arms=arms, seeds=None, epochs=None).stored()
    results = Results(trials.assign(validation_error=np.nan), settings, tables={"curves": curves})
    return claims.judged(results, "best reading")


@pytest.mark.parametrize(
    ("looks", "ending", "errors", "diverged", "relapsed"),
    [
        ([9, 3, 3.8], {}, [6, 4], False, 0),
        ([9, 3, 3.9], {}, [6, 4], False, 1),
        ([30, 20, 21.9], {}, [6, 4], False, 0),
        ([30, 20, 22.1], {}, [6, 4], False, 1),
        ([9, 3, 3], {"error_interventional": 90.2}, [6, 90.2], True, 0),
        ([90.2, 90.2, 90.2], {"error_conditional": 90.2}, [90.2, 4], True, 1),
        ([9, 3], {}, [90, 90], True, 1),
        ([], UNENDED | {"status": "failed", "message": "It diverged."}, [90, 90], True, 1),
        ([], UNENDED | {"status": "failed", "message": "No memory."}, [np.nan] * 2, False, np.nan),
        ([], UNENDED | {"status": "pending"}, [np.nan] * 2, False, np.nan),
    ],
)
def test_a_run_is_scored_at_its_end_where_a_diverged_one_guesses_and_a_lost_one_is_unknown(
    looks, ending, errors, diverged, relapsed
):
    runs = one_run(looks, ending)
    assert runs[[*claims.QUERIES]].iloc[0].tolist() == pytest.approx(errors, nan_ok=True)
    assert runs.diverged.item() == diverged
    assert claims.relapsed(runs).item() == pytest.approx(relapsed, nan_ok=True)


def test_the_rule_on_converging_states_its_own_margin():
    assert f"{claims.RELAPSE_POINTS:.2f} points" in claims.converges.__doc__


@pytest.mark.parametrize("claim", claims.CLAIMS, ids=lambda claim: claim.id)
def test_only_our_best_reading_changes_the_paper(recorded, claim):
    changed = [
        [row.name for row in own.recipe(recorded("classification")) if row.source == "changed"]
        for own in claim.readings.values()
    ]
    assert changed == [[], ["start of the free neurons"]]


def test_validation_errors_chose_the_finalists_and_our_best_reading(recorded):
    read, final = (figures.explored(recorded("classification"), p) for p in ("readings", "choices"))
    assert {name: set(read[name]) for name in ("training", "l2", "rate")} == {
        name: set(OPEN_SETTINGS[name]) for name in ("training", "l2", "rate")
    }
    assert read.nsmallest(3, "interventional")[[*FINALISTS[0]]].to_dict("records") == FINALISTS
    assert read.error.isna().all() and final.error.isna().all()
    chosen = describe({name: getattr(BEST, name) for name in FINALISTS[0]})
    assert final.groupby("options").interventional.mean().idxmin() == chosen
