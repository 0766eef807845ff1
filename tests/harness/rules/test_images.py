"""The image claims' rules, on the runs that `full` plans. Spreads are the paper's, or else ours."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.architecture import claims as architecture
from benchmarks.chapters.classification import claims as classification
from benchmarks.chapters.coloured import claims as coloured
from benchmarks.harness.claims import findings
from benchmarks.harness.grids import entries
from benchmarks.harness.results import Results, select
from benchmarks.harness.workspace import Workspace

BOTH_WAYS = pytest.mark.parametrize(
    ("worse", "verdict"), [(False, "reproduced"), (True, "not reproduced")]
)
PUBLISHED = pd.concat([classification.FIGURE_5D, architecture.FIGURE_5D])
PUBLISHED = PUBLISHED.set_index(["dataset", "method"])


def planned(chapter, profile="full"):
    """Return the chapter's trials, with their options and no scores yet."""
    settings = Workspace(profile).settings(chapter)
    rows = [{**options, **labels} for labels, _, options in entries(settings["parts"])]
    return pd.DataFrame(rows).assign(status="ok", message=""), settings


CLUSTERS, CLUSTER_SETTINGS = planned("architecture")
LONG_SETTINGS = deepcopy(Workspace("paper").settings("architecture"))
# Only `full` runs a part of the sweep again for longer.
SWEPT = LONG_SETTINGS["parts"]["sweep"]["methods"]
SWEPT["Negative samples, for longer"] = SWEPT["Negative samples"]
COMPLETE, COMPLETE_SETTINGS = planned("classification")
COMPLETE = select(COMPLETE, method="PC graph").fillna({"incremental": False})
PAINTERS, PAINTER_SETTINGS = planned("coloured", "paper")


def figure_5d(rng, data, methods):
    theirs = PUBLISHED.loc[list(zip(data, methods, strict=True))]
    return rng.normal(theirs.test_error_percent_mean, theirs.test_error_percent_sd)


def clusters(trials, **tables):
    """The runs of `full`, as if each were as long as the paper's."""
    return Results(trials, LONG_SETTINGS, tables=tables)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("rule", "method"),
    [
        (architecture.acyclic_prior, "Acyclic prior"),
        (architecture.negative_samples, "Negative samples"),
    ],
)
def test_the_priors_accuracy(concludes, rule, method, worse, verdict):
    trials = select(CLUSTERS, part="main", method=method).query("setting != '2-mnist'")

    def simulate(rng):
        errors = figure_5d(rng, trials.setting, trials.method.str.lower()) + 2 * worse
        return clusters(trials.assign(error_before_pruning=errors))

    concludes(rule, simulate, verdict)


@BOTH_WAYS
def test_fine_tuning(concludes, worse, verdict):
    trials = select(CLUSTERS, part="main", method="Acyclic prior", setting="mnist")

    def simulate(rng):
        return clusters(trials.assign(error=rng.normal(2.8 if worse else 1.9, 0.1, len(trials))))

    concludes(architecture.fine_tune, simulate, verdict)


@BOTH_WAYS
def test_a_low_energy_without_a_loop_is_not_the_degenerate_case(concludes, worse, verdict):
    def simulate(rng):
        energy = rng.lognormal(np.log(2e-4), 0.5, len(CLUSTERS))
        silenced = energy * rng.normal(5, 0.3, len(energy)) if worse else 0.45
        error = rng.normal(90, 1, len(energy))
        return clusters(CLUSTERS.assign(energy=energy, energy_without_loops=silenced, error=error))

    concludes(architecture.degenerate, simulate, verdict)


@pytest.mark.parametrize(("error", "verdict"), [(3.2, "reproduced"), (10, "inconclusive")])
def test_short_runs_confirm_a_figure_and_cannot_refute_it(error, verdict):
    trials = CLUSTERS.assign(error_before_pruning=error + CLUSTERS.seed / 100)
    found = architecture.negative_samples(Results(trials, CLUSTER_SETTINGS))
    assert found.verdict(reduced=False) == verdict and found.reduced


def test_a_run_that_diverged_is_named_and_more_of_its_kind_are_not_asked_for():
    trials = CLUSTERS.assign(status="pending", error_before_pruning=np.nan)
    first = select(trials, part="main", method="Negative samples").index[0]
    trials.loc[first, ["status", "message"]] = "failed", "Relaxation diverged."
    found = architecture.negative_samples(Results(trials, CLUSTER_SETTINGS))
    assert found.measured == "1 of its 8 runs are made so far; 1 of 8 runs diverged"
    assert "does not diverge" in found.to_settle and "planned" not in found.to_settle


