"""What holds of every estimator and of the search, whatever the table."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from causaldata import nhefs_complete
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats
from scipy.special import expit

import pc_engine as pce

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 480
SEEDS = given(seed=st.integers(0, 999))
FEW = settings(max_examples=3, deadline=None, derandomize=True, database=None, phases=["generate"])
# For each estimator: the graph, in which u is hidden, and whether the treatment has labels.
STUDIES = {
    "weighting": ("xt xy ct cy ty", True),
    "dose": ("xt xy ct cy ty", False),
    "fixed effects": ("xt xy gt gy ty", False),
    "instrument": ("xt xy zt ut uy ty", False),
    "front door": ("xt xy ut uy tm my", True),
}


def table_of(seed, labelled, rows=ROWS):
    r = np.random.default_rng(seed)
    x, z, *noise = r.normal(size=(5, rows))
    c, g = r.integers(3, size=rows), r.integers(rows // 8, size=rows)
    t = x / 2 + z + (c == 1) / 2 + noise[0]
    t = (r.random(rows) < expit(t)) * 1 if labelled else t
    m = t + noise[1]
    table = pd.DataFrame({"x": x, "z": z, "t": t, "m": m, "y": m + np.sin(2 * x) + c + noise[2]})
    return table.assign(c=[f"c{k}" for k in c], g=[f"g{k}" for k in g])


def fit(edges, table):
    graph = nx.DiGraph(list(map(tuple, edges.split())))
    return pce.CausalModel(graph, hidden=["u"] * ("u" in graph)).fit(table)


def respelt(table, seed):
    """Give the labels other names, which sort in another order."""
    r = np.random.default_rng(seed)
    names = {c: dict(zip(own := table[c].unique(), r.permutation(own), strict=True)) for c in "cg"}
    return table.assign(**{c: table[c].map(own) for c, own in names.items()})


CHANGES = {
    "rows": lambda table, seed: table.sample(frac=1, random_state=seed),
    "columns": lambda table, seed: table.sample(frac=1, axis=1, random_state=seed),
    "units": lambda table, _: table.assign(x=1.8 * table.x + 32, z=table.z / 1e3, m=table.m * 60),
    "labels": respelt,
}


@pytest.mark.parametrize("study", STUDIES)
@FEW
@SEEDS
def test_no_estimate_depends_on_order_units_or_spelling(study, seed):
    edges, labelled = STUDIES[study]

    def ends(table, edges=edges, unit=1):
        effect = fit(edges, table).effect("t", "y", control=0, treated=1)
        return np.array([effect.value, effect.low, effect.high]) / unit

    first = ends(table := table_of(seed, labelled))
    same = pytest.approx(first, abs=(first[2] - first[1]) / 80)  # A twentieth of an error.
    for name, change in CHANGES.items():
        assert ends(change(table, seed)) == same, name
    assert ends(table.assign(y=1000 * table.y), unit=1000) == same
    assert ends(table, " ".join(edges.split()[::-1])) == same


@FEW
@SEEDS
def test_no_graph_depends_on_order_units_or_spelling(seed):
    def graph(table):
        return {*pce.discover(table).to_networkx().edges}

    first = graph(table := table_of(seed, labelled=False, rows=1000))
    assert len(first) >= 5
    for name, change in CHANGES.items():
        assert graph(change(table, seed)) == first, name


@pytest.mark.parametrize("labelled", [True, False])
@FEW
@SEEDS
def test_effects_counterfactuals_and_samples_agree(labelled, seed):
    table = table_of(seed, labelled, rows=1500).drop(columns=["z", "g"])
    model = fit("xt xy ct cy tm my", table)
    effect = model.effect("t", "y", control=0, treated=1)
    rows = [model.counterfactual(table, {"t": t}, seed=0) for t in (0, 1)]
    drawn = [model.sample(4000, do={"t": t}, seed=0) for t in (0, 1)]
    for control, treated in rows, drawn:
        assert abs(treated.y.mean() - control.y.mean() - effect.value) < 3.5 * effect.se
    assert stats.ks_2samp(rows[1].y, drawn[1].y).pvalue > 1e-3
    assert_frame_equal(rows[1][["x", "c"]], table[["x", "c"]])
    assert_frame_equal(model.counterfactual(table, {"t": table.t}), table)


@pytest.mark.parametrize("study", STUDIES)
def test_a_saved_model_gives_the_same_effect(study, tmp_path):
    edges, labelled = STUDIES[study]
    model = fit(edges, table := table_of(0, labelled))
    model.save(tmp_path / "model")
    assert pce.load(tmp_path / "model", table).effect("t", "y") == model.effect("t", "y")


@pytest.mark.parametrize("labelled", [True, False])
def test_a_sham_treatment_is_seldom_significant(labelled):
    """It follows real covariates. Right intervals fail this in one test of 300."""
    table = nhefs_complete.load_pandas().data[["age", "wt71", "smokeintensity", "wt82_71"]]
    table = table.set_axis(list("abcy"), axis=1).astype(float)
    lean, significant = stats.zscore(table[list("abc")]) @ np.array([0.5, -0.4, 0.3]), 0
    for r in map(np.random.default_rng, range(30)):
        t = lean + r.logistic(size=len(table))
        effect = fit("at bt ct ay by cy ty", table.assign(t=t > 0 if labelled else t)).effect(
            "t", "y"
        )
        significant += not effect.low < 0 < effect.high
    assert significant <= 5
