"""Gains on the real tables, against SciPy, arithmetic and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.chapters.injection_real.scores import gain, reported_gain


def table(measure, **by_arm):
    """Each arm has its scores by N."""
    rows = [
        {"method": arm, "rows": rows, "seed": seed, measure: score}
        for arm, own in by_arm.items()
        for rows, scores in own.items()
        for seed, score in enumerate(scores)
    ]
    columns = ["method", "rows", "seed", "auc", "mse"]
    return pd.DataFrame(rows).reindex(columns=columns).assign(setting="a table")


def test_a_gain_in_auc_has_the_paired_interval_on_the_runs_that_both_arms_have():
    new, old = [0.8, 0.7, 0.75, 0.9], [0.7, 0.72, 0.6, 0.8]
    found = gain(table("auc", New={100: new}, CASTLE={100: [*old, 0.1]}), "New")
    assert found[1:] == pytest.approx(stats.ttest_rel(new, old).confidence_interval())


def test_a_gain_in_mse_is_one_less_a_ratio_of_means_with_the_delta_methods_interval():
    # The ratio is 2 / 4, so new − old / 2 is 0, −1 and 1.
    half = stats.t.ppf(0.975, 2) / np.sqrt(3) / 4
    found = gain(table("mse", New={100: [1, 1, 4]}, CASTLE={100: [2, 4, 6]}), "New")
    assert found == pytest.approx((0.5, 0.5 - half, 0.5 + half))


def test_each_number_of_rows_counts_alike_whatever_its_runs_and_its_scale():
    new, old = {100: [10, 10, 40], 500: [2, 2]}, {100: [20, 40, 60], 500: [1, 3]}
    assert gain(table("mse", New=new, CASTLE=old), "New").mean == pytest.approx((0.5 + 0) / 2)


@pytest.mark.parametrize("measure", ["auc", "mse"])
@pytest.mark.parametrize("arm", ["New", "CASTLE"])
def test_a_lost_run_of_either_arm_leaves_no_interval(measure, arm):
    scores = {name: {100: [0.5, 0.6, np.nan if name == arm else 0.7]} for name in ("New", "CASTLE")}
    assert np.isnan(gain(table(measure, **scores), "New")).all()


def test_the_interval_covers_a_gain_in_skewed_errors():
    """The means and deviations are Boston's in Table 1, in the runs that `full` plans."""
    paper = {"New": [(86.17, 13.75), (20.45, 5.12)], "CASTLE": [(112.04, 91.06), (21.95, 6.84)]}
    runs = table("mse", **{arm: {100: [0] * 25, 500: [0] * 40} for arm in paper})
    mean, sd = np.repeat([*paper["New"], *paper["CASTLE"]], [25, 40] * 2, axis=0).T
    draws = np.random.default_rng(0).gamma((mean / sd) ** 2, sd**2 / mean, (200, len(runs)))
    _, low, high = np.transpose([gain(runs.assign(mse=mse), "New") for mse in draws])
    truth = 1 - (86.17 / 112.04 + 20.45 / 21.95) / 2
    assert 0.92 <= np.mean((low < truth) & (truth < high)) <= 0.985


def test_the_sizes_that_we_lack_are_taken_out_of_the_papers_gain():
    assert reported_gain("adult", "Injected", pd.Series([100, 20000])) == pytest.approx(0.06)
    assert reported_gain("heloc", "Injected", pd.Series([1000, 8000])) == pytest.approx(-0.005)