@pytest.mark.parametrize(
    ("too_wrong", "looks", "gain", "verdict"),
    [
        ("fashion-mnist", 12, 0.4, "not reproduced"),
        ("fashion-mnist", 12, 0.6, "inconclusive"),
        ("fashion-mnist", 3, 0.6, "not reproduced"),
        ("mnist", 12, 0.6, "not reproduced"),
    ],
)
def test_short_runs_refute_a_figure_once_all_have_stopped_learning(too_wrong, looks, gain, verdict):
    """All runs are flat but the last on clothes, which gains in epoch 4 if it lasts that long."""
    trials = select(CLUSTERS, part="main", method="Negative samples")
    curves = trials.merge(pd.Series(np.arange(1, 13) / 2, name="epoch"), how="cross")
    last = curves.setting.eq("fashion-mnist") & curves.seed.eq(trials.seed.max())
    curves = curves.assign(validation_error=20 - gain * (last & curves.epoch.eq(4)))
    errors = np.where(trials.setting == too_wrong, 20, 3) + trials.seed / 100
    results = Results(
        trials.assign(error_before_pruning=errors),
        CLUSTER_SETTINGS,
        tables={"curves": curves[~last | curves.epoch.le(looks / 2)]},
    )
    found = architecture.negative_samples(results)
    assert found.verdict(reduced=False) == verdict
    assert found.measured.endswith("1 of 8 runs diverged after the epoch that is scored") == (
        looks < 12
    )


@pytest.mark.parametrize(("waiting", "shown"), [("Acyclic prior", True), ("pc-engine", False)])
def test_our_recipes_finding_waits_for_its_own_runs_alone(waiting, shown):
    trials = CLUSTERS.assign(error=1.0, error_before_pruning=5.0)
    trials.loc[trials.method == waiting, "status"] = "pending"
    assert any(findings({"architecture": clusters(trials)}).values()) == shown


@BOTH_WAYS
def test_the_sweep(concludes, worse, verdict):
    sweep = select(CLUSTERS, part="sweep")
    place = sweep.groupby(["method", "seed"]).cumcount()

    def simulate(rng):
        shapes = np.array(["complete", "complete", "two layers", "two layers", "empty"])[place]
        shapes = np.where(worse & (rng.random(len(sweep)) < 2 / 3), "deeper", shapes)
        shapes = np.where(sweep.method == "Acyclic prior", "deeper", shapes)
        return clusters(sweep.assign(shape=shapes, layout=place.clip(upper=3), error=5.0))

    concludes(architecture.sparsity_sweep, simulate, verdict)


def test_a_graph_that_was_still_losing_edges_is_judged_by_its_longer_run():
    sweep = select(CLUSTERS, part="sweep").assign(shape="complete", layout="complete", error=5.0)
    sweep.loc[sweep.method == "Negative samples, for longer", "shape"] = "deeper"
    assert architecture.sparsity_sweep(clusters(sweep)).cells[1].value.mean == 4 / 20


@pytest.mark.parametrize(("shape", "outcome"), [("deeper", "holds"), ("cyclic", "fails")])
def test_a_graph_that_keeps_a_cycle_is_no_layout_of_the_acyclic_prior(shape, outcome):
    sweep = select(CLUSTERS, part="sweep")
    sweep = sweep.assign(shape=shape, layout=sweep.options, error=5.0)
    assert architecture.sparsity_sweep(clusters(sweep)).cells[2].outcome == outcome


def test_a_diverged_graph_is_degenerate_and_a_lost_one_unknown():
    sweep = select(CLUSTERS, part="sweep").assign(shape="empty", layout="empty", error=90.0)
    sweep.loc[select(sweep, method="Negative samples").index[0], ["status", "shape"]] = "failed", ""
    outcomes = [
        architecture.sparsity_sweep(clusters(sweep.assign(message=why))).cells[1].outcome
        for why in ("Relaxation diverged.", "Out of memory.")
    ]
    assert outcomes == ["holds", "open"]


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "reproduced"),
        ({"irrelevant": 0.4}, "not reproduced"),
        ({"lead": 0}, "not reproduced"),
        ({"hidden": 0.15}, "not reproduced"),
    ],
)
def test_two_images(concludes, changes, verdict):
    trials = select(CLUSTERS, part="main", method="Acyclic prior, small steps")
    truth = {"irrelevant": 0, "lead": 100, "hidden": 0.6} | changes
    looks = trials.merge(pd.Series(range(10, 260, 10), name="epoch"), how="cross")

    def simulate(rng):
        def near(mean):
            return rng.normal(mean, 0.02, len(looks))

        lead = dict(zip(trials.seed, rng.normal(truth["lead"], 5, len(trials)), strict=True))
        direct = near(np.where(looks.epoch < looks.seed.map(lead), 1, 0.3))
        hierarchy = near(truth["hidden"])
        from_image = np.maximum(direct, near(0.6))
        from_other = from_image * near(truth["irrelevant"]).clip(0)
        routes = looks.assign(direct=direct, hierarchy=hierarchy)
        return clusters(trials, routes=routes.assign(from_image=from_image, from_other=from_other))

    concludes(architecture.two_mnist, simulate, verdict)


