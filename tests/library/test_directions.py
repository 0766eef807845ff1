"""Discovery on tables that break its assumptions: a direction needs a model that fits."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pc_engine as pce
from benchmarks.datasets import messy
from pc_engine.discovery import held_out
from pc_engine.discovery.design import Design, spline_columns
from pc_engine.discovery.equal_noise import CHANCE_RANGE, chance_of_equal_noise
from pc_engine.discovery.independence import independence_p_value, orthonormal
from pc_engine.discovery.interventions import experiments

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
rng = np.random.default_rng


def described(found):
    return {
        f"{e.source}>{e.target}" if e.directed else "-".join(sorted([e.source, e.target])): e.why
        for e in found.edges.itertuples()
    }


def chain(columns, rows=2000, seed=0):
    """Each column is the last plus Gaussian noise of one size."""
    return pd.DataFrame(rng(seed).normal(size=(rows, columns)).cumsum(axis=1)).add_prefix("x")


def collider(rows=1500):
    u = rng(0).normal(size=(4, rows))
    c = u[0] + u[1] + u[2]
    return pd.DataFrame({"a": u[0], "b": 3 * u[1], "c": c, "d": c + 2 * u[3]})


def p_value(x, y):
    fitted = orthonormal(x[:, None])
    probes = orthonormal(np.column_stack([x, spline_columns(x[:, None])]))
    return independence_p_value(y - y.mean() - fitted @ (y @ fitted), fitted, probes)


@pytest.mark.parametrize("noise", ["normal", "exponential", "uniform", "laplace"])
def test_the_test_of_independence_keeps_its_level_and_has_power(noise):
    draws = [(rng(s).normal(size=500), getattr(rng(s + 999), noise)(size=500)) for s in range(200)]
    assert np.mean([p_value(x, x + e) < 0.05 for x, e in draws]) <= 0.08
    spread = [p_value(x, x + (e - e.mean()) * np.exp(x / 3)) for x, e in draws[:20]]
    assert np.median(spread) < 1e-3


def test_held_out_errors_are_those_of_refitting():
    x, y, folds = rng(0).normal(size=(60, 3)), rng(1).normal(size=(60, 1)), np.arange(60) % 3
    ones = np.column_stack([np.ones(60), x])
    slopes = [np.linalg.lstsq(np.delete(ones, i, 0), np.delete(y, i, 0))[0] for i in range(60)]
    refitted = [(y[i] - ones[i] @ slopes[i]) ** 2 for i in range(60)]
    first = orthonormal(x[:, :2])
    more = orthonormal(x[:, 2:] - first @ (first.T @ x[:, 2:]))
    np.testing.assert_allclose(held_out._errors(orthonormal(x), [], y)[0], refitted)
    np.testing.assert_allclose(held_out._errors(first, [more], y)[1], refitted)
    x, y = x - x.mean(axis=0), y - y.mean()
    slope = np.linalg.lstsq(x[folds > 0], y[folds > 0])[0]
    errors = held_out._fold_errors(orthonormal(x), y, folds)[folds == 0]
    np.testing.assert_allclose(errors, (y - x @ slope)[folds == 0] ** 2, atol=0.02)


def test_few_arrows_are_backwards_in_messy_tables():
    right = backwards = wrong = 0
    for seed in range(200, 212):
        table, truth = messy.load(seed)
        found = pce.discover(table)
        arrows = found.edges.query("directed")[["source", "target"]].to_numpy()
        right += sum(truth.has_edge(a, b) for a, b in arrows)
        backwards += sum(truth.has_edge(b, a) for a, b in arrows)
        wrong += len(nx.symmetric_difference(nx.Graph(truth), nx.Graph(found.dag)).edges)
    assert right >= 50 and backwards <= right / 10 and wrong <= 15


@settings(max_examples=8)
@given(seed=st.integers(0, 999))
def test_knowledge_is_honoured_on_ranks(seed):
    table = messy.load(seed, "ER2-6", 300)[0]
    a, b, c, d, e, f = rng(seed).permutation(list(table)).tolist()
    known = pce.Knowledge(tiers=[[a, d], [c]], require=[(a, b)], forbid=[(e, d)], no_effects=[f])
    found = pce.discover(table, knowledge=known)
    allowed, required = known.constraints(table)
    either = nx.to_numpy_array(found.to_networkx(), weight=None).astype(bool)
    assert nx.is_directed_acyclic_graph(found.dag)
    assert (either <= allowed).all() and (required <= either).all()


@pytest.mark.parametrize("column", "abcd")
def test_a_skewed_column_leaves_the_graph_as_it_was(column):
    table = collider()
    table[column] = np.exp(stats.zscore(table[column]))
    found = pce.discover(table)
    assert set(described(found)) == {"a>c", "b>c", "c>d"} and "ranks" in found.notes[-1]


@pytest.mark.parametrize("spoil", [np.exp, lambda y: y.clip(0), np.round, lambda y: y > 0])
def test_skew_floors_and_rounding_do_not_make_an_effect_the_cause(spoil):
    for seed in range(4):
        x, noise = rng(seed).normal(size=(2, 2000))
        found = pce.discover(pd.DataFrame({"x": x, "y": spoil(0.7 * x + 0.7 * noise)}))
        assert set(described(found)) in ({"x-y"}, {"x>y"})


def test_noise_that_grows_with_its_cause_directs_the_edge():
    x, noise = rng(0).normal(size=(2, 2000))
    table = pd.DataFrame({"y": x + noise * np.exp(np.tanh(2 * x)), "x": x})
    assert described(pce.discover(table)) == {"x>y": "changing spread"}


def test_a_misfit_both_ways_directs_nothing():
    hidden = rng(0).exponential(size=3000)
    table = pd.DataFrame(hidden[:, None] + rng(1).uniform(-1, 1, (3000, 2)), columns=["a", "b"])
    assert described(pce.discover(table)) == {"a-b": ""}


def test_regression_errors_direct_only_a_pair_with_no_other_edge():
    x, noise, other = rng(0).normal(size=(3, 2000))
    table = pd.DataFrame({"y": np.exp(0.7 * x + 0.7 * noise), "x": x})
    found = pce.discover(table)
    assert described(found) == {"x>y": "regression error"} and not found.edges.known.any()
    assert "rule of thumb" in found.notes[-1]
    assert described(pce.discover(table.assign(w=x + other))) == {"x-y": "", "w-x": ""}


def test_equal_noise_needs_more_columns_than_chance_could_give():
    asked = {"method": "order", "assumptions": ["equal noise"]}
    for scale in (1, 0.5):
        assert described(pce.discover(chain(2) * [1, scale], **asked)) == {"x0-x1": ""}
    assert not pce.discover(chain(6)).edges.directed.any()
    found = pce.discover(chain(6), **asked)
    assert described(found) == {f"x{i}>x{i + 1}": "equal noise" for i in range(5)}
    assert "depend on the units" in found.notes[-1]


def test_the_chance_of_equal_noise_is_an_upper_bound():
    rows, log_variances = 300, rng(0).uniform(0, CHANCE_RANGE, (100_000, 4))
    statistic = rows / 2 * 4 * log_variances.var(axis=1)
    assert 0 < np.mean(statistic < stats.chi2.isf(1e-3, 3)) < chance_of_equal_noise(4, rows) < 0.2


def test_thousands_of_rows_buy_no_edge_and_a_u_shape_is_found():
    u = rng(0).normal(size=(4, 15_000))
    a = np.exp(u[0])
    b = (u[0] + u[1]).clip(0)
    table = pd.DataFrame({"a": a, "b": b, "c": np.tanh(2 * b) + u[2] / 4, "d": u[0] ** 2 + u[3]})
    edges = {frozenset(edge) for edge in pce.discover(table).dag.edges}
    assert edges == {frozenset("ab"), frozenset("bc"), frozenset("ad")}


def test_a_weak_edge_stays_if_no_misfit_could_have_made_it():
    treated = rng(0).integers(0, 2, 20_000)
    outcome = np.exp(0.12 * treated + rng(1).normal(size=20_000))
    assert len(pce.discover(pd.DataFrame({"t": treated, "y": outcome})).edges) == 1


@pytest.mark.parametrize("value", [15, 60, 9876, -1e9])
@pytest.mark.parametrize("column", "ac")
def test_one_wild_cell_does_not_change_the_graph(column, value):
    table = collider()
    table.loc[3, column] = value
    found = pce.discover(table)
    assert described(found) == described(pce.discover(collider()))
    assert (f"cell(s) of {column!r}" in " ".join(found.notes)) == (value != 15)


@pytest.mark.parametrize(
    ("copy", "repeats"),
    [
        (lambda t: 100 * t.a, "'a'"),
        (lambda t: t.a + t.b, "'a', 'b'"),
        (lambda t: np.exp(-t.c), "'c'"),
    ],
)
def test_a_copy_is_left_out_with_a_note(copy, repeats):
    with pytest.warns(UserWarning, match=f"'copy' is left without edges.* in {repeats}\\."):
        found = pce.discover(collider().assign(copy=copy))
    assert described(found) == described(pce.discover(collider())) and "copy" in found.dag
    assert "'copy'" in found.dag.graph["cautions"]


def test_each_of_two_copies_names_only_its_own_original():
    notes = pce.discover(collider().assign(e=lambda t: 2 * t.a, f=lambda t: 3 * t.d)).notes
    assert sorted(re.findall("'(.)'", note) for note in notes) == [["e", "a"], ["f", "d"]]


@pytest.mark.parametrize("known", [None, pce.Knowledge(require=[("a", "c")])])
def test_the_search_ends_if_a_column_was_set_in_every_row(known):
    table = np.exp(collider(400))
    found = pce.discover(table, interventions={"c": [True] * 400}, knowledge=known)
    assert list(found.dag.pred["c"]) == (["a"] if known else [])


def test_of_two_copies_the_labels_stay_unless_the_other_is_required():
    years = rng(0).integers(1, 5, 500)
    table = pd.DataFrame({"years": years, "school": [f"s{y}" for y in years]})
    table["pay"] = years + rng(1).normal(size=500)
    assert set(described(pce.discover(table))) == {"pay-school"}
    known = pce.Knowledge(require=[("years", "pay")])
    assert set(described(pce.discover(table, knowledge=known))) == {"years>pay"}
    assert not len(pce.discover(table[["years", "school"]]).edges)


def test_columns_that_merely_drift_get_no_edge_and_a_real_link_keeps_its_own():
    steps = pd.DataFrame(rng(0).normal(size=(500, 3)), columns=["a", "b", "c"])
    walks = steps.cumsum()
    assert len(pce.discover(walks.sample(frac=1, random_state=0)).edges)
    assert pce.discover(walks).edges.empty
    linked = pce.discover(walks.assign(c=walks.a + walks.c)).edges
    assert [{*edge} for edge in zip(linked.source, linked.target, strict=True)] == [{"a", "c"}]
    assert not pce.discover(steps).notes and not pce.discover(steps.sort_values("a")).notes


def test_empty_cells_do_not_make_a_column_a_cause():
    table = collider()
    table.loc[::5, "c"] = np.nan
    assert set(described(pce.discover(table))) == {"a>c", "b>c", "c>d"}


def test_a_few_rows_of_an_experiment_make_no_direction_known():
    a, noise = rng(0).normal(size=(2, 1000))
    table = pd.DataFrame({"a": a, "b": 0.3 * a * (np.arange(1000) >= 3) + noise})
    found = pce.discover(table, interventions={"b": table.index < 3})
    assert described(found) == {"a-b": ""}


@pytest.mark.parametrize("off_target", [0, 1])
def test_experiments_direct_edges_only_if_they_move_nothing_else(off_target):
    targets = np.repeat([None, "b", "d", "b", "a"], 600)
    a, b, c, d = rng(0).normal(size=(4, 3000))
    b = b + np.where(targets == "b", 1, a)
    table = pd.DataFrame({"a": a, "b": b, "c": b + c, "d": d})
    shifts = np.repeat(rng(1).normal(size=(5, 4)), 600, axis=0)
    found = pce.discover(np.exp(table + off_target * shifts), interventions=targets)
    exact = {"a>b": "intervention", "b>c": "intervention"}
    assert described(found) == ({"a-b": "", "b-c": ""} if off_target else exact)
    assert ("batch" in found.notes[-1]) == off_target


def test_each_batch_is_an_experiment_and_scattered_rows_go_by_their_targets():
    batches = np.repeat([False, True, False], 30)[:, None]
    assert experiments(batches).tolist() == [0] * 30 + [1] * 30 + [2] * 30
    assert experiments((np.arange(90) % 2 == 1)[:, None]).tolist() == [0, 1] * 45


def test_a_resample_does_not_pass_for_a_misfit():
    u = rng(0).uniform(-1, 1, (2, 1500))
    found = pce.discover(pd.DataFrame({"a": u[0], "b": u[0] + u[1]}), bootstrap=10)
    assert described(found) == {"a>b": "non-Gaussian"} and found.edges.stability[0] >= 0.7
    design = Design.of(u.T, [0, 0], np.zeros((1500, 2), bool)).rows(np.array([4, 4, 2]))
    assert design.distinct().origin.tolist() == [2, 4]
