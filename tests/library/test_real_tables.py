"""Categories, counts, odd noise, curves and empty cells, against the models that made them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import special, stats
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import pc_engine as pce

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GRADES = np.array(["high", "low", "mid"])
XY = nx.DiGraph(["xy"])


def mixed(rows=4000, seed=0, x=None):
    rng = np.random.default_rng(seed)
    drawn, gumbel, u, rank = (
        rng.normal(size=rows), rng.gumbel(size=(rows, 3)), rng.random(rows), rng.random(rows)
    )  # fmt: skip
    x = drawn if x is None else np.full(rows, x)
    return pd.DataFrame(
        {
            "x": x,
            "grade": GRADES[(np.outer(x, [1, -1, 0]) + gumbel).argmax(axis=1)],
            "ill": u < special.expit(1.5 * x - 0.5),
            "visits": stats.poisson.ppf(rank, np.exp(0.3 + 0.6 * x)).astype(int),
        }
    )


@pytest.fixture(scope="module")
def model():
    return pce.CausalModel(nx.DiGraph(("x", n) for n in ["grade", "ill", "visits"])).fit(mixed())


def test_each_column_gets_its_own_energy(model):
    found = model.check().mechanisms
    assert found.kind.tolist() == ["continuous", "categorical", "binary", "count"]
    ours, truth = model.sample(20_000, do={"x": 1}), mixed(20_000, 1, x=1.0)
    assert ours.dtypes.drop("x").equals(truth.dtypes.drop("x"))
    for name in ("grade", "ill", "visits"):
        shares = [table[name].value_counts(normalize=True) for table in (ours, truth)]
        assert shares[0].sub(shares[1], fill_value=0).abs().max() < 0.025


def test_the_weights_are_scikit_learns(model):
    table, at = mixed(), [[0.7]]
    x, sample = table[["x"]].to_numpy(), model.sample(200_000, do={"x": 0.7})
    theirs = LogisticRegression(C=1e6).fit(x, table.grade).predict_proba(at)[0]
    np.testing.assert_allclose(sample.grade.value_counts(True)[GRADES], theirs, atol=0.004)
    mean = PoissonRegressor(alpha=0).fit(x, table.visits).predict(at)[0]
    assert sample.visits.mean() == pytest.approx(mean, abs=0.01)


def test_discrete_counterfactuals_have_the_true_joint_distribution(model):
    facts, truth = mixed(20_000, 2), mixed(20_000, 2, x=0.5)
    ours = model.counterfactual(facts, {"x": 0.5})
    for name in ("grade", "ill", "visits"):
        joint = [pd.crosstab(facts[name], t[name], normalize=True) for t in (ours, truth)]
        assert joint[0].sub(joint[1], fill_value=0).abs().max(axis=None) < 0.015
    assert_frame_equal(model.counterfactual(facts, {"x": facts.x}), facts)


@pytest.mark.parametrize(
    ("curve", "form"),
    [
        (lambda a, b: a - b, "linear"),
        (lambda a, b: a * b + a**2, "polynomial"),
        (lambda a, b: np.sin(3 * a) + b, "spline"),
        (lambda a, b: 2 * np.abs(a + b), "mlp"),
    ],
)
def test_held_out_rows_choose_the_form(curve, form):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 3000))
    table = pd.DataFrame({"a": a, "b": b, "y": curve(a, b) + 0.3 * noise})
    model = pce.CausalModel(nx.DiGraph(["ay", "by"])).fit(table)
    found = model.check().mechanisms.loc["y"]
    assert found.mechanism == form
    assert found.held_out_r2 == pytest.approx(1 - 0.09 / table.y.var(), abs=0.03)
    truth = curve(0.5, b) + 0.3 * noise
    assert (model.counterfactual(table, {"a": 0.5}).y - truth).abs().mean() < 0.07


def test_causes_that_multiply_in_one_arm_give_each_rows_effect(tmp_path):
    rng = np.random.default_rng(0)
    causes, treated = rng.normal(size=(1000, 20)), rng.random(1000) < 0.3
    without, under = np.exp(1 + 0.2 * causes.sum(axis=1)), causes[:, 0]
    outcome = np.where(treated, under, without) + 0.3 * rng.normal(size=1000)
    table = pd.DataFrame(causes).add_prefix("x").assign(t=treated, y=outcome)
    model = pce.CausalModel(nx.DiGraph([name, "y"] for name in table.columns[:-1])).fit(table)
    model.save(tmp_path / "model")
    found = pce.load(tmp_path / "model").counterfactual(table[treated], {"t": False}).y
    assert (found - (outcome - under + without)[treated]).abs().median() < 0.2


@pytest.mark.parametrize("noise", [stats.expon(), stats.uniform(), stats.t(3), stats.dweibull(4)])
def test_noise_need_not_be_gaussian(noise):
    x = np.random.default_rng(0).normal(size=4000)
    model = pce.CausalModel(XY).fit(pd.DataFrame({"x": x, "y": x + noise.rvs(4000, 1)}))
    assert stats.kstest(model.sample(10_000, do={"x": 0}).y, noise.cdf).statistic < 0.035


def test_answers_stay_within_a_columns_range():
    rng = np.random.default_rng(0)
    x = rng.uniform(18, 90, 1000)
    z = (x - 54) / 20 + rng.normal(size=(4, 1000))
    table = pd.DataFrame({"x": x, "cost": np.exp(z[0]), "share": special.expit(2 * z[1])})
    table["stars"] = (3 + z[2]).round().clip(1, 5).astype(int)
    table["pack"] = np.array([10, 25, 100])[np.digitize(z[3], [-0.5, 0.5])]
    model = pce.CausalModel(nx.DiGraph(("x", name) for name in table.columns[1:])).fit(table)
    for answer in [model.sample(5000), *(model.counterfactual(table, {"x": v}) for v in (19, 89))]:
        assert answer.x.between(18, 90).all() and (answer.cost >= 0).all()
        assert answer.share.between(0, 1).all()
        assert set(answer.stars) <= {1, 2, 3, 4, 5} and set(answer.pack) <= {10, 25, 100}


def test_a_small_change_to_whole_numbers_survives_rounding():
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    table = pd.DataFrame({"x": x, "y": (100 + 3 * x + 2 * noise).round().astype(int)})
    answer = pce.CausalModel(XY).fit(table).counterfactual(table, {"x": x + 0.1})
    assert answer.y.dtype == int and (answer.y - table.y).mean() == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("because", ["chance", "child"])
def test_weights_and_variances_come_back_from_a_table_with_holes(because):
    rng = np.random.default_rng(0)
    whole = pd.DataFrame(rng.normal(size=(6000, 3)).cumsum(axis=1), columns=list("xyz"))
    holes = rng.random(whole.shape) < 0.3
    if because == "child":  # Complete rows alone would give a slope of 0.75.
        holes = np.outer(whole.z > 0.5, [False, True, False])
    with pytest.warns(UserWarning, match=f"{holes.sum()} empty cell.*drawn"):
        model = pce.CausalModel(nx.DiGraph(["xy", "yz"])).fit(whole.mask(holes))
    for cause, result in ("xy", "yz"):
        low, high = (model.sample(9, do={cause: value}, seed=0)[result] for value in (0, 1))
        np.testing.assert_allclose(high - low, 1, atol=0.05)
        effect = model.effect(cause, result, control=0, treated=1)
        assert abs(effect.value - 1) < 3 * effect.se < 0.3
    np.testing.assert_allclose(model.noise_.sd, 1, atol=0.05)

    rows = whole.head(1500)
    expected, empty = (rows.x + rows.z) / 2, rows.assign(y=np.nan)
    assert (model.fill(empty).y - expected).std() == pytest.approx(0.5**0.5, abs=0.05)
    assert (model.fill(empty, draws=25).y - expected).std() < 0.2
    assert_frame_equal(model.fill(empty)[["x", "z"]], rows[["x", "z"]])


def test_a_curve_and_its_labels_come_back_from_a_table_with_holes():
    rng = np.random.default_rng(0)
    x, sex = rng.normal(size=3000), rng.choice(["f", "m"], 3000)
    whole = pd.DataFrame(
        {"x": x, "sex": sex, "y": x**2 + 3 * (sex == "m") + rng.normal(0, 0.3, 3000)}
    )
    holed = whole.mask(rng.random(whole.shape) < 0.2)
    model = pce.CausalModel(nx.DiGraph([("x", "y"), ("sex", "y")])).fit(holed)
    assert model.effect("x", "y", control=0, treated=1.5).value == pytest.approx(2.25, abs=0.1)
    assert model.noise_.sd["y"] == pytest.approx(0.3, abs=0.04)
    filled = model.fill(holed)
    assert filled.notna().all(axis=None)
    assert (filled.sex == sex)[holed.x.notna() & holed.y.notna()].mean() > 0.99
    assert model.counterfactual(holed.head(50), {"sex": "m"}).notna().all(axis=None)


DTYPES = ["Int64", "Float32", "uint8", "category", "str", "object", "string", "int64[pyarrow]"]


@settings(max_examples=15)
@given(types=st.lists(st.sampled_from(DTYPES), min_size=2, max_size=2), top=st.integers(2, 30))
def test_any_dtype_works_and_the_table_is_not_changed(types, top):
    x = np.random.default_rng(top).integers(top, size=80)
    table = pd.DataFrame({"x": x, "y": np.roll(x, 1) % 3}, index=range(160, 0, -2))
    table = table.astype(dict(zip("xy", types, strict=True)))
    before, model = table.copy(), pce.CausalModel(XY).fit(table)
    answer = model.counterfactual(table, {"x": table.x.iloc[0]})
    assert answer.index.equals(table.index) and set(answer.y.astype(float)) <= {0, 1, 2}
    assert_frame_equal(table, before)


def test_the_checks_find_a_missing_edge_and_no_other():
    a, u, v, w = np.random.default_rng(0).normal(size=(4, 2000))
    table = pd.DataFrame({"a": a, "b": a + u, "c": a + u + v, "d": np.where(w > 0, "y", "n")})
    chain = nx.DiGraph(["ab", "bc"])
    chain.add_node("d")
    checks = pce.CausalModel(chain).fit(table).check()
    assert checks.denied.empty and checks.tested == 4
    denied = pce.CausalModel(chain).fit(table.assign(c=table.c + a**2 / 2)).check().denied
    assert denied[["variable", "other", "given"]].to_numpy().tolist() == [["c", "a", ("b",)]]
