"""The laws of a structural causal model, for every kind of variable and both solvers."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import special, stats

import pc_engine as pce
from pc_engine.scm.kinds import KINDS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = 3000
GRADES = pd.CategoricalDtype(["low", "mid", "high", "top"], ordered=True)
START = pd.Timestamp("2020-01-01")


def normal(x, rng):
    return x + 0.7 * rng.normal(size=len(x))


def heads(x, rng):
    return rng.random(len(x)) < special.expit(1.5 * x - 0.5)


def label(x, rng):
    return (np.outer(x, [1, -1, 0]) + rng.gumbel(size=(len(x), 3))).argmax(axis=1)


def days(x, rng):
    return START + pd.to_timedelta((100 * normal(x, rng)).round(), "D")


# Each case: the kind that must be found, how m follows from x, and the model's options.
CASES = {
    "continuous": ("continuous", lambda x, rng: x + rng.gumbel(size=len(x)), {}),
    "whole": ("continuous", lambda x, rng: (5 * normal(x, rng)).round().astype(int), {}),
    "date": ("date", days, {}),
    "date in text": ("date", lambda x, rng: days(x, rng).strftime("%d/%m/%Y"), {}),
    "count": ("count", lambda x, rng: rng.negative_binomial(3, 1 / (1 + np.exp(0.6 * x))), {}),
    "bounded": ("bounded", lambda x, rng: normal(x, rng).clip(0, 1.5), {}),
    "skewed": ("skewed", lambda x, rng: np.exp(0.7 * normal(x, rng)), {}),
    "mostly zero": ("mostly zero", lambda x, r: heads(x - 1, r) * np.exp(normal(x / 2, r)), {}),
    "binary": ("binary", heads, {}),
    "score": ("ordinal", lambda x, rng: 1 + np.digitize(normal(x, rng), [-1, -0.8, 0.5, 0.7]), {}),
    "ordered labels": (
        "ordinal",
        lambda x, r: pd.Categorical.from_codes(np.digitize(normal(x, r), [-1, 0, 1]), dtype=GRADES),
        {},
    ),
    "category": ("categorical", lambda x, rng: np.array(list("bca"))[label(x, rng)], {}),
    "many labels": (
        "many labels",
        lambda x, rng: [f"v{k:02}" for k in 20 * label(x, rng) + rng.integers(20, size=len(x))],
        {},
    ),
    "trees": ("continuous", lambda x, rng: normal(2.0 * (x > 0.3), rng), {"mechanism": "trees"}),
    "relaxed line": (
        "continuous",
        normal,
        {"recipe": "paper", "mechanism": "linear", "epochs": 30},
    ),
    "relaxed curve": ("continuous", lambda x, r: normal(np.tanh(2 * x), r), {"epochs": 20}),
}


def as_numbers(column):
    """An order-preserving number for each value, whatever its type."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.isin(GRADES.categories).all():
        return column.astype(GRADES).cat.codes.to_numpy(float)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float)
    if column.dtype.kind == "M" or "/" in column.iloc[0]:
        return (pd.to_datetime(column, dayfirst=True) - START).dt.days.to_numpy(float) / 100
    return column.map(lambda text: int(text[1:]) / 20 if text[1:] else ord(text) - 97).to_numpy()


def simulated(case, rows=ROWS, seed=0, x=None):
    """x → m → y ← w."""
    rng = np.random.default_rng(seed)
    drawn, w, u = rng.normal(size=(3, rows))
    table = pd.DataFrame({"x": drawn if x is None else np.full(rows, x), "w": w})
    table["m"] = CASES[case][1](table.x.to_numpy(), rng)
    return table.assign(y=as_numbers(table.m) + w + 0.5 * u)


@cache
def fitted(case):
    table = simulated(case)
    return pce.CausalModel(nx.DiGraph(["xm", "my", "wy"]), **CASES[case][2]).fit(table), table


def distance(one, other):
    """The largest gap between the two distributions of m, or of y."""
    gaps = (stats.ks_2samp(as_numbers(one[n]), as_numbers(other[n]), method="asymp") for n in "my")
    return max(gap.statistic for gap in gaps)


def no_change_returns_the_row(case, model, table, _):
    assert_frame_equal(model.counterfactual(table, {}), table, check_exact=True)
    same = model.counterfactual(table, {"x": table.x, "m": table.m})
    assert_frame_equal(same, table, check_exact=True)
    # A change that is too small to matter tests that abduction finds noise that leads back.
    nudged = model.counterfactual(table, {"x": table.x + 1e-9})
    np.testing.assert_allclose(as_numbers(nudged.m), as_numbers(table.m), atol=1e-6)


def setting_what_would_have_been_changes_nothing(case, model, table, _):
    one = model.counterfactual(table, {"x": 1})
    assert_frame_equal(model.counterfactual(table, {"x": 1, "m": one.m}), one, atol=1e-7)
    one = model.sample(500, do={"x": 1}, seed=0)
    assert_frame_equal(model.sample(500, do={"x": 1, "m": one.m}, seed=0), one, atol=1e-7)


