"""How a run of the fully connected classifier is read, and what its recipes change."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.classification import claims, figures
from benchmarks.chapters.classification.recipes import (
    APP_E,
    COMPLETE,
    FINALISTS,
    FULL,
    GRIDS,
    OPEN_SETTINGS,
    QUICK,
    RECIPES,
)
from benchmarks.harness.results import Results
from benchmarks.recipes.arms import arm

LABELS = {"part": "best reading", "method": "PC graph", "setting": "mnist", "seed": 0}
LABELS |= {"options": "as listed", "training": "conditional"}
SCORES = {"error_conditional": 6.0, "error_interventional": 4.0, "status": "ok", "message": ""}
UNENDED = {"error_conditional": np.nan, "error_interventional": np.nan}


def one_run(looks, ending):
    """Return a run that was to be looked at 3 times, with these validation errors."""
    arms = [arm("best reading", "PC graph", replace(COMPLETE, epochs=3), [0])]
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
        ([9, 3, 3], {"error_interventional": 90.2}, [6, 90.2], False, 0),
        ([88, 88, 88], {"error_conditional": 88.6}, [88.6, 4], True, 1),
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
    assert changed == [[], ["start of the free neurons", "biases"]]


@pytest.mark.parametrize("reading", RECIPES)
def test_the_grid_moves_only_what_the_paper_does_and_keeps_the_energy(reading):
    recipe = RECIPES[reading].options()
    for trial in FULL.planned(part=GRIDS[reading]):
        assert {name for name in recipe if trial.options[name] != recipe[name]} <= {*APP_E}
        assert trial.options["rate"] / recipe["rate"] in (1, 2)


def test_a_query_that_guesses_supports_no_lead():
    labels = {"part": "best reading", "setting": "mnist", "seed": [0, 1], "diverged": False}
    for error, outcome in (30, "holds"), (90, "open"):
        runs = pd.DataFrame(labels | {"interventional": 5, "conditional": [error, error + 0.1]})
        assert {cell.outcome for cell in claims.query_accuracy(Results(runs)).cells} == {outcome}


def test_the_first_finalists_are_the_samples_best_and_it_saw_no_test_image(recorded):
    read = figures.explored(recorded("classification"), "readings")
    assert {name: set(read[name]) for name in OPEN_SETTINGS} == {
        name: set(values) for name, values in OPEN_SETTINGS.items()
    }
    assert read.nsmallest(3, "interventional")[[*FINALISTS[0]]].to_dict("records") == FINALISTS[:3]
    assert read.error.isna().all()


@pytest.mark.parametrize("reading", RECIPES)
def test_each_recipe_is_the_finalist_that_its_rule_picks(recorded, reading):
    runs = figures.explored(recorded("classification"), "choices")
    runs = runs[runs.options.str.contains("noise") == (reading == "as stated")]
    most = 1.1 * claims.PUBLISHED.test_error_percent_mean.unstack().loc[runs.setting]
    met = runs[[*claims.QUERIES]].le(most.set_axis(runs.index)).sum(axis=1).groupby(runs.options)
    leads = (runs.conditional - runs.interventional).groupby(runs.options)
    parts = met.sum() + leads.min().gt(0) + leads.mean().ge(claims.REPORTED_LEADS.mean() / 2)
    groups = runs.groupby("options")
    ranks = pd.DataFrame(
        {"a": groups.converged.all(), "b": parts, "c": -groups.interventional.mean()}
    )
    winner = ranks.sort_values(["a", "b", "c"]).index[-1]
    assert FULL.planned(part="choices", label=winner)[0].options == RECIPES[reading].options()
    assert runs.error.isna().all()
