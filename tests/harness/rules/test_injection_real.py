"""Each rule, on runs simulated from Table 1 and Fig. 7, in the numbers that `full` has."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters import FAIR, PUBLISHED
from benchmarks.chapters.injection_real.claims import CLAIMS, TABLE_1
from benchmarks.chapters.injection_real.trial import HALF, INJECTED, ZERO
from benchmarks.harness.results import Results
from benchmarks.harness.verdicts import NOT_REPRODUCED, REPRODUCED
from benchmarks.harness.workspace import Workspace

RULES = {claim.id: claim for claim in CLAIMS}
# Fig. 7's mean and deviation at τ = 0, from the authors' notebook.
AT_ZERO = {"adult": (0.863, 0.006), "heloc": (0.795, 0.004), "boston": (18.5, 7.0)}


@cache
def planned():
    runs = []
    for name, own in Workspace("full").settings("injection_real")["tables"].items():
        for rows, seeds in zip(own["rows"], own["seeds"], strict=True):
            size = {8000: 10000}.get(rows, rows)  # The paper calls HELOC's largest N 10,000.
            arms = TABLE_1[(TABLE_1.dataset == name) & (TABLE_1.train_rows == size)]
            runs += [arms.assign(rows=rows, seed=seed) for seed in range(seeds)]
            if rows == max(own["rows"]) and name in AT_ZERO:
                mean, sd = AT_ZERO[name]
                zero = arms[:1].assign(method=ZERO, mean=mean, sd=sd, rows=rows)
                runs += [zero.assign(seed=seed) for seed in range(own["close_seeds"])]
    runs = pd.concat(runs, ignore_index=True).rename(columns={"dataset": "setting"})
    # Table 1 rounds these to 0.01. Fig. 7 has them as they are.
    full_size = runs.rows.eq(8000) | runs.rows.eq(20000) & runs.setting.eq("adult")
    runs.loc[full_size & runs.setting.eq("heloc"), "sd"] = 0.005
    return runs.astype({"edges": float, "setting": "category", "metric": "category"})


def simulated(rng, spoil=None, part=PUBLISHED):
    """Boston's arms share much of their error, as they share 101 test rows. MSEs are skewed."""
    runs = planned().assign(part=part, status="ok")
    shared = np.where(runs.setting == "boston", 0.5, 0)
    noise = (1 - shared) ** 0.5 * rng.normal(size=len(runs))
    noise += shared**0.5 * rng.normal(size=runs.seed.max() + 1)[runs.seed]
    is_auc = runs.metric == "auc"
    width = np.sqrt(np.log1p((runs.sd / runs["mean"]) ** 2))
    runs["auc"] = (runs["mean"] + runs.sd * noise).where(is_auc)
    runs["mse"] = (runs["mean"] * np.exp(width * noise - width**2 / 2)).mask(is_auc)
    if spoil:
        measure, change, where = spoil
        runs.loc[runs.eval(where), measure] += change
    return Results(pd.concat([runs, runs[runs.method == INJECTED].assign(method=HALF)]))


# Each is worse than the paper by twice its margin.
WORSE = [
    ("inj-real", ("auc", -0.04, "method == 'Injected' and setting == 'heloc'")),
    ("inj-real", ("mse", 6, "method == 'Injected' and setting == 'california'")),
    ("inj-partial", ("auc", -0.043, "method == 'Partial'")),
    ("inj-refined", ("auc", 0.1, "method == 'CASTLE'")),
    ("inj-threshold", ("auc", -0.09, "method == 'Injected'")),
    ("inj-threshold", ("mse", 0.72, "method == 'CASTLE' and setting == 'california'")),
]


@pytest.mark.parametrize("claim", RULES)
def test_a_rule_passes_the_papers_own_means(concludes, claim):
    concludes(RULES[claim].rule, simulated, REPRODUCED)


@pytest.mark.parametrize(("claim", "spoil"), WORSE)
def test_a_rule_fails_worse_results_under_the_fair_protocol_too(concludes, claim, spoil):
    concludes(RULES[claim].fair_rule, lambda rng: simulated(rng, spoil, FAIR), NOT_REPRODUCED)
