from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import pc_engine as pce
from benchmarks.metrics.graphs import equivalence_class
from pc_engine.effects.alternatives import Doubts
from pc_engine.graphs.graph import CausalGraph

CONFOUNDED = nx.DiGraph(["zt", "zy", "ty"])


def study(rows=2000, pull=1.0, gain=lambda z: 2):
    rng = np.random.default_rng(0)
    z = rng.normal(size=rows)
    treated = rng.random(rows) < expit(pull * z)
    y = gain(z) * treated + 3 * z + rng.normal(size=rows)
    return pd.DataFrame({"z": z, "t": np.where(treated, "yes", "no"), "y": y})


@pytest.mark.parametrize("rows", [500, 30_000])
def test_a_linear_effect_and_its_interval_are_a_regressions(rows):
    table = study(rows)
    effect = pce.CausalModel(CONFOUNDED, mechanism="linear").fit(table).effect("t", "y")
    theirs = sm.OLS(table.y, sm.add_constant(np.c_[table.t == "yes", table.z])).fit()
    assert (effect.control, effect.treated, effect.open_edges) == ("no", "yes", ())
    assert effect.range == (effect.value,) * 2
    assert effect.value == pytest.approx(theirs.params.iloc[1], abs=effect.se)
    assert effect.high - effect.low == pytest.approx(2 * 1.96 * theirs.bse.iloc[1], rel=0.2)


def test_a_subgroup_has_its_own_effect():
    table = study(4000, gain=lambda z: 2 + z)
    model = pce.CausalModel(CONFOUNDED).fit(table)
    for subgroup, z in [
        ({"z": 1}, 1),
        ({"z": (None, -1)}, table.z[table.z < -1].mean()),
        ({"t": "yes"}, table.z[table.t == "yes"].mean()),
    ]:
        effect = model.effect("t", "y", given=subgroup)
        assert abs(effect.value - 2 - z) < 3 * effect.se < 0.4


def test_an_effect_through_a_category_on_a_label():
    rng = np.random.default_rng(0)
    t = rng.integers(2, size=8000)
    m = rng.random(8000) < 0.2 + 0.5 * t
    y = np.where(rng.random(8000) < 0.1 + 0.6 * m, "cured", "ill")
    model = pce.CausalModel(nx.DiGraph(["tm", "my"])).fit(pd.DataFrame({"t": t, "m": m, "y": y}))
    effect = model.effect("t", "y", label="cured")
    assert effect.low < 0.3 < effect.high < effect.low + 0.05
    assert model.effect("t", "y").value == pytest.approx(-effect.value)


def test_poor_overlap_is_noted():
    assert pce.CausalModel(CONFOUNDED).fit(study()).effect("t", "y").notes == ()
    with pytest.warns(UserWarning, match="Poor overlap"):
        pce.CausalModel(CONFOUNDED).fit(study(pull=8)).effect("t", "y")


def test_two_treated_rows_give_an_interval_as_wide_as_two_rows_should():
    table = study().assign(t=np.arange(2000) < 2)
    effect = pce.CausalModel(CONFOUNDED).fit(table).effect("t", "y")
    assert effect.low < 0 < effect.high and effect.high - effect.value > 4 * effect.se


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_open_edges_give_a_range_and_are_named_only_if_they_matter():
    u = np.random.default_rng(0).normal(size=(4, 3000))
    table = pd.DataFrame({"t": u[0], "w": 5 * (u[0] + u[1]), "m": u[0] + 0.5 * u[2]})
    table["y"] = 2 * table.m + 3 * u[3]
    with pytest.warns(UserWarning, match="leave open"):
        model = pce.CausalModel(pce.discover(table), mechanism="linear").fit(table)
        effect = model.effect("t", "y", control=0, treated=1)
    assert -0.3 < effect.range[0] < 0 and 2 < effect.range[1] < 2.3
    assert list(map(set, effect.open_edges)) == [{"t", "y"}, {"t", "m"}]
    known = pce.discover(table, knowledge=pce.Knowledge(require=[("t", "m")]))
    assert not known.edges.directed.all()
    assert pce.CausalModel(known).fit(table).effect("t", "y").open_edges == ()


@given(seed=st.integers(0, 9999))
def test_the_graphs_tried_give_every_effect_of_the_equivalence_class(seed):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.uniform(0.5, 1, (5, 5)) * (rng.random((5, 5)) < 0.55), 1)
    mixing, marks = np.linalg.inv(np.eye(5) - weights), equivalence_class(weights != 0)
    covariance, (t, y) = mixing.T @ mixing, rng.permutation(5)[:2].tolist()

    def effect(dag):
        x = [t, *dag.pred[t]]
        slope = np.linalg.solve(covariance[np.ix_(x, x)], covariance[x, y])[0]
        return round(slope, 8) if nx.has_path(dag, t, y) else 0

    dag, every = nx.DiGraph(weights), set()
    nx.set_edge_attributes(dag, {(i, j): not marks[j, i] for i, j in dag.edges}, "directed")
    for edges in product(*[[e] if not marks[e[::-1]] else [e, e[::-1]] for e in dag.edges]):
        (other := nx.empty_graph(5, nx.DiGraph)).add_edges_from(edges)
        matrix = nx.to_numpy_array(other) != 0
        if nx.is_directed_acyclic_graph(other) and (equivalence_class(matrix) == marks).all():
            every.add(effect(other))
    doubts = Doubts(CausalGraph.from_networkx(dag))
    edges = doubts.edges_that_matter(t, y)
    assert set(map(effect, doubts.graphs_that_fit(edges))) == every
    assert bool(edges) == (len(every) > 1)


@pytest.mark.parametrize("treated", [10, 100, -100])
def test_a_dose_far_outside_the_data_takes_the_outcome_there_too(treated):
    z, u, v = np.random.default_rng(0).normal(size=(3, 1000))
    model = pce.CausalModel(CONFOUNDED).fit(pd.DataFrame({"z": z, "t": z + u, "y": 3 * z + u + v}))
    with pytest.warns(UserWarning, match="far outside"):
        effect = model.effect("t", "y", control=0, treated=treated)
    assert effect.low < treated < effect.high


def test_a_range_as_a_list_is_refused_with_the_way_out():
    model = pce.CausalModel(CONFOUNDED, mechanism="linear").fit(study(300))
    with pytest.raises(pce.InputError, match=r"as a tuple: \(least, most\)"):
        model.effect("t", "y", given={"z": [0, 1]})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_effect_with_no_sensitivity_says_why():
    model = pce.CausalModel(CONFOUNDED, mechanism="linear").fit(study(300))
    with pytest.raises(pce.InputError, match="no effect to account for"):
        model.effect("y", "t").sensitivity()
    with pytest.raises(pce.InputError, match="from `mediation`"):
        model.mediation("z", "y", through=["t"]).total.sensitivity()
