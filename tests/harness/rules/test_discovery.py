"""These results have the means and deviations of the paper's Table 2, and the seeds of `full`."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.chapters.discovery import claims
from benchmarks.chapters.discovery.experiment import readings
from benchmarks.harness.results import Results
from benchmarks.harness.workspace import Workspace
from benchmarks.metrics.pooling import pooled, summarised

FULL = Workspace("full").settings("discovery")


def simulate(rng, shd=0, f1=0):
    """The PC graph is worse than in the paper by `shd` and `f1`."""
    seeds = {n: own.get("seeds", FULL["data"]["fresh_seeds"]) for n, own in FULL["rerun"].items()}
    paper = claims.TABLE_2
    runs = paper.loc[paper.index.repeat(paper.method.map(seeds))].reset_index(drop=True)
    ours = runs.method == "PC graph"
    return Results(
        runs.assign(
            part="rerun",
            seed=runs.groupby(["method", "setting"]).cumcount(),
            shd=rng.normal(runs.shd_mean + shd * ours, runs.shd_sd),
            f1=rng.normal(runs.f1_mean - f1 * ours, runs.f1_sd),
        ),
        FULL,
    )


@pytest.mark.parametrize(
    ("rule", "worse", "verdict"),
    [
        (claims.table_2, {}, "reproduced"),
        (claims.table_2, {"shd": 2 * claims.SHD_MARGIN}, "not reproduced"),
        (claims.table_2, {"f1": 2 * claims.F1_MARGIN}, "not reproduced"),
        (claims.baselines, {}, "reproduced"),
        (claims.baselines, {"shd": 2 * claims.LEAST_LEAD}, "not reproduced"),  # A tie with NOTEARS.
    ],
)
def test_table_2(concludes, rule, worse, verdict):
    concludes(rule, partial(simulate, **worse), verdict)


@pytest.mark.parametrize(("left", "verdict"), [(0.45, "reproduced"), (1.1, "not reproduced")])
def test_weights(concludes, left, verdict):
    def curves(rng):
        labels = pd.DataFrame(
            {"part": "raw", "method": "PC graph", "setting": setting, "seed": seed}
            for setting in claims.TABLE_2.setting.unique()
            for seed in range(FULL["data"]["seeds"])
        )
        errors = [[9, 1, last] for last in rng.normal(left, 0.25, len(labels))]
        table = labels.loc[labels.index.repeat(3)]
        table = table.assign(energy=[100, 1.5, 1] * len(labels), weight_mae=np.ravel(errors))
        return Results(labels, FULL, tables={"curves": table})

    concludes(claims.weights, curves, verdict)


def test_the_rules_state_their_margins():
    assert f"at most {claims.SHD_MARGIN} more" in claims.table_2.__doc__
    assert f"at least {claims.LEAST_LEAD} fewer" in claims.baselines.__doc__


def test_one_setting_pools_to_welchs_interval():
    ours, theirs = pd.Series([1.0, 4, 2, 6, 3, 3]), pd.Series([0.0, 9, 1, 2, 2])
    found = pooled(*(summarised(sample, 0 * sample) for sample in (ours, theirs)))
    welch = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    assert found[1:] == pytest.approx(welch)


def test_a_pooled_interval_covers_the_mean_of_unlike_settings():
    rng, settings = np.random.default_rng(0), pd.Series(np.repeat([0, 1, 2], [4, 9, 5]))
    draws = (pd.Series(rng.normal(10 * settings, 1 + 2 * settings)) for _ in range(300))
    found = [pooled(summarised(scores, settings)) for scores in draws]
    assert np.mean([low < 10 < high for _, low, high in found]) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("scores", [[1, 2, 3, np.nan], [1, 2, 3]])
def test_a_lost_trial_or_a_single_seed_leaves_no_pooled_interval(scores):
    assert np.isnan(pooled(summarised(pd.Series(scores), pd.Series([0, 0, 1, 1]))).high)


def test_the_last_reading_is_the_method_that_is_judged():
    *_, (_, last) = readings(FULL["methods"]["PC graph"], FULL["readings"])
    defaults = {"signed": False, "start": 0, "l1": 5e-6, "acyclicity": 200}
    assert last["options"] == defaults | FULL["rerun"]["PC graph"]["options"]
    assert Workspace("full").settings("end_to_end")["readings"] == FULL["readings"]
