"""The paper has no numbers for queries, so these results are like those of our first run."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.queries import claims, relaxation
from benchmarks.chapters.queries.equations import equations
from benchmarks.chapters.queries.experiment import FRESH, LINKS, variants
from benchmarks.datasets import scms
from benchmarks.datasets.random_graphs import as_table
from benchmarks.harness.results import Results
from benchmarks.harness.workspace import Workspace
from benchmarks.tasks.queries import MARGINS

FULL = Workspace("full").settings("queries")
DATA = FULL["data"]
# The mean and deviation over seeds, above the true model's score, on a hard graph.
SCORES = {
    "obs_mmd": (0.1, 0.12),
    "do_mmd": (0.25, 0.2),
    "do_meane": (0.12, 0.12),
    "do_stde": (0.05, 0.1),
    "cf_mse": (4.5, 1),
    "noise_mae": (5, 4),
    "fit_seconds": (20, 0),
}
ENERGY = [100, 10, 1.5, 1]


def simulate(rng, worse=None, left=(0.07, 0.06), settings=FULL):
    parts = [(link, setting, 0) for link in LINKS for setting in variants(DATA)]
    parts += [(part, graph, DATA["seeds"]) for part in FRESH for graph in DATA["graphs"]]
    labels = pd.DataFrame(
        {"part": part, "setting": setting, "seed": first + seed}
        for part, setting, first in parts
        for seed in range(DATA["fresh_seeds" if first else "seeds"])
    )
    ours = {
        name: rng.normal(mean + (worse or {}).get(name, 0), sd, len(labels))
        for name, (mean, sd) in SCORES.items()
    }
    truth = labels[labels.part.isin(LINKS)].assign(method="True SCM", **dict.fromkeys(SCORES, 0))
    curves = labels.loc[labels.index.repeat(len(ENERGY))].assign(
        energy=ENERGY * len(labels),
        noise_mae=np.ravel([[9, 3, 1, last] for last in rng.normal(*left, len(labels))]),
    )
    trials = pd.concat([labels.assign(method="PC graph", **ours), truth], ignore_index=True)
    return Results(trials, settings, tables={"curves": curves})


RULES = [claims.linear, claims.nonlinear, claims.robust, claims.abduction, claims.convergence]


@pytest.mark.parametrize("rule", RULES)
def test_accurate_answers_pass(concludes, rule):
    concludes(rule, simulate, "reproduced")


@pytest.mark.parametrize(
    ("rule", "measure"),
    [(claims.linear, "do_mmd"), (claims.nonlinear, "cf_mse"), (claims.robust, "do_stde")],
)
def test_one_score_that_is_worse_by_twice_its_margin_fails(concludes, rule, measure):
    concludes(rule, partial(simulate, worse={measure: 2 * MARGINS[measure]}), "not reproduced")


def test_noise_that_is_off_by_twice_the_margin_fails(concludes):
    worse = {"noise_mae": 2 * claims.NOISE_MARGIN - SCORES["noise_mae"][0]}
    concludes(claims.abduction, partial(simulate, worse=worse), "not reproduced")


def test_an_error_that_stops_falling_fails(concludes):
    concludes(claims.convergence, partial(simulate, left=(1.1, 0.15)), "not reproduced")


@pytest.mark.parametrize(("reduced", "verdict"), [(False, "not reproduced"), (True, "reproduced")])
def test_a_slow_fit_counts_only_at_the_papers_size(reduced, verdict):
    rng, settings = np.random.default_rng(0), FULL | {"reduced": reduced}
    results = simulate(rng, {"fit_seconds": 240}, settings=settings)
    assert claims.convergence(results).verdict(reduced) == verdict


@pytest.mark.parametrize(
    ("difference", "work", "verdict"),
    [(0, 0.85, "reproduced"), (0, 1.05, "not reproduced"), (2e-5, 0.85, "not reproduced")],
)
def test_intervention(concludes, difference, work, verdict):
    def counted(rng):
        plan = FULL["intervention"]
        nodes = np.repeat(plan["nodes"], len(range(*plan["seeds"])))
        runs = {"nodes": nodes, "intervene_calls": rng.normal(work, 0.05, len(nodes))}
        table = pd.DataFrame(runs).assign(cut_and_condition_calls=1, difference=difference)
        return Results(pd.DataFrame(), tables={"intervention": table})

    concludes(claims.intervention, counted, verdict)


def test_the_work_is_the_same_in_every_run_and_plain_conditioning_differs():
    first, second = (relaxation.intervention([8], [0, 2], rows=4, steps=20) for _ in range(2))
    for way in ("intervene", "cut_and_condition"):
        name = f"intervention/{way}_calls"
        np.testing.assert_allclose(first[name], second[name], rtol=0.01)
    assert first["intervention/difference"].max() <= claims.SAME
    assert first["intervention/uncut_difference"].min() > 1000 * claims.SAME


@pytest.mark.parametrize(
    ("relaxes", "error", "share"),
    [
        ("8 steps", "dropped", 1 - 0.997**8),
        ("8 steps", "kept", (1 - 0.994**8) / 2),
        ("to the end", "kept", 0.5),
        ("to the end", "dropped", 1),
    ],
)
def test_each_reading_recovers_the_share_of_the_noise_that_algebra_says(relaxes, error, share):
    rows = pd.DataFrame(relaxation._readings("chain")).set_index(["relaxes", "exogenous_error"])
    all_of_it = 2 * rows.noise_mae["to the end", "kept"]
    assert rows.noise_mae[relaxes, error] == pytest.approx((1 - share) * all_of_it, abs=1e-3)
    assert all_of_it > 30


@pytest.mark.parametrize("link", LINKS)
def test_the_printed_equations_are_the_simulators(link):
    for (graph, child), text in equations()[link].items():
        data = scms.draw(graph, LINKS[link], 0, {"rows": 9, "test_rows": 1})
        truth = scms.SCM(graph, LINKS[link], data["weights"], data["mean"], data["sd"])
        table = as_table(data["train"])
        formula = re.sub(r"(\d) X", r"\1 * X", text).replace("−", "-").replace("²", "**2")
        np.testing.assert_allclose(table.eval(formula), (table - truth.abduce(table))[child])
