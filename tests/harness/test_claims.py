import copy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.harness import recording
from benchmarks.harness.claims import claims_of, claims_table, judge
from benchmarks.harness.experiment import experiment_of
from benchmarks.harness.grids import describe, entries
from benchmarks.harness.record import Record
from benchmarks.harness.results import Results
from benchmarks.harness.rows import directions
from benchmarks.harness.running import recorded
from benchmarks.harness.verdicts import (
    Cell,
    Interval,
    Judgement,
    against_published,
    interval,
    proportion,
)
from benchmarks.harness.workspace import Workspace

FULL = Workspace("full")
RECORD = recorded("full", FULL)
BY_ID = {claim.id: (claim, name) for name in FULL.chapters for claim in claims_of(name)}
UNCHECKED = ["shape", "energy", "edges", "fit_seconds", "noise_mse", "noise_sse"]
SAMPLE = pd.Series([1.0, 4, 2, 6, 3, 3])


def test_intervals_agree_with_scipy():
    assert interval(SAMPLE)[1:] == pytest.approx(stats.ttest_1samp(SAMPLE, 0).confidence_interval())
    theirs = pd.Series([0.0, 9, 1, 2, 2])
    welch = stats.ttest_ind(SAMPLE, theirs, equal_var=False).confidence_interval()
    assert against_published(SAMPLE, theirs.mean(), theirs.std(), 5)[1:] == pytest.approx(welch)


@pytest.mark.parametrize(
    ("intervals", "at_full_size", "reduced"),
    [
        ([(-9, 1), (0, 0)], "reproduced", "reproduced"),
        ([(0, 1), (0, 2)], "inconclusive", "inconclusive"),
        ([(0, 1), (np.nan, np.nan)], "inconclusive", "inconclusive"),
        ([(0, 1), (0, 2), (1.1, 2)], "not reproduced", "inconclusive"),
        ([], "inconclusive", "inconclusive"),
    ],
)
def test_cells_combine(intervals, at_full_size, reduced):
    found = Judgement([Cell("", "", Interval(0, *ends), 1) for ends in intervals], "")
    assert [found.verdict(False), found.verdict(True)] == [at_full_size, reduced]


@pytest.mark.parametrize("sample", [[0.0], [0.0, 0.0, np.nan]])
def test_one_seed_or_a_lost_trial_earns_no_pass(sample):
    for value in (interval(pd.Series(sample)), against_published(pd.Series(sample), 5, 1, 5)):
        assert Cell("", "", value, 100).outcome == "open"


@pytest.mark.parametrize(("score", "outcome"), [(9.4, "open"), (9.6, "fails")])
def test_one_seed_refutes_from_beyond_four_deviations(score, outcome):
    assert Cell("", "", against_published(pd.Series([score]), 5, 1, 3), 0.5).outcome == outcome


def test_a_claim_may_have_a_size_of_its_own():
    failing = [Cell("", "", Interval(3, 2, 4), 1)]
    assert Judgement(failing, "", reduced=False).verdict(True) == "not reproduced"
    assert Judgement(failing, "", reduced=True).verdict(False) == "inconclusive"


def test_a_share_has_wilsons_interval_unless_a_trial_is_lost():
    assert proportion(pd.Series([False] * 20)) == pytest.approx((0, 0, 0.1611), abs=1e-4)
    assert np.isnan(proportion(pd.Series([False, np.nan]))).all()


def test_no_data_is_not_run():
    assert (
        judge(BY_ID["pc-ipc"][0], Results(pd.DataFrame(), missing="Put it there."))[0] == "not run"
    )


@pytest.mark.parametrize("profile", ["quick", "full"])
def test_the_record_is_of_todays_settings(profile):
    workspace = Workspace(profile)
    for name in workspace.chapters:
        assert Record.load(workspace.reference / name).settings == workspace.settings(name)
    assert recording.outdated(workspace) == []


@pytest.mark.parametrize("chapter", dict.fromkeys(chapter for _, chapter in BY_ID.values()))
def test_a_claim_waits_for_the_seeds_that_have_not_run(chapter):
    """Otherwise a run that is cut short could choose its verdict."""
    results = copy.deepcopy(RECORD[chapter])
    trials, row = results.trials, experiment_of(chapter).row
    seeds = trials.groupby(["part", "method"]).seed
    second_seeds = seeds.min() + 1
    # A sample of settings may have one seed. Then one of its settings waits.
    first_of_one_seed = seeds.transform("nunique").eq(1) & seeds.cumcount().eq(0)
    waiting = trials.seed.isin(second_seeds) | first_of_one_seed
    trials.loc[waiting, [*directions(row), *trials.columns.intersection(UNCHECKED)]] = np.nan
    trials.loc[waiting, "status"] = "pending"
    for name, table in results.tables.items():
        if "seed" in table and name != "intervention":
            results.tables[name] = table[~table.seed.isin(second_seeds)]
    verdicts = claims_table({chapter: results}).set_index("id").verdict
    assert set(verdicts.drop("pc-intervention", errors="ignore")) == {"inconclusive"}


@pytest.mark.parametrize(
    ("experiment", "measure"),
    [
        ("classification", "validation_error"),
        ("architecture", "validation_error"),
        ("coloured", "mse_unseen"),
    ],
)
def test_each_image_model_has_the_options_that_won_on_validation_images(experiment, measure):
    planned = list(entries(FULL.settings(experiment)["parts"]))
    used = [options for labels, _, options in planned if labels["part"] == "main"]
    tried = RECORD[experiment].select(part="tuning")
    for _, own in tried.groupby("method"):
        best = own.loc[own[measure].idxmin(), ["part", "method", "options"]].to_dict()
        assert next(o for labels, _, o in planned if best.items() <= labels.items()) in used


def test_each_method_has_the_options_that_won_its_tuning():
    tried = RECORD["discovery"].select(part="tuning")
    for name, method in FULL.settings("discovery")["methods"].items():
        shd = tried[tried.method == name].groupby("options").shd.mean()
        assert shd[describe(method["options"])] == shd.min()
        assert FULL.settings("sachs")["methods"][name] == method
