"""Each rule, on runs simulated from the paper's means, in the numbers that `full` has."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters import FAIR, PUBLISHED
from benchmarks.chapters.injection_synthetic.claims import CLAIMS, MEANS, RECALLS
from benchmarks.chapters.injection_synthetic.experiment import EXPERIMENT
from benchmarks.harness.results import Results
from benchmarks.harness.trials import NOT_RUN
from benchmarks.harness.verdicts import NOT_REPRODUCED, REPRODUCED
from benchmarks.harness.workspace import Workspace

RULES = {claim.id: claim for claim in CLAIMS}
# The paper's recalls have a deviation near 0.2 at one degree. It does not say how much of that is
# the graph's, and how much the run's. These shares are from our development runs. The
# graph's is that of 10 nodes, and shrinks as more edges are averaged.
GRAPH_SD, RUN_SD, MSE_SD = 0.12, {50: 0.06, 100: 0.12}, {50: 0.1}
LEVEL_RUN_SD, LEVEL_MSE_SD = 0.06, 0.02
BY_SAMPLES, BY_DEGREE, BY_NODES = (
    RECALLS[RECALLS.by == by].pivot_table("recall", "value", "series")
    for by in ("samples per node", "edges per node", "nodes")
)
ERRORS = MEANS.query("by == 'samples per node' and measure == 'mse'").pivot_table(
    "mean", "value", "series"
)
LINES = MEANS[MEANS.by == "edges per node"].groupby("series")["mean"].mean()


AXES = ["method", "size", "nodes", "degree", "samples", "known"]


@cache
def expected(method, size, nodes, degree, samples, known):
    """Return a run's recall, re-based recall and MSE: the paper's means by s, nodes and degree."""
    arm, network = method.replace("No mask", "CASTLE+"), "M=1" if size == "small" else "M=3"
    by_degree, by_nodes = BY_DEGREE["CASTLE+"], BY_NODES[f"CASTLE+ {network}"]
    recall = BY_SAMPLES["CASTLE+"][samples] + by_degree[degree] - by_degree.mean()
    recall += by_nodes[nodes] - BY_NODES["CASTLE+ M=3"].mean()
    if arm == "Injected":  # Its gain is greatest on many nodes and few rows.
        gains = BY_SAMPLES.Injected - BY_SAMPLES["CASTLE+"]
        gain = (BY_NODES[f"Injected {network}"] - by_nodes)[nodes] * gains[samples]
        recall += gain / gains.mean()
        if known != 0.2:
            recall += BY_DEGREE[f"Injected {known:.0%}"].mean() - by_degree.mean() - gains.mean()
    line = LINES.get(f"{known:.0%}", 0) / by_degree.mean()
    return recall, line, ERRORS[arm][samples] - 0.13 * (size == "small")


# Two claims turn on graphs of 50 nodes with few rows. `full` lacks those, so they get nine here.
FIFTY = [{"nodes": 50, "seeds": 9, "samples": [50, 100], "fair_known": []}]


@cache
def planned(claim):
    """The noise columns change nothing here, as the paper says. Its own bars differ by 0.10."""
    settings = Workspace("full").settings("injection_synthetic")
    more = FIFTY if claim in ("inj-low-data", "inj-size") else []
    jobs = EXPERIMENT.plan(settings | {"groups": more + settings["groups"]}, None)
    runs = pd.DataFrame(row for job in jobs for row in job.score(job.trial, NOT_RUN).rows)
    runs = runs[(runs.part == PUBLISHED) & ((runs.known == 0.2) | (claim == "inj-share"))]
    runs = runs.reset_index(drop=True)
    runs[["recall", "line", "mse"]] = [expected(*run) for run in runs[AXES].to_numpy()]
    runs["own"] = runs.known.where(runs.method == "Injected", 0)  # CASTLE+'s rows share a network.
    runs["graph"] = runs.groupby(["nodes", "seed"]).ngroup()
    runs["network"] = runs.groupby(["graph", "samples", "noise", "size", "method", "own"]).ngroup()
    runs["run_sd"] = runs.samples.map(RUN_SD).fillna(LEVEL_RUN_SD)
    runs["mse_sd"] = runs.samples.map(MSE_SD).fillna(LEVEL_MSE_SD)
    runs = runs.assign(status="ok", leak=0.0, on_cycles=0.0, on_cycles_eq_2=0.0)
    runs = runs.drop(columns=["part", "setting", "variant", "message"])
    return runs.astype(dict.fromkeys(["method", "size", "status"], "category"))  # For speed.


def simulated(rng, claim, worse=False):
    runs = planned(claim).copy()
    runs["part"] = pd.Categorical.from_codes(np.full(len(runs), int(worse)), [PUBLISHED, FAIR])
    graphs, networks = (rng.normal(size=(2, len(runs)))[:, runs[n]] for n in ("graph", "network"))
    runs["recall"] += GRAPH_SD * (10 / runs.nodes) ** 0.5 * graphs[0] + runs.run_sd * networks[0]
    runs["mse"] += 0.3 * graphs[1] + runs.mse_sd * networks[1]
    runs["rebased"] = runs.recall * runs.line
    if worse:
        measure, change, where = WORSE[claim]
        runs.loc[runs.eval(where), measure] += change
    return Results(runs, {"reduced": False})


INJECTED = "method == 'Injected'"
# Each is worse than the paper by twice the margin, or loses the whole effect if the margin is 0.
WORSE = {
    "inj-adheres": ("leak", 1e-6, "seed == 120"),
    "inj-acyclic": ("on_cycles_eq_2", 3, "seed > 120"),
    "inj-recovery": ("recall", 0.32, "samples <= 100"),
    "inj-low-data": ("recall", -0.14, INJECTED),
    "inj-mse": ("mse", 0.2, INJECTED),
    "inj-noise": ("recall", -0.2, "noise > 0"),
    "inj-size": ("recall", 0.2, "size == 'small'"),
    "inj-share": ("recall", 0.2, f"{INJECTED} and known == 0.5"),
}


def as_whole(rule):
    """Judge as if the sample covered every number of nodes."""
    return lambda results: type(found := rule(results))(found.cells, "")


@pytest.mark.parametrize("claim", RULES)
def test_a_rule_passes_the_papers_own_means(concludes, claim):
    concludes(RULES[claim].rule, lambda rng: simulated(rng, claim), REPRODUCED)


@pytest.mark.parametrize("claim", RULES)
def test_a_rule_fails_worse_results_under_the_fair_protocol_too(concludes, claim):
    rule = as_whole(RULES[claim].fair_rule)
    concludes(rule, lambda rng: simulated(rng, claim, worse=True), NOT_REPRODUCED)


def test_the_words_name_the_nodes_that_every_cell_covers():
    results = simulated(np.random.default_rng(0), "inj-mse")  # These are the runs of `full` alone.
    found = RULES["inj-size"].rule(results)
    assert "50 nodes" in found.cells[-1].setting and found.measured.endswith("(to 20 nodes)")


def test_the_words_show_a_deeper_network_that_trails():
    results = simulated(np.random.default_rng(0), "inj-size", worse=True)
    found = RULES["inj-size"].fair_rule(results)
    assert found.measured.startswith(f"recall moves by -{found.cells[3].value.mean:.2f} with depth")


def test_a_sample_without_the_largest_graphs_refutes_nothing():
    results = simulated(np.random.default_rng(0), "inj-low-data")
    assert not RULES["inj-low-data"].rule(results).reduced
    results.trials = results.trials[results.trials.nodes < 50]
    found = RULES["inj-low-data"].rule(results)
    assert found.reduced and found.measured.endswith("(to 20 nodes)")
