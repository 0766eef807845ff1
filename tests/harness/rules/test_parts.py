"""Every part of every claim, on perfect copies of the papers and on spoilt ones."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.injection_synthetic.experiment import EXPERIMENT
from benchmarks.harness.claims import claims_of
from benchmarks.harness.results import Results
from benchmarks.harness.trials import NOT_RUN
from benchmarks.harness.verdicts import FAILS, HOLDS, OPEN
from benchmarks.harness.workspace import Workspace
from tests.harness.rules.copies import copy

CLAIMS = {
    claim.id: (chapter, claim)
    for chapter in Workspace("full").chapters
    for published in claims_of(chapter)
    for claim in filter(None, [published, published.fair])
}
LITTLE, DRAWS = 0.001, 15

ALL, PC, INJECTED = "seed >= 0", "method == 'PC graph'", "method == 'Injected'"
DIGITS, CLOTHES = "setting == 'mnist'", "setting == 'fashion-mnist'"
ACYCLIC, NEGATIVES = "method == 'Acyclic prior'", "method.str.startswith('Negative')"
CHOSEN_TAU = "method in ['Injected', 'half of the edges of τ = 0']"
# The fair protocol's CASTLE is its own control.
CONTROL = "(method == 'No mask' or part == 'fair' and method.str.startswith('CASTLE'))"
ACCURATE = {
    "associations are accurate": [(f"{PC} and setting == 'fork'", "obs_mmd", 2)],
    "interventions are accurate": [(PC, n, 2) for n in ("do_mmd", "do_meane", "do_stde")],
    "counterfactuals are accurate": [(PC, "cf_mae", 10)],
}
ERRORS = {
    "the error on digits": [(DIGITS, "last_error", 0.5)],
    "the error on clothes": [(CLOTHES, "last_error", 2)],
}
FALLING = {"the error keeps falling": [("setting == setting.iloc[0]", "error_at_end", 0.9)]}
ON_ADULT = {"on Adult, the mask is the cause": [(f"{CONTROL} and rows == 20000", "auc", 0.07)]}
# Each part's ways to fail: the runs, a column, and what is added to it or else put in its place.
SPOILERS = {
    "pc-intervention": {
        "the same answer": [("nodes == 30 and seed == 202", "difference", 2e-5)],
        "less work": [("nodes == 10", f"intervene_{n}", 0.2) for n in ("calls", "seconds")],
    },
    "pc-scm-linear": ACCURATE,
    "pc-scm-nonlinear": ACCURATE,
    "pc-scm-abduction": {
        "the noise is recovered": [
            ("link == 'linear'", f"noise_{n}", 10) for n in ("mae", "mse", "sse")
        ]
    },
    "pc-scm-robust": {
        "accurate on longer paths": [(f"{PC} and setting == 'chain of 10'", "cf_mae", 10)],
        "accurate under other noise": [(f"{PC} and setting == 'wide noise'", "do_stde", 2)],
    },
    "pc-scm-convergence": FALLING
    | {"a fit takes under two minutes": [("link == 'non-linear'", "fit_seconds", 101)]},
    "pc-discovery": {
        "as few wrong edges": [(ALL, "shd", 4)],
        "as high an F1": [(ALL, "f1", -0.06)],
        "as few of the found edges are false": [(ALL, "fdr", 0.08)],
        "as many of the true edges are found": [(ALL, "tpr", -0.05)],
        "as few of the absent edges are drawn": [(ALL, "fpr", 0.08)],
    },
    "pc-discovery-weights": FALLING,
    "pc-discovery-baselines": {
        "ahead of all four": [(PC, "shd", 2.5), ("method == 'GES'", "shd", -12)]
    },
    "pc-end-to-end": {
        "four graphs have Table 4's F1 of 1": [(f"{PC} and setting == 'fork'", "f1", -0.1)],
        "M-bias is nearly always found": [(f"{PC} and setting == 'm-bias'", "f1", -0.2)],
        "confounder and mediator are partly found": [
            (f"{PC} and setting == 'mediator'", "f1", -0.7)
        ],
        "the answers are as good as the paper's graphs allow": [
            ("method == 'Found graph' and setting == 'chain'", name, more)
            for name, more in [("cf_mae", 11), ("do_mmd", 1.1)]
        ],
    },
    "pc-query-accuracy": {
        "intervening wins at every setting": [("rate == 1 and incremental", "interventional", 2)],
        "it wins by almost 2 points at the best one": [("seed < 203", "interventional", 1)],
    },
    "pc-full-graph": {
        "intervening on digits": [(DIGITS, "interventional", 1)],
        "conditioning on digits": [(DIGITS, "conditional", 1.2)],
        "intervening on clothes": [(CLOTHES, "interventional", 2)],
        "conditioning on clothes": [(CLOTHES, "conditional", 2)],
    },
    "pc-converges": {
        "every run converges": [(f"{DIGITS} and seed == 200", "last", 1), (CLOTHES, "last", 2)]
    },
    "pc-ipc": {
        "more accurate": [("incremental", "interventional", 1.5)],
        "more stable": [("incremental", "best", -0.5)],
    },
    "pc-degenerate": {
        "the energy ends near 0": [(ALL, "energy", 0.02)],
        "accuracy is at chance": [(ALL, "last_error", -15)],
        "the label predicts itself": [(ALL, "energy_without_loops", -0.449)],
    },
    "pc-acyclic-prior": ERRORS,
    "pc-negative-samples": ERRORS,
    "pc-hierarchy": {
        "a hierarchy from the penalty on cycles": [
            (f"{ACYCLIC} and part == 'main'", "direct", 0.3)
        ],
        "a hierarchy from wrong labels": [(NEGATIVES, "shape", "cyclic")],
        "the best graph has two layers": [("l1 == 0.01 and seed == 16", "last_error", -5)],
    },
    "pc-sparsity-sweep": {
        "wrong labels give only three shapes": [
            (f"{NEGATIVES} and 0.001 < l1 < 0.1 and (l1 < 0.05 or seed > 28)", "shape", "deeper"),
            (f"{NEGATIVES} and l1 == 0.5", "shape", "complete"),
        ],
        "the penalty on cycles gives many": [
            (f"{ACYCLIC} and l1 == 0.5", "layout", "deeper"),
            (f"{ACYCLIC} and l1 == 0.5", "shape", "cyclic"),
        ],
    },
    "pc-two-mnist": {
        "the irrelevant image is cut off at once": [(ALL, "irrelevant_early", 0.3)],
        "the direct edge leads for 100 epochs": [(ALL, "direct_leads_for", -0.1)],
        "one hidden layer wins in the end": [(ALL, "direct", 0.4), (ALL, "shape", "deeper")],
    },
    "pc-fine-tune": {"under 2% error": [(ALL, "fine_tuned_error", 0.35)]},
    "pc-coloured": {
        "as low an error": [(ALL, "mse_unseen", 0.0007)],
        "ahead of CFQP": [(ALL, "mse_unseen", 0.00015)],
    },
    "pc-coloured-robust": {
        "another hidden size works, with the same error": [
            ("hidden == 32", "mse_unseen", more) for more in (-0.00015, 0.00015)
        ],
        "an unseen angle works": [("hidden == 8", "mse_40", 0.005)],
        "a new colour works, also with a new angle": [
            ("hidden == 8", name, 0.005) for name in ("mse_colour", "mse_both")
        ],
    },
    "inj-adheres": {"only parents matter": [("seed == 120", "leak", 1e-6)]},
    "inj-acyclic": {
        "Eq. 2 leaves no cycle": [("seed == 120", "on_cycles_eq_2", 3)],
        "Eq. 3 leaves no cycle": [("seed == 120", "on_cycles", 3)],
    },
    "inj-recovery": {
        "as many edges with many rows": [("samples >= 300", "recall", -0.08)],
        "recall levels off": [("samples == 500", "recall", 0.03)],
        "under 40% with few rows": [("samples <= 100", "recall", 0.2)],
    },
    "inj-low-data": {
        "it finds more edges": [(INJECTED, "recall", -0.08)],
        "more than it was given": [("method == 'CASTLE+'", "rebased", 0.05)],
        "the knowledge is the cause": [(CONTROL, "recall", 0.1)],
    },
    "inj-mse": {
        "the error levels off": [("samples == 200", "mse", 0.1)],
        "injection does not change it": [(INJECTED, "mse", more) for more in (-0.05, 0.15)],
    },
    "inj-noise": {
        "the same edges are found": [("noise > 0", "recall", more) for more in (-0.05, 0.05)],
        "the same error": [("noise > 0", "mse", more) for more in (-0.2, 0.1)],
    },
    "inj-size": {
        "more nodes are harder": [("nodes == 50", "recall", 0.15)],
        "more edges are harder": [("degree == 5", "recall", 0.25)],
        "injection suffers less": [(f"{INJECTED} and nodes == 50", "recall", -0.07)],
        "the small network predicts better": [("size == 'small'", "mse", 0.08)],
        "the large one finds more": [("size == 'small'", "recall", 0.04)],
    },
    "inj-share": {
        "a tenth pays more": [(f"{INJECTED} and known == 0.1", "recall", -0.025)],
        "half pays less": [(f"{INJECTED} and known == 0.5", "recall", 0.1)],
        "the knowledge is the cause": [(CONTROL, "recall", 0.15)],
    },
    "inj-real": ON_ADULT
    | {
        "better on Adult": [(f"{INJECTED} and setting == 'adult'", "auc", -0.03)],
        "better on Boston": [(f"{INJECTED} and setting == 'boston'", "mse", 4)],
        "better on California": [(f"{INJECTED} and setting == 'california'", "mse", 1)],
        "at most 0.01 worse on HELOC": [(f"{INJECTED} and setting == 'heloc'", "auc", -0.005)],
        "three quarters fewer edges": [(f"{INJECTED} and rows == 20000", "edges", 10)],
    },
    "inj-partial": {
        "116 edges are left": [("method == 'Partial' and seed == 100", "edges", -1)],
        "they cost no accuracy": [("method == 'Partial'", "auc", -0.01)],
    },
    "inj-refined": ON_ADULT
    | {
        "30 edges": [("method == 'Refined'", "edges", 4)],
        "an AUC of 0.86": [("method == 'Refined'", "auc", -0.04)],
        "far better than CASTLE": [("method == 'CASTLE'", "auc", 0.07)],
    },
    "inj-threshold": {
        "the score holds on Adult": [("method == 'τ = 0' and setting == 'adult'", "auc", 0.01)],
        "the score holds on HELOC": [("method == 'τ = 0' and setting == 'heloc'", "auc", 0.01)],
        "the score holds on Boston": [(f"{CHOSEN_TAU} and setting == 'boston'", "mse", 1)],
        "most edges go": [(CHOSEN_TAU, "edges", 100)],
        "injection always hurts on California": [
            ("method == 'τ = 0' and setting == 'california'", "mse", -0.3),
            ("method == 'CASTLE' and setting == 'california'", "mse", 0.2),
        ],
    },
}
# With the runs that `full` plans, even a perfect copy seldom or never gets these to hold.
OUT_OF_REACH = {
    "pc-coloured": ["ahead of CFQP"],
    "pc-coloured-robust": ["another hidden size works, with the same error"],
    "inj-recovery": ["recall levels off"],
    "inj-low-data": ["the knowledge is the cause"],
    "inj-noise": ["the same edges are found"],
    "inj-share": ["a tenth pays more"],
    "inj-threshold": ["the score holds on Boston", "injection always hurts on California"],
}
# These count good graphs, and enough of those are left when one run is lost or diverges.
SPARE_A_RUN = {"the penalty on cycles gives many"}
SPARE_A_DIVERGED_RUN = SPARE_A_RUN | {"a hierarchy from wrong labels"}
# What is known of a run before it is made.
PLAN = {"seed", "nodes", "degree", "samples", "noise", "known", "rows", "hidden", "l1", "threshold"}
PLAN |= {"steps", "rate", "learning_rate"}


@cache
def whole_grid():
    """Return the second paper's synthetic runs with every size, which `full` lacks."""
    settings = Workspace("paper").settings("injection_synthetic")
    jobs = EXPERIMENT.plan(replace(settings, seeds=2, repeated=[]), None)
    rows = pd.DataFrame(vars(row) for job in jobs for row in job.score(job.trial, NOT_RUN).rows)
    return Results(rows.assign(trial="", commit=""))


