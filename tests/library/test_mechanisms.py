"""What a fit makes of awkward tables, against the models that made them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import pc_engine as pce
from pc_engine.data.anomalies import suspected_codes, wild_cells

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fitted(edges, table, kinds=None, mechanism="auto", **design):
    graph = nx.DiGraph(edge.split(">") for edge in edges.split())
    return pce.CausalModel(graph, kinds=kinds, mechanism=mechanism).fit(table, **design)


def slope(model, table, cause, result):
    low, high = (model.counterfactual(table, {cause: value})[result] for value in (0, 1))
    return (high - low).mean()


def notes(model, *names):
    return " ".join(model._fit.notes_on(names))


def sites(labels, rows, seed=0):
    """A site confounds t and y. The effect of t on y is 2."""
    rng = np.random.default_rng(seed)
    site = rng.integers(labels, size=rows)
    u = rng.normal(size=labels)[site]
    t = u + rng.normal(size=rows)
    return pd.DataFrame({"site": site + 1, "t": t, "y": 2 * t + 3 * u + rng.normal(size=rows)})


def test_many_labels_give_the_fixed_effects_estimate_however_few_rows_each_has():
    table = sites(200, 500).assign(shop=np.arange(500) % 60)
    kinds = dict.fromkeys(["site", "shop"], "category")
    model = fitted("site>t site>y shop>y t>y", table, kinds, "linear")
    design = pd.get_dummies(table.drop(columns="y"), columns=["site", "shop"], dtype=float)
    assert slope(model, table, "t", "y") == pytest.approx(
        sm.OLS(table.y, design).fit().params.t, 1e-4
    )
    # The intercepts are shrunk, so samples vary a little less than the table.
    assert 0.9 < model.sample(20_000).y.std() / table.y.std() < 1.02


def test_ten_thousand_labels_are_modelled_and_more_are_refused():
    table = sites(10_000, 40_000).assign(site=lambda t: "s" + t.site.astype(str))
    model = fitted("site>t site>y t>y", table, mechanism="linear")
    assert slope(model, table, "t", "y") == pytest.approx(2, abs=0.03)
    with pytest.raises(pce.InputError, match="may have 10,000"):
        fitted("site>y", sites(11_000, 60_000), {"site": "category"})


def test_many_labels_do_not_confound_a_binary_outcome():
    table, rng = sites(300, 6000), np.random.default_rng(1)
    rest = (table.y - 2 * table.t) / 3
    table["y"] = 1 * (rng.random(6000) < expit(0.5 * table.t + rest))
    truth = (expit(0.5 + rest) - expit(rest)).mean()
    model = fitted("site>t site>y t>y", table)
    assert slope(model, table, "t", "y") == pytest.approx(truth, abs=0.025)


@pytest.mark.parametrize("labels", [5, 30, 400])
def test_codes_are_not_fitted_as_a_quantity(labels):
    model = fitted("site>t site>y t>y", table := sites(labels, 2000))
    assert slope(model, table, "t", "y") == pytest.approx(2, abs=0.08)
    assert ("codes of" in notes(model, "site")) == (labels > 5)
    drawn, sizes = model.sample(500).site, table.site.value_counts()
    assert set(drawn[drawn >= 0]) <= set(table.site)  # Rare codes appear as negative aliases.
    assert (drawn < 0).mean() == pytest.approx(sizes[sizes < 5].sum() / len(table), abs=0.06)


@pytest.mark.parametrize("curve", [np.sin, np.square, np.sign, np.zeros_like])
def test_a_whole_quantity_is_not_taken_for_codes(curve):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 90, 20_000)
    table = pd.DataFrame({"age": age, "y": curve((age - 50) / 8) + rng.normal(size=20_000)})
    assert not fitted("age>y", table, mechanism="linear")._fit.schema["age"].labels


def test_codes_that_no_child_gives_away_are_known_by_their_name_or_their_run():
    rng = np.random.default_rng(0)
    drawn = rng.geometric(0.004, 1500)
    table = pd.DataFrame({"size": drawn, "v": pd.factorize(drawn)[0], "village": drawn})
    model = fitted("size>y v>y village>y", table.assign(y=rng.normal(size=1500)), None, "linear")
    assert [column.many for column in model._fit.schema.columns] == [False, True, True, False]


@pytest.mark.parametrize(
    "draw",
    [
        lambda r: r.integers(18, 70, 200),
        lambda r: r.geometric(0.2, 200),
        lambda r: r.normal(11, 3, 200).round().clip(1, 18),
    ],
)
def test_a_quantity_that_groups_of_rows_share_stays_a_quantity(draw):
    rng, person = np.random.default_rng(0), np.arange(2000) // 10
    table = pd.DataFrame({"x": draw(rng)[person], "y": rng.normal(size=200)[person]})
    model = fitted("x>y", table.assign(y=table.y + 0.3 * rng.normal(size=2000)), None, "linear")
    assert not model._fit.schema["x"].labels
    assert (
        model.effect("x", "y").se
        > 2 * fitted("x>y", table, cluster=False, mechanism="linear").effect("x", "y").se
    )


def test_a_sorted_table_is_no_time_series():
    assert notes(fitted("t>y", sites(8, 500).sort_values("y")), "y") == ""


def test_codes_with_wide_gaps_are_only_remarked_on():
    model = fitted("site>y", sites(30, 2000).eval("site = site * 97"), mechanism="linear")
    assert "fitted as a quantity" in notes(model, "site")


def test_a_score_is_statsmodels_ordered_probit():
    x, u = np.random.default_rng(0).normal(size=(2, 1000))
    grade = np.array(["poor", "fair", "good"])[np.digitize(x + u, [-1, 0.3])]
    table = pd.DataFrame({"x": x, "grade": grade})
    fit = fitted("x>grade", table, {"grade": ["poor", "fair", "good"]}, "linear")._fit
    theirs = OrderedModel(fit.rows[:, 1], x).fit(method="bfgs", disp=False).predict(x[:, None])
    np.testing.assert_allclose(fit.equations[1].expected(fit.rows), theirs, atol=0.003)


def test_a_bounded_variable_recovers_its_latent_line():
    x, u = np.random.default_rng(0).normal(size=(2, 5000))
    table = pd.DataFrame({"x": x, "y": (100 * x + 50 * u).clip(0, None)})
    truth = (100 + 50 * u).clip(0, None)
    found = fitted("x>y", table).counterfactual(table, {"x": 1}).y
    assert (found - truth)[table.y > 0].abs().mean() < 2
    assert found.mean() == pytest.approx(truth.mean(), abs=3)


DAYS = pd.Series(pd.date_range("2021-03-01", periods=200))


@pytest.mark.parametrize(
    "day",
    [
        DAYS,
        DAYS.dt.tz_localize("Europe/Paris") + pd.Timedelta("90min"),
        DAYS.dt.to_period("D"),
        DAYS.dt.date,
        *map(DAYS.dt.strftime, ["%Y-%m-%d", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    ],
)
def test_a_date_is_a_trend_however_it_is_written(day):
    table = pd.DataFrame({"day": day, "y": np.arange(200.0) + np.arange(200) % 2 / 10})
    model = fitted("day>y", table, mechanism="linear")
    for value in (day[50], "2021-04-20"):
        assert model.counterfactual(table, {"day": value}).y.mean() == pytest.approx(50, abs=0.3)
    assert (model.counterfactual(table, {"day": day[50]}).day == day[50]).all()


@pytest.mark.parametrize(
    ("z", "kind", "message"),
    [
        (["low", "mid", "high"], "ordinal", "do not show their order"),
        (["low", "mid", "high"], ["low", "high"], "lacks 'mid'"),
        (["low", "mid", "high"], "continuous", "not numeric"),
        (["low", "mid", "high"], "binary", "allow 'categorical'"),
        (["low", "mid", "high"], "date", "not all written in one way"),
        ([-1, 0, 2.5], "skewed", "cannot be of the kind 'skewed'"),
        ([-1, 0, 2.5], "count", "cannot be of the kind 'count'"),
        ([1, 2, 3], "categry", "Did you mean 'category'"),
    ],
)
def test_a_kind_that_cannot_be_is_refused(z, kind, message):
    with pytest.raises(pce.InputError, match=message):
        fitted("z>y", pd.DataFrame({"z": z * 20, "y": range(60)}), {"z": kind})


@pytest.mark.parametrize(
    "z", [[f"note {i}" for i in range(300)], ["01/02/2024", "03/02/2024"] * 150]
)
def test_what_cannot_be_modelled_refuses_the_effects_that_need_it(z):
    table = sites(10, 300).assign(z=z)
    model = fitted("z>t z>y t>y", table)
    with pytest.raises(pce.InputError, match="'z'"):
        model.effect("t", "y")
    with pytest.raises(pce.InputError, match="'z' was left out"):
        model.counterfactual(table, {"t": 0})


def test_trees_win_on_steps_and_are_saved(tmp_path):
    a, b, c, u = np.random.default_rng(0).normal(size=(4, 3000))
    table = pd.DataFrame({"a": a, "b": b, "c": c, "y": 3.0 * (a > 0.5) * (b > 0) + c + 0.3 * u})
    fitted("a>y b>y c>y", table).save(tmp_path / "model")
    model = pce.load(tmp_path / "model", table)
    assert model.check().mechanisms.mechanism.y == "trees"
    truth = 3.0 * (b > 0) + c + 0.3 * u
    assert (model.counterfactual(table, {"a": 1}).y - truth).abs().mean() < 0.06


def test_far_outside_the_data_a_slight_curve_goes_on_as_the_plain_line():
    x, u = np.random.default_rng(0).random((2, 3000))
    table = pd.DataFrame({"x": x, "y": x + 0.05 * x**12 + 0.01 * u})
    model, (steep, _) = fitted("x>y", table), np.polyfit(x, table.y, 1)
    edge, near, far, further = (model.sample(9, do={"x": v}, seed=0).y for v in (1, 1.001, 3, 4))
    assert model.check().mechanisms.mechanism.y != "linear"
    np.testing.assert_allclose(further - far, steep, rtol=1e-4)
    assert ((near - edge) / 0.001 > 1.25).all()  # It leaves the data along its own tangent.


def test_a_count_that_grows_in_a_line_does_not_go_on_as_an_exponential(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.random(3000)
    table = pd.DataFrame({"x": x, "y": rng.poisson(2 + 30 * x)})
    fitted("x>y", table).save(tmp_path / "model")
    model = pce.load(tmp_path / "model", table)
    assert model.check().mechanisms.kind.y == "count"
    assert model.sample(2000, do={"x": 3}).y.mean() == pytest.approx(92, rel=0.15)


@pytest.fixture(scope="module")
def smokers():
    rng = np.random.default_rng(0)
    age, sex = rng.uniform(25, 75, 2000), rng.choice(["f", "m"], 2000)
    years = (age - 15) * rng.uniform(0.6, 1, 2000) - 5 * (sex == "f")
    table = pd.DataFrame({"age": age, "sex": sex, "years": years})
    table["y"] = 0.1 * age + 0.1 * years + rng.normal(size=2000)
    return fitted("age>y sex>y years>y", table), table


@pytest.mark.parametrize("given", [{}, {"sex": "f"}, {"y": 10}])
def test_variables_with_no_cause_are_drawn_together(smokers, given):
    model, table = smokers
    sample = model.sample(3000, given=given)
    like = table[(table.y - 10).abs() < 0.7] if "y" in given else table[table.sex.isin(sample.sex)]
    # A model only comes near a hard limit. Roots that were drawn apart would keep it in 68%.
    assert (sample.years < sample.age - 15).mean() > 0.94
    assert sample.years.mean() == pytest.approx(like.years.mean(), abs=1)


def test_seeing_a_root_tells_of_the_others_and_setting_it_does_not(smokers, tmp_path):
    model, table = smokers
    model.save(tmp_path / "model", rows=False)
    for own in (model, pce.load(tmp_path / "model")):
        assert own.sample(2000, given={"age": 30.5}).years.mean() == pytest.approx(10, abs=1)
        for name, other in (("age", "years"), ("years", "age")):
            mean = own.sample(4000, do={name: 30})[other].mean()
            assert mean == pytest.approx(table[other].mean(), abs=1)
    filled = model.fill(table.assign(years=np.nan, y=np.nan).head(300))
    assert filled.years.corr(filled.age) > 0.85


def test_a_variable_has_its_own_random_stream():
    table = sites(8, 300).assign(other=np.random.default_rng(1).normal(size=300))
    one, more = fitted("t>y", table), fitted("t>y t>other", table[["other", "t", "y"]])
    assert_frame_equal(more.sample(50, seed=0)[["t", "y"]], one.sample(50, seed=0))


@pytest.mark.parametrize("kind", ["continuous", "count", "bounded", "ordinal", "category"])
def test_a_weight_of_two_counts_as_two_rows(kind):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=1500)})
    table["y"] = rng.poisson(np.exp(table.x / 2)).clip(0, 4)
    weights = 1 + (table.y > table.x + 1)
    tables = {"w": table.assign(w=weights), None: table.loc[table.index.repeat(weights)]}
    one, other = (
        fitted("x>y", own, {"y": kind}, "linear", weights=w).sample(20_000, seed=0).astype(float)
        for w, own in tables.items()
    )
    np.testing.assert_allclose(one.mean(), other.mean(), atol=0.02)
    np.testing.assert_allclose(one.cov(), other.cov(), atol=0.05)


@pytest.mark.parametrize("holes", [0, 0.08])
def test_a_variable_does_not_learn_from_rows_in_which_it_was_set(holes):
    rng = np.random.default_rng(0)
    a, u, v = rng.normal(size=(3, 3000))
    b = np.where(outside := np.arange(3000) % 2 == 0, 3 * u, a + u)
    table = pd.DataFrame({"a": a, "b": b, "c": b + v})
    holed = table.assign(a=table.a.mask(rng.random(3000) < holes))
    model = fitted("a>b b>c", holed, interventions={"b": outside})
    assert slope(model, table, "a", "c") == pytest.approx(1, abs=0.07)
    assert model.sample(5000, do={"a": 0}).b.std() == pytest.approx(1, abs=0.06)


def test_shares_are_each_noises_part_of_a_linear_deviation():
    u = np.random.default_rng(0).normal(size=(4, 5000))
    table = pd.DataFrame({"a": u[0], "b": 2 * u[0] + u[1], "z": u[3]})
    table["y"] = table.b + u[2]
    rows = pd.DataFrame(
        {"a": [4, 0, 0, 2, -1], "b": [8, 8, 0, 8, 8], "y": [8, 8, -8, 10, 8], "z": 9}
    )
    shares = fitted("a>b b>y a>z", table).explain(rows.set_axis(list("vwxyz")), "y")
    truth = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.4, 0.4, 0.2], [0, 1, 0]]
    assert list(shares) == ["a", "b", "y"] and list(shares.index) == list("vwxyz")
    np.testing.assert_allclose(shares, truth, atol=0.04)


def test_a_rare_label_is_traced_to_what_made_it_likely():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 4000))
    table = pd.DataFrame({"a": a, "b": b, "fails": rng.random(4000) < expit(2 * a + 2 * b - 6)})
    rows = pd.DataFrame({"a": [5, 0, -1], "b": [0, 5, -1], "fails": True})
    shares = fitted("a>fails b>fails", table).explain(rows, "fails")
    assert shares.idxmax(axis=1).tolist() == ["a", "b", "fails"]


@pytest.mark.parametrize(("cells", "value"), [(3, 9999), (40, -99), (5, 9999), (30, -1)])
def test_a_code_for_missing_is_refused_until_it_is_declared(cells, value):
    table = sites(8, 500).assign(age=np.arange(500) % 60 + 18)
    coded, graph = table.copy(), nx.DiGraph([("age", "t"), ("age", "y"), ("t", "y")])
    coded.loc[: cells - 1, "age"] = value
    with pytest.raises(pce.InputError, match=f"{value} in 'age'"):
        pce.CausalModel(graph).fit(coded)
    declared = pce.CausalModel(graph, missing={"age": [value]}).fit(coded)
    emptied = pce.CausalModel(graph).fit(coded.replace({"age": {value: np.nan}}))
    assert declared.effect("t", "y").value == emptied.effect("t", "y").value
    assert "empty cell" not in notes(pce.CausalModel(graph, missing=[]).fit(coded), "age")


def test_a_wild_cell_is_named_on_the_answers_that_rest_on_it():
    table = sites(8, 500).assign(age=np.arange(500) % 60 + 18)
    table.loc[0, "age"] = 4321
    model = fitted("age>t age>y t>y", table, mechanism="linear")
    assert "1 wild" in notes(model, "age") and notes(model, "t", "y") == ""
    assert "wild" in " ".join(model.effect("t", "y").notes)


@settings(max_examples=30)
@given(seed=st.integers(0, 999), rows=st.integers(1, 2000))
def test_honest_columns_have_no_odd_cells(seed, rows):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    for values in (z, np.exp(z / 2), (70 + 8 * z).round(), z.round(), rng.poisson(0.1, rows) * 1.0):
        assert not wild_cells("x", values)[0].any() and not suspected_codes(values)


def test_a_repeated_identifier_makes_clusters_even_outside_the_graph():
    table = sites(8, 300).assign(patient_id=np.arange(300) // 3, row_id=range(300))
    unasked, asked = (
        fitted("t>y", table, **own).effect("t", "y") for own in ({}, {"cluster": "patient_id"})
    )
    assert unasked.se == pytest.approx(asked.se)
    assert "'patient_id'" in (said := " ".join(unasked.notes)) and "row_id" not in said
    assert notes(fitted("t>y", table, cluster="patient_id")) == ""
