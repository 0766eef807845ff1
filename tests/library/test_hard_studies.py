"""Studies in which a careless default gives a wrong number: each is right, or refused."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from causaldata import organ_donations
from numpy.random import default_rng as rng
from scipy.signal import lfilter
from scipy.special import expit

import pc_engine as pce

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fit(edges, table, **design):
    return pce.CausalModel(nx.DiGraph(e.split(">") for e in edges.split())).fit(table, **design)


def holds(effect, truth, width=np.inf):
    return effect.low <= truth <= effect.high < effect.low + width


def sites(count, rows=2000):
    site = (r := rng(0)).integers(count, size=rows)
    t = (luck := r.normal(size=count)[site]) + r.normal(size=rows)
    y = 2 * t + 3 * luck + r.normal(size=rows)
    return pd.DataFrame({"site": [f"s{k}" for k in site], "t": t, "y": y})


def two_treated_clusters(r):
    state = np.arange(600) // 20
    y = r.normal(size=30)[state] + r.normal(size=600)
    table = pd.DataFrame({"state": state, "t": state < 2, "y": y})
    return fit("t>y", table, cluster="state").effect("t", "y"), 0


def a_threshold_beyond_both_doses(r):
    z, u, v = r.normal(size=(3, 1000))
    table = pd.DataFrame({"z": z, "t": (t := 0.6 * z + 0.8 * u), "y": (t - 0.7).clip(0) + z + v})
    return fit("z>t z>y t>y", table).effect("t", "y", control=-0.67, treated=0.67), 0


def visits_with_no_cluster_named(r):
    patient = np.arange(600) // 10
    y = r.normal(size=60)[patient] + r.normal(size=600)
    table = pd.DataFrame({"patient_id": patient, "t": patient % 2, "y": y})
    return fit("t>y", table.sample(frac=1, random_state=0)).effect("t", "y"), 0


def a_time_series(r):
    t, noise = lfilter([1], [1, -0.8], r.normal(size=(2, 1000)))
    model = fit("t>y", pd.DataFrame({"t": t, "y": t + noise}))
    return model.effect("t", "y", control=0, treated=1), 1


def poor_overlap(r):
    t = r.random(1000) < expit(4 * (z := r.normal(size=1000)))
    table = pd.DataFrame({"z": z, "t": t, "y": z + t * (1 + z**2) + r.normal(size=1000)})
    return fit("z>t z>y t>y", table).effect("t", "y"), 2


@pytest.mark.parametrize(
    "study",
    [
        two_treated_clusters,
        a_threshold_beyond_both_doses,
        visits_with_no_cluster_named,
        a_time_series,
        poor_overlap,
    ],
)
def test_intervals_hold_the_truth(study):
    """Right intervals miss more than 5 times in 30 in one test of 300."""
    assert sum(holds(*study(rng(seed))) for seed in range(30)) >= 25


@pytest.mark.parametrize("given", [None, {"t": 1}])
def test_a_difference_in_differences_says_that_it_rests_on_parallel_trends(given):
    group, after = (r := rng(1)).integers(2, size=(2, 2000))
    table = pd.DataFrame({"group": group, "after": after, "t": group * after})
    table["y"] = 2 * group + 3 * after + table.t + r.normal(size=2000)
    model = fit("group>t after>t group>y after>y t>y", table)
    effect, theirs = model.effect("t", "y", given=given), smf.ols("y ~ group + after + t", table)
    assert holds(effect, 1, 0.5) and "parallel trends" in " ".join(effect.notes)
    if given is None:
        assert effect.value == pytest.approx(theirs.fit().params.t)


def test_organ_donors_need_no_cluster_to_be_named():
    """Kessler and Roth (2014), as Huntington-Klein (2021) estimates it."""
    table = organ_donations.load_pandas().data
    table["t"] = (table.State == "California") & (table.Quarter_Num > 3)
    model = fit("State>t Quarter>t State>Rate Quarter>Rate t>Rate", table)
    assert model.effect("t", "Rate").value == pytest.approx(-0.0225, abs=1e-4)


def test_staggered_adoption_is_refused():
    state, year = np.divmod(np.arange(300), 10)
    table = pd.DataFrame({"state": [f"s{k}" for k in state], "year": 2000 + year})
    table = table.assign(t=year > 2 + state % 9, y=rng(0).normal(size=300))
    with pytest.raises(pce.InputError, match="different times"):
        fit("state>t year>t state>y year>y t>y", table).effect("t", "y")


def test_the_arms_of_a_trial_may_be_indicators():
    arm = (r := rng(0)).integers(3, size=1500)
    table = pd.DataFrame({"a": arm == 1, "b": arm == 2, "y": np.choose(arm, [0, 1, 4])})
    model = fit("a>y b>y", table.assign(y=table.y + r.normal(size=1500)))
    assert [model.effect(t, "y").value for t in "ab"] == pytest.approx([1, 4], abs=0.2)
    with pytest.raises(pce.InputError):
        model.effect(["a", "b"], "y", control=[0, 0], treated=[1, 1])


def test_a_cut_off_is_refused_by_every_query():
    x, noise = rng(0).uniform(-1, 1, (2, 1000))
    table = pd.DataFrame({"x": x, "t": (x > 0.3) * 1, "y": 2 * (x > 0.3) + 3 * x + noise})
    model = fit("x>t x>y t>y", table)
    for query in (
        lambda: model.effect("t", "y"),
        lambda: model.counterfactual(table, {"t": 1}),
        lambda: model.sample(9, do={"t": 1}),
    ):
        with pytest.raises(pce.InputError, match="discontinuity"):
            query()
    assert model.counterfactual(table, {"x": 1}).t.mean() > 0.95


def test_a_date_confounds_by_its_weekday():
    r, day = rng(0), pd.date_range("2021-01-01", periods=730)
    weekend = day.day_of_week >= 5
    table = pd.DataFrame({"day": day, "t": (r.random(730) < 0.2 + 0.6 * weekend) * 1})
    table["y"] = 100 + 20 * weekend + 5 * r.normal(size=730)
    found = pce.discover(table, knowledge=pce.Knowledge(tiers=[["day"], ["t"], ["y"]]))
    assert {*found.dag.edges} == {("day", "t"), ("day", "y")}
    model = fit("day>t day>y t>y", table)
    assert holds(model.effect("t", "y"), 0, 3)
    one, zero = (model.counterfactual(table, {"t": t}).y for t in (1, 0))
    assert abs((one - zero).mean()) < 2


def test_no_events_in_an_arm():
    table = pd.DataFrame({"t": np.arange(2000) >= 1000, "y": np.arange(2000) < 30})
    ratio = fit("t>y", table.sample(frac=1, random_state=0)).effect("t", "y", scale="ratio")
    assert ratio.value == ratio.low == 0 and 0.05 < ratio.high < 0.5
    few = pd.DataFrame({"t": np.arange(300) < 60, "y": np.arange(300) >= 292})
    assert holds(fit("t>y", few).effect("t", "y"), 0)  # Fisher's p is 0.36.


def test_many_labels_give_the_average_effect_and_not_one_weighted_by_variance():
    site = (r := rng(0)).integers(300, size=6000)
    t = r.random(6000) < np.where(site < 150, 0.5, 0.15)
    y = 4 * (site < 150) * t + r.normal(size=300)[site] + r.normal(size=6000)
    table = pd.DataFrame({"site": [f"s{k}" for k in site], "t": t, "y": y})
    assert fit("site>t site>y t>y", table).effect("t", "y").value == pytest.approx(2, abs=0.25)


def test_a_dose_may_interact_with_its_mediator():
    t, u, v = rng(0).normal(size=(3, 2000))
    table = pd.DataFrame({"t": t, "m": (m := 1 + t + u), "y": t + m + t * m + v})
    parts = fit("t>m m>y t>y", table).mediation("t", "y", through="m", control=-1, treated=1)
    assert parts.direct.value == pytest.approx(2, abs=0.5)


def test_a_confounder_that_cannot_be_read_stops_every_query():
    model = fit("site>t site>y t>y", table := sites(1500))
    for query in lambda: model.effect("t", "y"), lambda: model.counterfactual(table, {"t": 1}):
        with pytest.raises(pce.InputError, match="'site'"):
            query()


def test_a_found_graph_keeps_a_confounder_with_many_labels():
    table, tiers = sites(60), pce.Knowledge(tiers=[["site"], ["t"], ["y"]])
    model = pce.CausalModel(pce.discover(table, knowledge=tiers)).fit(table)
    one, zero = (model.counterfactual(table, {"t": t}).y for t in (1, 0))
    assert (one - zero).mean() == pytest.approx(2, abs=0.15)


def test_a_cluster_column_is_labels_whatever_its_numbers():
    r, person = rng(0), np.arange(2400) // 8
    t = r.random(2400) < expit(1.5 * (ability := r.normal(size=300)[person]))
    table = pd.DataFrame({"nr": np.sort(r.choice(12_000, 300, replace=False))[person], "t": t})
    table["y"] = t + 2 * ability + r.normal(size=2400)
    assert holds(fit("nr>t nr>y t>y", table, cluster="nr").effect("t", "y"), 1, 0.4)


def test_a_guess_against_the_found_arrows_is_not_settled():
    a, b, noise = rng(0).normal(size=(3, 2000))
    table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    assert not pce.CausalModel(pce.discover(table)).fit(table).effect("c", "a").settled


def links(table, **options):
    return {"".join(sorted(edge)) for edge in pce.discover(table, **options).dag.edges}


def test_a_search_reads_numbered_weekdays_as_labels():
    day = (r := rng(0)).integers(7, size=1000)
    a, b = np.array([0, 3, -1, 2, -2, 4, 1])[day] + r.normal(size=(2, 1000))
    assert links(pd.DataFrame({"w": day, "a": a, "b": b})) == {"aw", "bw"}


def test_a_search_finds_causes_that_matter_only_together():
    a, b = (r := rng(0)).choice([-1, 1], (2, 3000))
    assert links(pd.DataFrame({"a": a, "b": b, "y": a * b + r.normal(size=3000)})) == {"ay", "by"}


def test_minus_one_beside_zero_and_one_is_a_value():
    a = (r := rng(0)).choice([-1, 0, 1], 1000, p=[0.45, 0.1, 0.45])
    b, c = 2 * (a == -1) + r.normal(size=(2, 1000))
    table = pd.DataFrame({"a": a, "b": b, "c": c})
    assert links(table) == links(table.assign(a=a + 2)) == {"ab", "ac"}


def test_normed_scores_get_no_arrows():
    chain = lfilter([0.91**0.5], [1, -0.3], rng(0).normal(size=(2000, 9)))[:, 1:]
    edges = pce.discover(pd.DataFrame(100 + 15 * chain).round(1)).edges
    assert len(edges) == 7 and not edges.directed.any()


def test_measures_of_one_hidden_size_get_few_arrows():
    """Every pair is linked, and the links that a search drops as weak must direct nothing."""
    arrows = 0
    for r in map(rng, range(5)):
        sizes = r.normal(size=(3000, 1)) + r.normal(size=(3000, 8)) * r.uniform(0.1, 0.6, 8)
        arrows += pce.discover(pd.DataFrame(np.exp(sizes))).edges.why.str.contains("collider").sum()
    assert arrows <= 5


def test_a_cause_with_a_copy_is_refused_by_every_query():
    metres, noise = rng(0).normal(size=(2, 500))
    table = pd.DataFrame({"metres": metres, "feet": metres / 0.3048, "y": metres + noise})
    model = fit("metres>y feet>y", table)
    for query in (
        lambda: model.effect("metres", "y"),
        lambda: model.counterfactual(table, {"metres": 1}),
        lambda: model.sample(9, do={"metres": 1}),
    ):
        with pytest.raises(pce.InputError):
            query()
    linked = fit("metres>feet metres>y feet>y", table).counterfactual(table, {"metres": 1})
    assert linked.y.mean() == pytest.approx(1, abs=0.15)


def test_a_label_that_a_site_fixes_has_only_that_edge(tmp_path):
    table = sites(60).pipe(lambda own: own.assign(region="r" + own.site.str[-1]))
    found = pce.discover(table)
    assert [*found.dag.pred["region"], *found.dag.succ["region"]] == ["site"]
    for suffix in "gml", "graphml", "csv", "dot":
        found.save(path := tmp_path / f"graph.{suffix}")
        assert "site" in pce.CausalModel(path).fit(table).effect("t", "y").adjusted_for