def what_keeps_its_parents_keeps_its_value(case, model, table, _):
    other = model.counterfactual(table, {"x": table.x.where(table.index % 2 == 0, -1.0)})
    still = as_numbers(other.m) == as_numbers(table.m)
    assert still[::2].all() and not still.all()
    assert other.w.equals(table.w) and other.y[still].equals(table.y[still])
    assert (other.y != table.y)[~still].all()


def counterfactuals_follow_the_intervention(case, model, table, _):
    ours = model.counterfactual(simulated(case, 8000, 1)[lambda t: t.x.abs() < 3], {"x": 1})
    assert distance(ours, model.sample(8000, do={"x": 1}, seed=0)) < 0.04
    assert distance(ours, simulated(case, 8000, 2, x=1.0)) < 0.06


def samples_look_like_the_data(case, model, table, _):
    sample = model.sample(8000, seed=0)
    assert distance(sample, table) < 0.04
    assert (sample.m.dtype == table.m.dtype) or isinstance(table.m.dtype, pd.CategoricalDtype)
    ranks = [stats.spearmanr(t.x, as_numbers(t.m)).statistic for t in (sample, table)]
    assert ranks[0] == pytest.approx(ranks[1], abs=0.05)


def means_are_those_of_the_draws(case, model, table, _):
    fit, sample = model._fit, model.sample(20_000, do={"x": 0.5}, seed=0)
    column, state = fit.schema["m"], fit.schema.encode(sample)
    expected, drawn = fit.equation(column).expected(state[:1])[0], state[:, column.position]
    if column.labels:
        shares = np.bincount(drawn.astype(int), minlength=len(expected)) / len(drawn)
        np.testing.assert_allclose(expected, shares, atol=0.012)
    else:
        assert expected[0] == pytest.approx(drawn.mean(), abs=0.05 * drawn.std())


def a_saved_model_gives_the_same_answers(case, model, table, folder):
    for rows in (True, False):
        model.save(folder / "model", rows=rows)
        again = pce.load(folder / "model")
        for ask in (
            lambda m: m.sample(100, seed=1),
            lambda m: m.counterfactual(table.head(100), {"x": 5}),
            lambda m: m.abduce(table.head(100)),
        ):
            assert_frame_equal(ask(again), ask(model), check_exact=True)


LAWS = [
    no_change_returns_the_row,
    setting_what_would_have_been_changes_nothing,
    what_keeps_its_parents_keeps_its_value,
    counterfactuals_follow_the_intervention,
    samples_look_like_the_data,
    means_are_those_of_the_draws,
    a_saved_model_gives_the_same_answers,
]


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.__name__)
@pytest.mark.parametrize("case", CASES)
def test_every_kind_and_both_solvers_keep_the_laws(case, law, tmp_path):
    law(case, *fitted(case), tmp_path)


def test_each_kind_is_found_and_has_a_case():
    found = {case: fitted(case)[0]._fit.equations[2].kind.name for case in CASES}
    assert found == {case: kind for case, (kind, *_) in CASES.items()}
    assert set(found.values()) == set(KINDS)


@pytest.mark.parametrize("case", list(CASES)[:13])
def test_the_errors_and_curvatures_are_derivatives_of_the_loss(case):
    fit = fitted(case)[0]._fit
    equation, state, step = fit.equations[2], fit.rows[:200], 1e-4
    kind, x, eta = equation.kind, state[:, equation.position], equation.mechanism(state)
    counts = np.linspace(0.5, 1.5, len(x))
    loss, unit = kind.loss(x, eta, counts), np.eye(kind.width)[-1] * step
    up, down = (kind.loss(x, eta + shift, counts) for shift in (unit, -unit))
    slope = (up.total - down.total) / (2 * step)
    assert -counts @ loss.errors[:, -1] == pytest.approx(slope, rel=1e-3, abs=1e-3)
    bend = (down.errors - up.errors)[:, -1].mean() / (2 * step)
    assert kind.curvature(x, eta)[:, -1].mean() == pytest.approx(bend, rel=0.05, abs=2e-4)
    for shift, claimed in zip(np.eye(len(kind.parameters)) * step, loss.gradient, strict=True):
        up, down = (
            kind.with_parameters(kind.parameters + s).loss(x, eta, counts) for s in (shift, -shift)
        )
        assert claimed == pytest.approx((up.total - down.total) / (2 * step), rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("case", list(CASES)[:13])
def test_a_condition_on_a_child_gives_the_rows_that_meet_it(case):
    model, _ = fitted(case)
    free = model.sample(100_000, seed=0)
    value = free.y.quantile(0.8)
    near = free.iloc[(free.y - value).abs().argsort()[:2500]]
    given = model.sample(4000, given={"y": value}, seed=0)
    gaps = (stats.ks_2samp(as_numbers(given[n]), as_numbers(near[n])).statistic for n in "xm")
    assert max(gaps) < 0.06