@pytest.fixture(scope="module")
def perfect(recorded):
    """Return a claim's runs with the paper's means and little noise, and all that they need."""

    def runs_of(name):
        chapter, claim = CLAIMS[name]
        runs = claim.runs(whole_grid() if chapter == "injection_synthetic" else recorded(chapter))
        return copy(name, runs.reset_index(drop=True), noise=LITTLE)

    return cache(runs_of)


def parts(name, runs):
    return {part.text: part for part in CLAIMS[name][1].rule(Results(runs)).parts()}


def spoilers(name):
    for text, ways in SPOILERS[name.removesuffix("-fair")].items():
        if (name, text) != ("inj-threshold-fair", "most edges go"):  # Its τ is chosen to do that.
            yield from ((text, *way) for way in ways)


def chosen(runs, where):
    index = runs.query(where, engine="python").index
    assert len(index), where
    return index


def lose(runs, index):
    """Leave of these runs what a pending or lost trial has."""
    runs = runs.copy()
    scores = runs.select_dtypes("number").columns.difference(PLAN).tolist()
    runs.loc[index, [*scores, *{"shape", "layout"} & set(runs)]] = np.nan
    runs.loc[index, "status"] = "pending"
    return runs


@pytest.mark.parametrize("name", CLAIMS)
def test_every_part_holds_on_the_papers_own_means_and_has_a_way_to_fail(perfect, name):
    outcomes = {text: part.outcome for text, part in parts(name, perfect(name)).items()}
    assert outcomes == dict.fromkeys((text for text, *_ in spoilers(name)), HOLDS)


