"""Every adapter returns row → column, on data that its method can orient."""

from importlib import import_module
from inspect import signature

import numpy as np
import pandas as pd
import pytest

from benchmarks.datasets.random_graphs import as_table, linear_gaussian
from benchmarks.datasets.scms import SCM, draw
from benchmarks.harness.grids import points
from benchmarks.harness.workspace import Workspace
from benchmarks.methods import cam, dagma_linear, least_squares, notears, score, sort_by_r_squared

METHODS = Workspace("quick").settings("discovery").stored()["recipes"]
METHODS |= {
    "pc-engine": {"adapter": "order_search", "options": {}},
    "FLOP": {"adapter": "flop", "options": {"restarts": 5}},
    "BOSS": {"adapter": "boss", "options": {}},
    "DAGMA": {"adapter": "dagma_linear", "options": {}},
    "DirectLiNGAM": {"adapter": "direct_lingam", "options": {"threshold": 0.1}},
}


def simulate(weights, noise):
    return as_table(noise @ np.linalg.inv(np.eye(len(weights)) - weights))


def discover(name, table):
    method = METHODS[name]
    return import_module(f"benchmarks.methods.{method['adapter']}").discover(
        table, 0, **method["options"]
    )


@pytest.mark.parametrize("name", METHODS)
def test_orientation(name):
    weights = np.zeros((4, 4))
    weights[[3, 1, 0], [0, 0, 2]] = 1.2, -0.9, 1.5  # 3 → 0 ← 1, and 0 → 2.
    table = simulate(weights, np.random.default_rng(3).uniform(-1.7, 1.7, (3000, 4)))
    if name == "BOSS":  # It has no restarts, and from this order of the columns it gets stuck.
        order = [3, 1, 0, 2]
        weights, table = weights[np.ix_(order, order)], table.iloc[:, order]
    untouched = table.copy()
    found = discover(name, table)
    np.testing.assert_array_equal(found["graph"], weights != 0)
    np.testing.assert_allclose(found.get("weights", weights), weights, atol=0.2)
    pd.testing.assert_frame_equal(table, untouched)


@pytest.mark.parametrize("name", ["GES", "Peter-Clark", "FLOP", "BOSS"])
def test_an_open_edge_is_set_both_ways(name):
    table = simulate(np.array([[0, 1.0], [0, 0]]), np.random.default_rng(0).normal(size=(500, 2)))
    assert discover(name, table)["graph"].tolist() == [[False, True], [True, False]]


def test_sorting_by_r_squared_puts_a_collider_last():
    weights = np.array([[0, 0, 0], [0.5, 0, 0], [0.5, 0, 0]])
    table = simulate(weights, np.random.default_rng(0).normal(size=(3000, 3)))
    found = sort_by_r_squared.discover(table / table.std(), 0, threshold=0.1)
    np.testing.assert_array_equal(found["graph"], weights != 0)


def test_notears_finds_the_same_weights_on_a_few_rows_of_the_same_covariance(monkeypatch):
    table = as_table(linear_gaussian("ER1", 5, 500, 0)["data"] + 3)
    few = notears.same_covariance(table.to_numpy())
    np.testing.assert_allclose(np.cov(few.T, ddof=0), table.cov(ddof=0), atol=1e-10)
    short = notears.discover(table, 0, l1=0.01)
    monkeypatch.setattr(notears, "same_covariance", lambda data: data)
    plain = notears.discover(table, 0, l1=0.01)
    np.testing.assert_array_equal(short["graph"], plain["graph"])
    np.testing.assert_allclose(short["weights"], plain["weights"], atol=0.02)


def test_least_squares_recovers_a_linear_scm():
    data = draw("butterfly", True, 0, {"rows": 50_000, "test_rows": 1})
    truth = SCM("butterfly", True, data["weights"], data["mean"], data["sd"])
    (model,) = least_squares.fit(truth.dag, [as_table(data["train"])], [0])
    np.testing.assert_allclose(model.weights, truth.weights, atol=0.03)
    np.testing.assert_allclose(model.sd, truth.sd, rtol=0.02)


def test_a_dagma_fit_that_backs_off_does_not_change_the_next(monkeypatch):
    seen = []

    def minimize(self, weights, mu, steps, s, **_):
        seen.append(s)
        return weights, len(seen) > 1  # Only the first try fails.

    monkeypatch.setattr(dagma_linear.DagmaLinear, "minimize", minimize)
    table = as_table(linear_gaussian("ER1", 4, 50, 0)["data"])
    for _ in range(2):
        dagma_linear.discover(table, 0)
    assert seen[1] == 1.1 and seen[6:] == [1, 0.9, 0.8, 0.7, 0.6]


@pytest.mark.parametrize("method", [cam, score])
def test_the_non_linear_rivals_find_a_curved_chain(method):
    u = np.random.default_rng(0).normal(size=(4, 600))
    b = 2 * np.sin(2 * u[0]) + u[1] / 2
    table = pd.DataFrame({"c": 2 * np.cos(b) + u[2] / 2, "a": u[0], "alone": u[3], "b": b})
    found = method.discover(table / table.std(), 0)["graph"]
    assert np.argwhere(found).tolist() == [[1, 3], [3, 0]]


def test_steins_estimate_gives_a_gaussians_curvature():
    x = np.random.default_rng(0).normal(size=(800, 2)) * [1, 2]
    np.testing.assert_allclose(np.median(score.hessian_diagonal(x), axis=0), [-1, -0.25], rtol=0.25)


def defaults(function):
    return {name: each.default for name, each in signature(function).parameters.items()}


def test_dagma_has_its_authors_defaults():
    ours, theirs = defaults(dagma_linear.discover), defaults(dagma_linear.DagmaLinear.fit)
    assert (ours["l1"], ours["threshold"]) == (theirs["lambda1"], theirs["w_threshold"])
    assert list(dagma_linear.DEFAULT_S) == theirs["s"]


def test_score_has_its_authors_defaults():
    """Those of `SCORE` in stein.py of github.com/paulrolland1307/SCORE, which their demo calls."""
    ours = defaults(score.discover)
    assert (ours["normalize_var"], ours["alpha"], score.RIDGE) == (False, 1e-3, 1e-3)


@pytest.mark.parametrize(("options", "leaf"), [({}, 0), ({"normalize_var": True}, 1)])
def test_score_divides_a_curvature_by_its_mean_only_if_asked(monkeypatch, options, leaf):
    # The first column varies less, but more for its size.
    curvature = -np.array([[1.0, 100], [2, 110]])
    monkeypatch.setattr(score, "hessian_diagonal", lambda x: curvature)
    table = simulate(np.array([[0, 1.0], [0, 0]]), np.random.default_rng(0).normal(size=(200, 2)))
    assert np.argwhere(score.discover(table, 0, **options)["graph"]).tolist() == [[1 - leaf, leaf]]


@pytest.mark.parametrize("profile", ["full", "paper"])
@pytest.mark.parametrize(
    ("name", "authors"),
    [
        ("DAGMA", {"l1": 0.03, "threshold": 0.3}),
        ("SCORE", {"normalize_var": False, "alpha": 1e-3, "knots": 8}),  # 10 basis functions.
    ],
)
def test_a_grid_starts_with_the_authors_default_which_so_wins_a_tie(profile, name, authors):
    grid = Workspace(profile).settings("leaderboard").recipes[name].grid
    assert points(grid)[0] == authors and all(len(values) > 1 for values in grid.values())
