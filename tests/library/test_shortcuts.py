"""Each quick way to a result, beside the plain one."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng as rng
from scipy import sparse, stats
from sklearn.neural_network import MLPRegressor

import pc_engine as pce
from pc_engine.discovery import parents
from pc_engine.discovery.design import Design
from pc_engine.discovery.held_out import HeldOut
from pc_engine.discovery.orders import search
from pc_engine.regression import stacking
from pc_engine.regression.ridge import IDENTITY, LOGIT, ridge
from pc_engine.scm import augmentation
from pc_engine.scm.kinds.normal import OPEN, Interval
from pc_engine.scm.sampling import Chain
from pc_engine.scm.solvers.regression import flexible
from pc_engine.scm.solvers.regression.learning import learn

seeds = st.integers(0, 999)


@settings(max_examples=10)
@given(seed=seeds)
def test_a_search_that_forgets_finds_the_same_graph_with_its_true_energy(seed):
    weights = np.triu(rng(seed).normal(size=(8, 8)) * (rng(seed).random((8, 8)) < 0.4), 1)
    numbers = rng(seed).normal(size=(400, 8)) @ np.linalg.inv(np.eye(8) - weights)
    numbers[:, 2] = pd.qcut(numbers[:, 2], 4, labels=False)
    design = Design.of(numbers, [0, 0, 4, 0, 0, 0, 0, 0], np.zeros(numbers.shape, bool)).curved()
    problem = design.problem(8.0, pce.Knowledge(require=[(5, 1)]).constraints(range(8)))
    memo = parents.new_memo(problem)
    small = memo._replace(keys=np.zeros(2, np.int64), energies=np.empty((2, 8)))
    found, forgetful = (search(problem, np.arange(8), 3, rng(0), own) for own in (memo, small))
    assert found.dag[5, 1] and (found.dag == forgetful.dag).all()

    def energy(child, own):
        x = design.columns[:, [*design.own(own), *design.own(own, curved=True)]]
        left = (y := design.columns[:, design.own([child])]) - x @ np.linalg.lstsq(x, y)[0]
        penalty = problem.penalties[child, own].sum() * 400 / (398 - x.shape[1])
        return 400 * np.linalg.slogdet(left.T @ left / 400)[1] + penalty

    energies = (energy(child, np.flatnonzero(own)) for child, own in enumerate(found.dag.T))
    assert found.energy == pytest.approx(sum(energies))


@pytest.mark.parametrize("way", ["exact", "by slopes", "by mechanisms"])
def test_every_way_of_moving_hidden_cells_gives_the_gaussian_conditional(way):
    weights = np.array([[0, 1.5, -1, 0], [0, 0, 0.8, 0], [0, 0, 0, 2], [0, 0, 0, 0]])
    table = rng(0).normal(size=(50_000, 4)) @ (mixing := np.linalg.inv(np.eye(4) - weights))
    equations = pce.CausalModel(nx.DiGraph(weights), mechanism="linear").fit(table)._fit.equations
    state, seen = (
        np.tile([0, 0, 0, 3.0], (8000, 1)),
        np.tile([False, False, False, True], (8000, 1)),
    )
    chain = Chain(equations, seen, rng(1))
    for blanket in chain._blankets:
        assert blanket.is_gaussian
        blanket.is_gaussian = way == "exact"
        if way == "by mechanisms":
            blanket.slopes = [None] * len(blanket.slopes)
    chain.sweep(state, [1.0] * 100)
    covariance = mixing.T @ mixing
    gain = covariance[:3, 3] / covariance[3, 3]
    np.testing.assert_allclose(state[:, :3].mean(axis=0), 3 * gain, atol=0.06)
    left = covariance[:3, :3] - np.outer(gain, covariance[3, :3])
    np.testing.assert_allclose(np.cov(state[:, :3].T), left, rtol=0.06, atol=0.03)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_empty_cells_leave_the_noise_its_shape():
    a, noise = rng(0).exponential(size=(2, 4000)) - 1
    table = pd.DataFrame({"a": a, "b": 1.5 * a + noise}).mask(rng(1).random((4000, 2)) < 0.3)
    drawn = pce.CausalModel(nx.DiGraph(["ab"])).fit(table).sample(50_000, do={"a": 1}, seed=0).b
    assert [drawn.mean(), drawn.std(), drawn.skew()] == pytest.approx([1.5, 1, 2], rel=0.15)


@pytest.mark.parametrize("link", [IDENTITY, LOGIT])
def test_sparse_intercepts_are_indicator_columns(link):
    x, free = np.split(rng(0).normal(size=(900, 4)), [3], axis=1)
    labels, weights = 1.0 * (rng(1).integers(9, size=(900, 1)) == range(8)), rng(2).random(900)
    y = 1.0 * (x[:, 0] + free[:, 0] + labels @ np.linspace(-2, 2, 8) > rng(3).logistic(size=900))
    both, thin = np.hstack([x, labels]), sparse.csr_array(labels)
    np.testing.assert_allclose(
        ridge(x, free, thin, y, weights, link).predict(x, free, thin),
        ridge(both, free, None, y, weights, link).predict(both, free, None),
        atol=1e-9,
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_covariances_turn_away_no_edge_that_the_rows_would_add(seed, monkeypatch):
    x = rng(seed).normal(size=(1500, 9))
    for j in range(1, 9):  # A line can find only the first of each two effects.
        x[:, j] += x[:, j - 1] / 2 + (j > 2) * np.cos(x[:, j - 3]) * rng([seed, j]).random()
    held_out = HeldOut(Design.of(x, [0] * 9, np.zeros(x.shape, bool)))
    chain, known = np.eye(9, k=1, dtype=bool), pce.Knowledge().constraints(range(9))
    question = chain, np.arange(9), known, 0.02, 0.01
    quick = held_out.completed(*question)
    monkeypatch.setattr(HeldOut, "_fitted_gain", lambda *_: 1)
    np.testing.assert_array_equal(quick, held_out.completed(*question))
    assert quick.sum() > chain.sum()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_choosing_again_only_near_curves_gives_the_forms_of_choosing_everywhere(monkeypatch):
    a, b, c, d, e = rng(0).normal(size=(5, 1500))
    table = pd.DataFrame({"a": a, "b": a + b, "c": c, "d": c + d / 2})
    table["e"] = 2 * np.tanh(2 * table.d) + e / 2
    holed, graph = table.mask(rng(1).random(table.shape) < 0.3), nx.DiGraph(["ab", "cd", "de"])

    def curved():
        equations = pce.CausalModel(graph).fit(holed)._fit.equations
        return [own.column.name for own in equations if own.mechanism.form != "linear"]

    assert curved() == ["e"]
    monkeypatch.setattr(augmentation, "_beyond_gaussian_lines", lambda _: set(range(5)))
    assert curved() == ["e"]


def test_fixed_intercepts_are_unpenalised_columns():
    x, labels = rng(0).normal(size=(400, 30)), 1.0 * (rng(1).integers(9, size=(400, 1)) == range(8))
    y = x.sum(axis=1) / 20 + labels @ np.linspace(-0.3, 0.3, 8) + rng(2).normal(size=400)
    thin, none, weights = sparse.csr_array(labels), x[:, :0], np.ones(400)
    fitted = ridge(x, none, thin, y, weights, IDENTITY, fixed_intercepts=True)
    expected = ridge(x, labels, None, y, weights, IDENTITY).predict(x, labels, None)
    np.testing.assert_allclose(fitted.predict(x, none, thin), expected, atol=1e-6)


def sites(seed, count, binary):
    """Sites of 30 rows confound, and so does a step in z. Also return the true effect."""
    own, rows = rng(seed), 30 * count
    level = own.normal(size=count)[site := own.integers(count, size=rows)]
    z = 0.7 * level + own.normal(size=rows)
    t = 1 * (0.7 * level + 0.4 * (z > 0.5) > own.logistic(size=rows))
    y = t + (mean := level + (z > 0.5) - 1) + own.normal(size=rows)
    table = pd.DataFrame(
        {"site": site.astype(str), "z": z, "t": t, "y": 1 * (y > 0) if binary else y}
    )
    graph = nx.DiGraph([("site", "t"), ("site", "y"), "zt", "zy", "ty"])
    model = pce.CausalModel(graph, kinds={"site": "category"}, mechanism="spline").fit(table)
    return model, (stats.norm.cdf(mean + 1) - stats.norm.cdf(mean)).mean() if binary else 1


@pytest.mark.parametrize("count", [51, 200])
def test_the_trees_of_an_effect_read_no_column_for_each_of_many_labels(count, monkeypatch):
    widths, boost = set(), stacking.boost
    monkeypatch.setattr(stacking, "boost", lambda x, *a: widths.add(x.shape[1]) or boost(x, *a))
    sites(0, count, binary=False)[0].effect("t", "y")
    assert widths == {1, 2}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("count", [11, 50, 200])
def test_many_small_sites_leave_no_bias(count, binary):
    errors = []
    for model, truth in (sites(seed, count, binary) for seed in range(16)):
        effect = model.effect("t", "y")
        errors.append((effect.value - truth) / effect.se)
    assert abs(np.mean(errors)) < 0.7  # Shrunk intercepts leave over 1.


def test_a_refit_beside_labels_ends_where_a_fresh_fit_does():
    model, counts = sites(0, 60, binary=True)[0], rng(1).standard_exponential(1800)
    equation, state = model._fit.equations[-1], model._fit.rows
    bare = type(equation.mechanism)(equation.mechanism.parents, terms=equation.mechanism.terms)
    warm, fresh = (
        learn(equation.kind, own, state, counts)[1](state) for own in (equation.mechanism, bare)
    )
    assert np.std(warm - fresh) < 0.25 * np.std(fresh - equation.mechanism(state))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_hidden_layer_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(flexible, "MLP_STEPS", 10)  # After that, rounding sends them apart.
    x = rng(0).normal(size=(500, 3))
    y = np.column_stack([np.abs(x[:, 0] + x[:, 1])])
    options = {"activation": "tanh", "solver": "lbfgs", "alpha": flexible.MLP_PENALTY}
    theirs = MLPRegressor(
        hidden_layer_sizes=[flexible.HIDDEN], max_iter=10, random_state=4, **options
    )
    theirs.fit(x, y[:, 0])
    expected = np.vstack([theirs.coefs_[0], theirs.intercepts_[0]])
    np.testing.assert_allclose(flexible._hidden_layer(x, y, 4), expected, atol=1e-3)


def test_a_mass_is_right_in_the_bulk_and_far_beyond_it():
    low = np.array([-1, 5, 30, 36, 40, 900.0])
    found = Interval(low, np.full(len(low), OPEN)).log_mass()
    np.testing.assert_allclose(found, stats.norm.logsf(low))