def test_a_lead_that_is_won_back_does_not_count():
    routes = pd.DataFrame({"seed": [0] * 4 + [1] * 4, "epoch": [1, 2, 3, 4] * 2, "from_image": 1})
    routes["direct"] = [1, 1, 0.9, 1, 0.9, 1, 1, 1]
    assert architecture.direct_lead(routes, "seed").to_dict() == {0: 2, 1: 0}


@BOTH_WAYS
@pytest.mark.parametrize("part", ["main", "grid"])
def test_the_better_query(concludes, part, worse, verdict):
    """The lead falls by twice the margin at the best setting, or turns round at the others."""
    spoilt = (COMPLETE.part == part) & (COMPLETE.training == "interventional")
    loss = worse * spoilt * {"main": 1.5, "grid": 3}[part]

    def simulate(rng):
        errors = figure_5d(rng, COMPLETE.setting, COMPLETE.training) + loss
        return Results(COMPLETE.assign(error=errors), COMPLETE_SETTINGS)

    concludes(classification.query_accuracy, simulate, verdict)


@pytest.mark.parametrize(("loss", "verdict"), [(0, "inconclusive"), (3, "not reproduced")])
def test_one_setting_can_refute_the_better_query_and_cannot_confirm_it(loss, verdict):
    trials = COMPLETE.assign(
        error=figure_5d(np.random.default_rng(0), COMPLETE.setting, COMPLETE.training)
    )
    grid = select(trials, part="grid")
    pair = grid.groupby(["setting", "steps", "rate", "incremental"]).ngroup().eq(0)
    trials.loc[grid.index[pair & grid.training.eq("interventional")], "error"] += loss
    trials.loc[grid.index[~pair], ["status", "error"]] = "pending", np.nan
    found = classification.query_accuracy(Results(trials, COMPLETE_SETTINGS))
    assert found.verdict(reduced=False) == verdict


@pytest.mark.parametrize(("again", "verdict"), [(-2, "reproduced"), (2, "not reproduced")])
def test_fresh_seeds_can_overturn_one_run_against_the_better_query(again, verdict):
    errors = figure_5d(np.random.default_rng(0), COMPLETE.setting, COMPLETE.training)
    point = ["setting", "steps", "rate", "learning_rate", "incremental"]
    repeated = COMPLETE[point].eq(select(COMPLETE, part="again")[point].iloc[0]).all(axis=1)
    trails = COMPLETE.part.map({"grid": 2, "again": again}) * COMPLETE.training.eq("interventional")
    trials = COMPLETE.assign(error=np.where(repeated, 20 + trails, errors))
    found = classification.query_accuracy(Results(trials, COMPLETE_SETTINGS))
    assert found.verdict(reduced=False) == verdict


@BOTH_WAYS
def test_incremental_updates(concludes, worse, verdict):
    """The better method's error is about a sixth lower, and moves half as much with the setting."""
    grid = select(COMPLETE, part="grid")
    setting = grid.groupby(["setting", "steps", "rate", "learning_rate"]).ngroup()
    weaker = grid.incremental.astype(bool) == worse

    def simulate(rng):
        hardness = rng.normal(0, 0.05, setting.max() + 1)[setting]
        factor = np.exp(np.where(weaker, 0.2 + 2 * hardness, hardness))
        errors = factor * figure_5d(rng, grid.setting, grid.training)
        return Results(grid.assign(error=errors), COMPLETE_SETTINGS)

    concludes(classification.incremental, simulate, verdict)


def painted(rng, mean, **changes):
    blind = PAINTERS.method == "Blind to colour"
    mse = np.where(blind, 0.017, rng.normal(mean, 0.0002, len(PAINTERS)))
    scores = dict.fromkeys(["mse_original", "mse_unseen", "mse_40", "mse_both"], mse) | changes
    return Results(PAINTERS.assign(**scores), PAINTER_SETTINGS)


@BOTH_WAYS
def test_coloured_digits(concludes, worse, verdict):
    concludes(coloured.mse, lambda rng: painted(rng, 0.0008 + 0.0012 * worse), verdict)


@BOTH_WAYS
def test_coloured_digits_with_other_hidden_sizes(concludes, worse, verdict):
    def simulate(rng):
        others = (PAINTERS.part == "sweep") & (PAINTERS.hidden != 8)
        unseen = rng.normal(0.0008 + 0.0012 * worse * others, 0.0002)
        return painted(rng, 0.0008, mse_unseen=unseen)

    concludes(coloured.robust, simulate, verdict)
