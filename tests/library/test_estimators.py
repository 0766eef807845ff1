"""Estimates and intervals, against statsmodels, closed forms and simulated truths."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit

import pc_engine as pce
from benchmarks.datasets import designs
from pc_engine.command.main import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
rng = np.random.default_rng


def fit(edges, table, hidden=(), mechanism="auto", **design):
    graph = nx.DiGraph(edges.split())
    return pce.CausalModel(graph, hidden=hidden, mechanism=mechanism).fit(table, **design)


def unit(model, **more):
    return model.effect("t", "y", control=0, treated=1, **more)


def near(effect, truth, most):
    """Whether it is within three standard errors, each of which is less than `most`."""
    return abs(effect.value - truth) < 3 * effect.se < 3 * most


def confounded(rows=1000, seed=0):
    """The effect of t on y is 2."""
    z, u = (r := rng(seed)).normal(size=(2, rows))
    t = (r.random(rows) < expit(z)) * 1
    return pd.DataFrame({"z": z, "t": t, "y": 2 * t + 3 * z + u})


def instrumented(strength=1.0, seed=0, rows=1000):
    """The effect of t on y is 2, and u is hidden."""
    z, w, x, u, v = rng(seed).normal(size=(5, rows))
    t = strength * (z + w) + x + u
    return pd.DataFrame({"z": z + x, "w": w, "x": x, "t": t, "y": 2 * t - x + 2 * u + v})


HARD = "policy", "poor overlap"


@pytest.mark.parametrize("design", [name for name in designs.DESIGNS if "weak" not in name])
def test_every_design_is_estimated_near_its_truth(design):
    from benchmarks.methods.identified_effect import estimate

    found = estimate(
        designs.simulated(design, 2000, 7 if design == "steps" else 3, seed=1000), "spline"
    )
    truth, se = designs.truth(design, 1000), (found["high"] - found["low"]) / 4
    assert abs(found["estimate"] - truth) < 3 * se < (1.2 if design in HARD else 0.75)


def test_with_lines_a_dose_is_least_squares_with_cinelli_and_hazletts_robustness_value():
    table = instrumented().assign(k=rng(1).uniform(1, 5, 1000))
    for weights in "k", None:
        effect = unit(fit("xt xy ty", table, mechanism="linear", weights=weights))
        regression = smf.wls("y ~ t + x", table, weights=table.k if weights else 1.0)
        assert effect.value == pytest.approx(regression.fit().params.t)
        assert effect.se == pytest.approx(regression.fit(cov_type="HC2").bse.t, rel=0.01)
    f = regression.fit().tvalues.t / np.sqrt(regression.df_resid)
    expected = (np.sqrt(f**4 + 4 * f**2) - f**2) / 2
    assert effect.sensitivity().robustness_value == pytest.approx(expected)
    assert effect.sensitivity().interval_robustness_value < expected


@pytest.mark.parametrize("mechanism", ["linear", "auto"])
def test_small_villages_are_fixed_effects(mechanism):
    village, (x, u) = (r := rng(0)).integers(400, size=1200), r.normal(size=(2, 1200))
    luck = r.normal(size=400)[village]
    t = (r.random(1200) < expit(luck + x)) * 1
    table = pd.DataFrame({"v": [f"v{i}" for i in village], "x": x, "t": t})
    table["y"] = t + 3 * luck + x + u
    effect = unit(fit("vt vy xt xy ty", table, mechanism=mechanism))
    theirs = smf.ols("y ~ t + x + v", table).fit()
    assert effect.value == pytest.approx(theirs.params.t, abs=0.02 if mechanism == "auto" else 1e-9)
    # The default counts each village by its rows, which costs a little precision.
    assert effect.se == pytest.approx(theirs.bse.t, rel=0.15 if mechanism == "auto" else 0.1)
    assert "within each label of 'v'" in " ".join(effect.notes)


def test_a_trial_has_the_two_by_two_tables_ratios_and_e_value():
    table = pd.DataFrame({"t": [0] * 200 + [1] * 300, "y": ["no"] * 500})
    table.loc[[*range(40), *range(200, 320)], "y"] = "yes"
    model = fit("ty", table)
    ratio, odds = (unit(model, scale=scale) for scale in ("ratio", "odds"))
    assert ratio.means == pytest.approx((0.2, 0.4))
    assert (ratio.value, odds.value) == pytest.approx((2, 8 / 3))
    assert ratio.se / 2 == pytest.approx(np.sqrt(1 / 40 - 1 / 200 + 1 / 120 - 1 / 300), rel=0.01)
    woolf = 1.96 * np.sqrt(1 / 40 + 1 / 160 + 1 / 120 + 1 / 180)
    assert (odds.low, odds.high) == pytest.approx(8 / 3 * np.exp([-woolf, woolf]), rel=0.01)
    assert ratio.sensitivity().e_value == pytest.approx(2 + np.sqrt(2))
    assert "odds that 'y' is 'yes'" in str(odds) and model.effect("y", "t", scale="ratio").low == 1


def test_equal_clusters_give_the_t_test_of_their_means():
    village = np.repeat(np.arange(30), 20)
    y = rng(0).normal(size=30)[village] + rng(1).normal(size=600)
    table = pd.DataFrame({"v": village, "t": village % 2, "y": y})
    effect, means = unit(fit("ty", table, cluster="v")), table.groupby("v").y.mean()
    theirs = stats.ttest_ind(means[1::2], means[::2]).confidence_interval()
    assert (effect.low, effect.high) == pytest.approx(theirs, abs=0.02)
    with pytest.raises(pce.InputError, match="pass it as `cluster`"):
        unit(fit("vt vy ty", table.assign(v=table.v.astype(str) + "v"), cluster="v"))


def test_the_answer_does_not_change_with_the_seed_the_curves_form_or_saving(tmp_path):
    graph, table = (
        nx.DiGraph(["zt", "ut", "uy", "ty"]),
        instrumented().assign(v=np.arange(1000) // 5),
    )
    one, other = (
        pce.CausalModel(graph, hidden="u", **own).fit(table, weights=table.v + 9, cluster="v")
        for own in ({}, {"seed": 1, "mechanism": "spline"})
    )
    other.save(tmp_path / "model", rows=True)
    assert unit(one) == unit(pce.load(tmp_path / "model"))


@pytest.mark.parametrize("dose", [False, True])
def test_one_right_model_is_enough(dose):
    """Lines fit the treatment, and not the outcome."""
    z, u, v = (r := rng(0)).normal(size=(3, 20_000))
    t = z + v if dose else (r.random(20_000) < expit(z - 1)) * 1
    table = pd.DataFrame({"z": z, "t": t, "y": t + 2 * np.abs(z + 0.5) + u})
    assert near(unit(fit("zt zy ty", table, mechanism="linear")), 1, 0.06)


def test_a_dose_on_a_yes_or_no_outcome():
    z, v = (r := rng(0)).normal(size=(2, 8000))
    table = pd.DataFrame({"z": z, "t": z + v, "y": r.random(8000) < expit(2 * z + v - 2)})
    effect = fit("zt zy ty", table).effect("t", "y", control=-1, treated=1, scale="ratio")
    assert near(effect, expit(z - 1).mean() / expit(z - 3).mean(), 0.6)


def test_two_of_three_arms_and_the_effect_in_the_third():
    z, u = (r := rng(0)).normal(size=(2, 4000))
    arm = (np.outer(z, [0, 0.5, 1]) + r.gumbel(size=(4000, 3))).argmax(axis=1)
    table = pd.DataFrame({"z": z, "t": np.array([*"abc"])[arm], "y": arm * (1 + z) + z + u})
    model = fit("zt zy ty", table)
    assert near(model.effect("t", "y", control="a", treated="c"), 2, 0.08)
    effect = model.effect("t", "y", control="a", treated="b", given={"t": "c"})
    assert near(effect, 1 + z[arm == 2].mean(), 0.09)


def test_empty_cells_widen_the_interval_and_do_not_change_whose_effect_it_is():
    table = confounded(3000).assign(y=lambda t: t.y + 2 * t.t * t.z)
    lost = rng(1).random(3000) < expit(table.z - 1)
    whole = unit(fit("zt zy ty", table))
    for holed in (
        table.assign(y=table.y.mask(lost)),
        table.assign(z=table.z.mask(table.index < 600)),
    ):
        effect = unit(fit("zt zy ty", holed))
        assert near(effect, 2, 0.12) and effect.se > whole.se and effect.notes


def test_an_instrument_is_two_stage_least_squares_with_anderson_and_rubins_ends():
    table = instrumented(0.15)
    effect = unit(fit("xz xt xy zt ut uy ty", table, "u", "linear"))
    assert (effect.method, effect.through, effect.adjusted_for) == ("instrument", ("z",), ("x",))
    reduced, first = (smf.ols(f"{end} ~ z + x", table).fit().params.z for end in "yt")
    assert effect.value == pytest.approx(reduced / first)
    for end in effect.low, effect.high:
        test = smf.ols("r ~ z + x", table.assign(r=table.y - end * table.t)).fit(cov_type="HC2")
        assert test.pvalues.z == pytest.approx(0.05, abs=0.006)
    with pytest.raises(pce.InputError, match="found by the instrument"):
        effect.sensitivity()


def test_a_weak_instrument_still_covers():
    effects = [
        unit(fit("wt ut uy ty", instrumented(0.05, seed, 300), "u", "linear")) for seed in range(40)
    ]
    assert sum(effect.low <= 2 <= effect.high for effect in effects) >= 35
    assert any(effect.high == np.inf and "no bounds" in str(effect) for effect in effects)


def test_two_instruments_are_used_together_and_may_disagree():
    table, edges = instrumented(), "xz xt xy zt wt ut uy ty"
    effect = unit(fit(edges, table, "u"))
    assert effect.through == ("z", "w") and near(effect, 2, 0.06) and "disagree" not in str(effect)
    assert "disagree" in str(unit(fit(edges, table.assign(y=table.y + table.w), "u")))


def test_a_refusal_names_the_path_and_what_to_measure(tmp_path):
    model = fit("xt xy ut uy ty", table := instrumented().assign(u=0.0), "u")
    with pytest.raises(pce.InputError, match=r"'t' ← 'u' → 'y'.*Measure 'u'"):
        unit(model)
    with pytest.raises(pce.InputError, match="'u' is latent"):
        model.counterfactual(table, {"x": 0})
    assert model.sample(5000)[["t", "y"]].corr().y.t == pytest.approx(
        table.t.corr(table.y), abs=0.02
    )
    (path := tmp_path / "graph.dagitty").write_text("dag { t -> y  t <-> y }")
    with pytest.raises(pce.InputError, match=r"'t' ↔ 'y'.*what causes both"):
        unit(pce.CausalModel(path).fit(table))
    with pytest.raises(pce.InputError, match="Measure 'u'"):
        unit(fit("ut uy ty", table.assign(u=[f"note {i}" for i in range(1000)])))


def test_rows_from_an_experiment_need_no_adjustment():
    u, v, w = rng(0).normal(size=(3, 2000))
    t = np.where(was_set := np.arange(2000) < 1000, v, u + v)
    table = pd.DataFrame({"t": t, "y": 2 * t + 3 * u + w, "set": np.where(was_set, "t", "")})
    effect = unit(fit("ut uy ty", table, "u", mechanism="linear", interventions={"t": was_set}))
    assert near(effect, 2, 0.15) and "1,000 rows in which 't' was set" in str(effect)
    for same in ("set", pd.DataFrame({"t": was_set, "y": False})):
        assert unit(fit("ut uy ty", table, "u", mechanism="linear", interventions=same)) == effect


@pytest.mark.parametrize(("mechanism", "wider"), [("linear", 1), ("auto", 4)])
def test_the_front_door_and_mediation_of_a_dose(mechanism, wider):
    u, v, w, e = rng(0).normal(size=(4, 3000))
    table = pd.DataFrame({"t": u + v, "m": 0.5 * (u + v) + w})
    effect = unit(
        fit("ut uy tm my", table.assign(y=3 * table.m + 2 * u + e), "u", mechanism=mechanism)
    )
    assert effect.method == "front door" and near(effect, 1.5, 0.07 * wider)
    model = fit("tm my ty", table.assign(y=3 * table.m - table.t + e), mechanism=mechanism)
    parts = model.mediation("t", "y", through="m", control=0, treated=1)
    assert near(parts.direct, -1, 0.03 * wider) and near(parts.indirect, 1.5, 0.07 * wider)
    assert parts.direct.value + parts.indirect.value == pytest.approx(parts.total.value)


def test_mediation_with_an_interaction_and_what_it_refuses():
    t, (u, v, w) = rng(0).integers(2, size=4000), rng(1).normal(size=(3, 4000))
    table = pd.DataFrame({"t": t, "k": w, "m": 1 + t + u, "y": t + (1 + t + u) * (1 + 2 * t) + v})
    parts = fit("tm my ty", table).mediation("t", "y", through=["m"])
    assert near(parts.direct, 3, 0.1) and near(parts.indirect, 3, 0.15)
    assert "Indirect effect: " in str(parts)
    with pytest.raises(pce.InputError, match="'m' ← 'k' → 'y'"):
        fit("tk km ky tm my", table).mediation("t", "y", through=["m"])
    with pytest.raises(pce.InputError, match="no directed path"):
        fit("tm my ky", table).mediation("t", "y", through=["k"])


def test_a_subgroup_that_the_treatment_changes_comes_from_the_model_and_says_so():
    table = confounded().assign(m=lambda t: (t.t + rng(1).normal(size=1000) > 0.5) * 1)
    effect = unit(fit("zt zy ty tm", table), given={"m": 1})
    assert effect.method == "model" and near(effect, 2, 0.1) and "rests on the forms" in str(effect)


def test_effects_by_row_follow_the_truth_on_new_rows():
    question = designs.simulated("steps", 3000, 8, 1000)
    new = designs.row_effects("steps", 1000, 8, 1000)
    model = pce.CausalModel(nx.DiGraph(question.edges)).fit(question.table)
    found = model.effect_by_row(new, "t", "y")
    assert np.sqrt(np.mean((found - new.effect) ** 2)) < new.effect.std() / 3


@pytest.mark.parametrize("mechanism", ["auto", "linear"])
@pytest.mark.parametrize("rows", [8, 25])
@pytest.mark.parametrize("ends", ["ty", "zy", "zt"])
def test_a_tiny_table_gets_a_wide_interval(mechanism, rows, ends):
    effect = fit("zt zy ty", confounded(rows, 3), mechanism=mechanism).effect(*ends)
    assert effect.low < effect.value < effect.high < np.inf


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"weights": "zz"}, "Did you mean 'z'"),
        ({"weights": "z"}, "0 or more"),
        ({"weights": [1, 2]}, "each of 100 rows"),
        ({"cluster": np.ones(100)}, "at least 2 clusters"),
        ({"interventions": {"t": "z"}}, "true or false"),
        ({"interventions": {"tt": "t"}}, "Did you mean 't'"),
    ],
)
def test_a_bad_design_is_refused(design, message):
    with pytest.raises(pce.InputError, match=message):
        fit("zt zy ty", confounded(100), **design)


def test_the_command_reaches_all_of_it(tmp_path, monkeypatch, capsys):
    def run(words):
        assert main(words.split()) == 0
        return capsys.readouterr().out

    def query(words):
        return pd.read_csv(io.StringIO(run(f"query m.pce {words}")))

    monkeypatch.chdir(tmp_path)
    table = instrumented().assign(v=np.arange(1000) // 4, k=np.arange(1000) % 3 + 1)
    table.to_csv("t.csv", index=False)
    (tmp_path / "g.dot").write_text("digraph { x -> {z t y}; z -> t; u -> {t y}; t -> y }")
    run("fit t.csv --graph g.dot --hidden u --weights k --cluster v --out m.pce")
    model = fit("xz xt xy zt ut uy ty", table, "u", weights="k", cluster="v")
    (row,) = query("--treatment t --outcome y --control 0 --treated 1").itertuples()
    assert (row.method, row.through) == ("instrument", "z") and "instrument" in row.notes
    assert (row.value, row.low) == pytest.approx((unit(model).value, unit(model).low))
    parts = query("--treatment x --outcome t --through z")
    assert parts.part.tolist() == ["total", "direct", "indirect"]
    assert 0 < query("--treatment x --outcome t").robustness_value[0] < 1
    assert list(query("--treatment z --outcome t --by-row t.csv --keep v")) == ["v", "effect"]


@pytest.mark.parametrize(
    ("change", "design", "question", "message"),
    [
        ({"t": np.arange(100) == 0}, {}, {}, "Fewer than 2 rows"),
        ({}, {"cluster": "t"}, {}, "Fewer than 2 clusters"),
        ({"y": lambda t: t.z > 0}, {}, {"given": {"z": (None, 0)}}, "'y' does not vary"),
        ({"y": lambda t: t.t * (t.z > 1)}, {}, {"scale": "ratio"}, "no ratio"),
        ({"t": lambda t: 2 * t.z}, {}, {}, "fixes the treatment"),
        ({}, {}, {"scale": "odds"}, "has no odds"),
    ],
)
def test_what_the_rows_cannot_say_is_refused(change, design, question, message):
    model = fit("zt zy ty", confounded(100).assign(**change), **design)
    with pytest.raises(pce.InputError, match=message):
        model.effect("t", "y", **question)


def test_an_instrument_that_copies_a_covariate_is_refused():
    with pytest.raises(pce.InputError, match="instrument does not vary"):
        unit(fit("xz xy zt ut uy ty", instrumented(rows=200).assign(z=lambda t: t.x), "u"))
