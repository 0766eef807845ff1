"""These results have the means and deviations of the paper's Table 4, and the seeds of `full`."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.discovery.claims import F1_MARGIN
from benchmarks.chapters.end_to_end import claims
from benchmarks.harness.results import Results
from benchmarks.harness.workspace import Workspace

SEEDS = Workspace("full").settings("end_to_end")["data"]["seeds"]


def simulate(rng, f1=0, spoilt=0, measure="cf_mse"):
    """Every wrong graph spoils the answers, and so does a further share of all the runs."""
    paper = claims.TABLE_4
    runs = paper.loc[paper.index.repeat(SEEDS)].reset_index(drop=True)
    labels = pd.DataFrame({"setting": runs.graph, "seed": runs.groupby("graph").cumcount()})
    draws = rng.random(len(runs))
    found = {"shd": draws < runs.shd_mean, "f1": rng.normal(runs.f1_mean - f1, runs.f1_sd)}
    true = labels.assign(part="queries", method="True graph", do_mmd=0.5, cf_mse=1.0)
    worse = {measure: true[measure] + 25 * (draws < runs.shd_mean + spoilt)}
    parts = [labels.assign(part="structure", method="PC graph", **found), true]
    return Results(pd.concat([*parts, true.assign(method="Found graph", **worse)]))


@pytest.mark.parametrize(
    ("worse", "verdict"),
    [
        ({}, "reproduced"),
        ({"f1": 2 * F1_MARGIN}, "not reproduced"),
        ({"spoilt": 2 * claims.SHARE_MARGIN}, "not reproduced"),
        ({"spoilt": 2 * claims.SHARE_MARGIN, "measure": "do_mmd"}, "not reproduced"),
    ],
)
def test_end_to_end(concludes, worse, verdict):
    concludes(claims.end_to_end, partial(simulate, **worse), verdict)


def test_a_lost_fit_is_not_counted_as_a_good_answer():
    results = simulate(np.random.default_rng(0))
    results.trials.iloc[-1, results.trials.columns.get_loc("cf_mse")] = np.nan
    assert claims.end_to_end(results).verdict(reduced=False) == "inconclusive"


def test_the_rule_states_the_papers_share_of_wrong_graphs():
    assert pytest.approx(9 / 35) == claims.REPORTED_WRONG
    assert f"{claims.REPORTED_WRONG:.0%}" in claims.end_to_end.__doc__
