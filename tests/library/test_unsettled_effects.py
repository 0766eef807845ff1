"""An interval has no width only where the user's graph or knowledge says that there is no path."""

from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import pc_engine as pce
from pc_engine.command.report.answer import of_effect

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
HERE = Path(__file__).parent


def confounded(rows=1000):
    """The effect of t on y is 2."""
    z, u, v = np.random.default_rng(0).normal(size=(3, rows))
    return pd.DataFrame({"z": z, "t": z + u, "y": 2 * (z + u) - 6 * z + v})


def weak(seed=4):
    """The effect of t on y is 0.12, too little for an edge."""
    rng = np.random.default_rng(seed)
    t = rng.integers(0, 2, 400)
    return pd.DataFrame({"t": t, "y": 0.12 * t + rng.normal(size=400), "w": rng.normal(size=400)})


def found(guessed, known=""):
    graph = nx.DiGraph(found=True)
    graph.add_edges_from(guessed.split(), why="non-Gaussian")
    graph.add_edges_from(known.split(), why="knowledge")
    return graph


def effect_of(graph, table, treatment="t", outcome="y", **more):
    model = pce.CausalModel(graph, mechanism="linear").fit(table)
    return model.effect(treatment, outcome, control=0, treated=1, **more)


def slope(table, *covariates):
    return sm.OLS(table.y, sm.add_constant(table[["t", *covariates]])).fit().params["t"]


def interval(table, *covariates):
    fitted = sm.OLS(table.y, sm.add_constant(table[["t", *covariates]])).fit()
    return fitted.conf_int().loc["t"].tolist()


def test_the_example_without_knowledge_leads_with_its_doubt_after_saving_too(tmp_path):
    table = pce.read_table(HERE.parents[1] / "examples" / "trial.csv")
    model = pce.CausalModel(pce.discover(table), mechanism="linear").fit(table)
    effect = model.effect("dose", "recovery", control=1, treated=2)
    assert not effect.settled and effect.range[0] <= 3 <= effect.range[1]
    assert repr(effect).startswith("Effect: not settled")
    headline = of_effect(effect, model._fit.schema["recovery"]).headline
    assert "not settled" in headline and "95%" not in headline
    model.save(tmp_path / "model", rows=True)
    assert pce.load(tmp_path / "model").effect("dose", "recovery", control=1, treated=2) == effect


@pytest.mark.parametrize("arrows", ["zt zy ty", "zt zy yt", "tz yz yt", "tz zy ty", "tz yz ty"])
def test_however_the_arrows_were_guessed_the_range_is_the_same(arrows):
    effect = effect_of(found(arrows), table := confounded())
    assert not effect.settled and {"t", "y"} in map(set, effect.open_edges)
    assert effect.range == pytest.approx((interval(table)[0], interval(table, "z")[1]), abs=0.02)
    assert effect.low < effect.high


def test_a_chain_that_was_found_backwards_keeps_its_mediator():
    t, u, v = np.random.default_rng(0).normal(size=(3, 1000))
    table = pd.DataFrame({"t": t, "m": t + u, "y": 2 * (t + u) + v})
    assert effect_of(found("ym mt"), table).value == pytest.approx(slope(table))


def test_the_range_spans_every_set_of_many_guessed_neighbours():
    rng, names = np.random.default_rng(0), list("abcdefghij")
    table = pd.DataFrame(rng.normal(size=(500, 10)), columns=names)
    table["t"] = table.sum(axis=1) / 4 + rng.normal(size=500)
    table["y"] = 3 * table.t + table[names] @ np.resize([1, -1], 10) + rng.normal(size=500)
    effect = effect_of(found(" ".join(f"{n}t {n}y" for n in names), known="ty"), table)
    ones = table.assign(one=1)
    slopes = [
        np.linalg.lstsq(ones[["t", "one", *some]], table.y)[0][0]
        for size in range(11)
        for some in combinations(names, size)
    ]
    first = effect.questions[0]
    ends = min(first.yes + first.no), max(first.yes + first.no)
    # A preview holds the final answer's interval too.
    assert min(slopes) - 0.2 < ends[0] < min(slopes) and max(slopes) < ends[1] < max(slopes) + 0.2
    assert effect.range[0] <= ends[0] and ends[1] <= effect.range[1]