@pytest.mark.parametrize("name", CLAIMS)
def test_every_part_can_fail(perfect, name):
    for text, where, column, change in spoilers(name):
        runs = perfect(name).copy()
        index = chosen(runs, where)
        new = change if isinstance(change, str) else runs[column][index] + change
        runs.loc[index, column] = new
        assert parts(name, runs)[text].outcome == FAILS, (text, where, column)


@pytest.mark.parametrize("name", [name for name in CLAIMS if not name.endswith("-fair")])
def test_the_papers_own_spreads_seldom_fail_a_part_in_the_planned_runs(recorded, name):
    chapter, claim = CLAIMS[name]
    runs, failed, held = claim.runs(recorded(chapter)).reset_index(drop=True), Counter(), Counter()
    for seed in range(DRAWS):
        for text, part in parts(name, copy(name, runs, seed)).items():
            failed[text] += part.outcome == FAILS
            held[text] += part.suggested == HOLDS
    assert max(failed.values()) <= DRAWS / 5, failed
    for text, count in held.items():
        assert count <= DRAWS / 5 if text in OUT_OF_REACH.get(name, ()) else count, text


@pytest.mark.parametrize("name", CLAIMS)
def test_a_lost_run_keeps_its_part_from_holding(perfect, name):
    runs = perfect(name)
    for text, where in dict.fromkeys(way[:2] for way in spoilers(name)):
        index = chosen(runs, where)
        lost = lose(runs, index if text in SPARE_A_RUN else index[:1])
        assert parts(name, lost)[text].outcome == OPEN, (text, where)


@pytest.mark.parametrize("name", [name for name in CLAIMS if not name.endswith("-fair")])
def test_a_lost_run_of_any_method_is_not_just_left_out(perfect, name):
    """A part that still holds has the very same cells, so it did not read that run."""
    before = parts(name, runs := perfect(name))
    for index in runs.filter(["part", "method"]).drop_duplicates(keep="last").index:
        for text, part in parts(name, lose(runs, [index])).items():
            if part.outcome == HOLDS and text not in SPARE_A_RUN:
                assert part == before[text], runs.loc[index]


IMAGES = "classification", "architecture", "coloured"


@pytest.mark.parametrize("name", [name for name, (own, _) in CLAIMS.items() if own in IMAGES])
def test_a_run_that_diverged_supports_no_part_however_good_its_scores(perfect, name):
    runs = perfect(name)
    for text, where, *_ in spoilers(name):
        index = chosen(runs, where)
        if text == "the best graph has two layers":
            index = chosen(runs, "part == 'sweep' and shape == 'two layers'")
        diverged = runs.index.isin(index if text in SPARE_A_DIVERGED_RUN else index[:1])
        assert parts(name, runs.assign(diverged=diverged))[text].outcome != HOLDS, text


def test_a_threshold_that_cuts_one_edge_does_not_cut_most(perfect):
    runs = perfect("inj-threshold")
    at_zero = runs[runs.method == "τ = 0"].groupby("setting").edges.first()
    edges = runs.edges.mask(runs.method == "Injected", runs.setting.map(at_zero) - 1)
    assert parts("inj-threshold", runs.assign(edges=edges))["most edges go"].outcome == FAILS