@pytest.mark.parametrize("passed", [lambda d: d, lambda d: d.dag, lambda d: d.to_networkx()])
@pytest.mark.parametrize("options", [{}, {"method": "gradient", "steps": 20}])
def test_a_missed_edge_gives_a_regressions_estimate(passed, options):
    graph = pce.discover(table := weak(), **options)
    effect = effect_of(passed(graph), table)
    assert not graph.dag.edges and not effect.settled and effect.range[0] < 0
    assert effect.value == pytest.approx(slope(table)) and effect.low < 0.12 < effect.high


def test_cells_drawn_without_the_missed_edge_do_not_shrink_its_estimate():
    graph, table = pce.discover(weak()), weak().assign(y=lambda t: t.y.mask(t.index % 2 == 0))
    assert effect_of(graph, table).value == pytest.approx(slope(table.dropna()))


def test_a_constant_is_no_evidence_of_no_effect():
    table = weak().assign(t=1)
    with pytest.raises(pce.InputError, match="'t' does not vary"):
        effect_of(pce.discover(table), table)


@pytest.mark.parametrize(
    ("knowledge", "certain"),
    [
        ({"tiers": ["y", "t"]}, True),
        ({"no_effects": ["t"]}, True),
        ({"no_causes": ["y"]}, True),
        ({"require": ["yw", "wt"]}, True),
        ({"require": ["wy"], "complete": True}, True),
        ({"forbid": ["ty", "wy"]}, True),
        ({"cannot_change": ["ty"]}, True),
        ({"forbid": ["ty"]}, False),
        ({"tiers": ["t", "y"]}, False),
    ],
)
def test_only_knowledge_makes_a_found_graphs_zero_certain(tmp_path, knowledge, certain):
    lists = {key: x if x is True else [list(n) for n in x] for key, x in knowledge.items()}
    lists |= {key: x for key, x in knowledge.items() if key.startswith("no_")}
    graph = pce.discover(table := weak(), knowledge=pce.Knowledge(**lists))
    pce.CausalModel(graph, mechanism="linear").fit(table).save(tmp_path / "model")
    effect = pce.load(tmp_path / "model", table).effect("t", "y")
    assert (effect.low == effect.high == 0) == certain


def test_known_directions_settle_it_and_a_guess_elsewhere_does_not_matter():
    table = confounded().assign(a=lambda t: t.z + np.random.default_rng(1).normal(size=1000))
    effect = effect_of(found("az", known="zt zy ty"), table)
    assert effect.settled and effect.range == (effect.value,) * 2 and not effect.notes


def test_a_wrong_guess_past_the_treatment_unsettles_it():
    t, u, v = np.random.default_rng(0).normal(size=(3, 1000))
    table = pd.DataFrame({"t": t, "y": t + u, "c": 2 * (t + u) + v})
    effect = effect_of(found("cy", known="ty"), table)
    assert not effect.settled and effect.value == pytest.approx(slope(table))
    assert [(question.source, question.target) for question in effect.questions] == [("t", "c")]
    assert effect_of(found("yc", known="ty"), table).settled


def test_ones_own_graph_gives_an_exact_zero_unless_an_undirected_edge_leaves_room():
    graph, table = nx.DiGraph(["zt", "zy", "yt"]), confounded()
    effect = effect_of(graph, table)
    assert effect.settled and effect.low == effect.high == 0
    graph.edges["y", "t"]["directed"] = False
    effect = effect_of(graph, table)
    assert not effect.settled and effect.range == pytest.approx((0, slope(table, "z")))
    assert effect.low < 2 < effect.high


def test_a_path_through_a_column_that_was_left_out_is_not_no_path():
    table = confounded().assign(m=[f"note {i}" for i in range(1000)])
    assert effect_of(nx.DiGraph(["tm", "my"]), table).value == pytest.approx(slope(table))


def test_the_graph_of_a_castle_estimator_is_a_found_one():
    table = confounded(200)

    def effect(knowledge, *ends):
        net = pce.CastleRegressor(knowledge, epochs=2, hidden=[8], random_state=0)
        return effect_of(net.fit(table[["z", "t"]], table.y).graph_, table, *ends)

    assert not effect(None, "t", "y").settled and not effect(None, "y", "t").settled
    own = nx.DiGraph(["zt", "zy", "ty"])
    assert effect(own, "t", "y").settled and effect(own, "y", "t").high == 0


def test_a_model_of_format_1_says_that_it_cannot_tell_whose_graph_it_has():
    effect = pce.load(HERE / "saved" / "format-1.pce").effect("bend", "z")
    assert effect.value == 0 and "fit the model again" in effect.notes[-1]
