"""What an effect asks of an expert, and what it guesses meanwhile."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import pc_engine as pce
from pc_engine.effects.study import Study
from pc_engine.graphs.graph import CausalGraph, Edge, Kind

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def linear(rows=2000, seed=0, **weights):
    """`ab=2` is an edge from a to b with that slope."""
    rng, dag = np.random.default_rng(seed), nx.DiGraph(list(map(tuple, weights)))
    table = pd.DataFrame(index=range(rows))
    for node in nx.topological_sort(dag):
        table[node] = rng.normal(size=rows) + sum(
            weights[parent + node] * table[parent] for parent in dag.pred[node]
        )
    return table


def effect_of(table, arrows="", lines="", knowledge=None, ends="ty"):
    """The graph was found, with guessed `arrows` and undirected `lines`."""
    edges = [Edge(*pair) for pair in arrows.split()]
    edges += [Edge(*pair, Kind.UNDIRECTED) for pair in lines.split()]
    graph = replace(CausalGraph.of(table, edges, found=True), knowledge=knowledge)
    return pce.CausalModel(graph, mechanism="linear").fit(table).effect(*ends, control=0, treated=1)


def slope(table, *covariates):
    return sm.OLS(table.y, sm.add_constant(table[["t", *covariates]])).fit().params["t"]


def asked(effect):
    return [question.source + question.target for question in effect.questions]


Y_LAST = pce.Knowledge(cannot_change=[("y", "t")])


def test_the_question_that_moves_the_answer_most_comes_first_and_an_idle_one_never():
    table = linear(at=1, ay=1, bt=1, by=-6, ct=1, td=1, ty=2)
    effect = effect_of(table, "at ay bt by ct td ty")
    assert asked(effect) == ["yt", "tb", "ta"]
    supposed, strong, _ = effect.questions
    assert supposed.yes == (0, 0)
    assert strong.yes == pytest.approx(sorted([slope(table), slope(table, "a")]), abs=0.04)
    assert strong.no == pytest.approx(sorted([slope(table, "b"), slope(table, *"ab")]), abs=0.04)
    assert repr(effect).splitlines()[0].startswith("Effect: not settled")
    assert "Can t change b?" in repr(effect)


def test_a_common_cause_whose_edge_was_missed_is_asked_about():
    table = linear(zt=0.3, zy=3, ty=2)
    effect = effect_of(table, "zy ty", knowledge=Y_LAST)
    assert asked(effect) == ["tz"]
    settled = effect_of(table, "zy ty", knowledge=effect.questions[0].answered(False, Y_LAST))
    assert settled.settled and settled.value == pytest.approx(slope(table, "z"))


def test_a_guess_that_hardly_moves_the_answer_widens_the_interval_and_is_not_asked():
    table = linear(zt=0.3, zy=0.05, ty=2)
    effect = effect_of(table, "zt zy ty", knowledge=Y_LAST)
    known = effect_of(table, "zt zy ty", knowledge=pce.Knowledge(tiers=["z", "t", "y"]))
    assert effect.settled and not effect.questions and effect.value == known.value
    unadjusted = sm.OLS(table.y, sm.add_constant(table.t)).fit().conf_int().loc["t", 1]
    assert effect.high > known.high and effect.high == pytest.approx(unadjusted, abs=0.005)


@pytest.mark.parametrize(
    ("arrows", "lines", "adjusted"),
    [
        ("zt zy", "ty", "z"),  # The arrows are believed,
        ("tz zy", "ty", ""),
        ("yz zt yt", "", "z"),  # but not those from the outcome to the treatment.
        ("yz", "zt ty", ""),  # What the outcome changes cannot come before the treatment.
        ("", "zt zy ty", "z"),  # Of two sets, the one that adjusts,
        ("", "zt zy", ""),  # unless that leaves no path.
    ],
)
def test_the_best_guess_believes_the_arrows_that_the_supposition_allows(arrows, lines, adjusted):
    table = linear(zt=1, zy=-6, ty=2)
    assert effect_of(table, arrows, lines).value == pytest.approx(slope(table, *adjusted))


@pytest.mark.parametrize("seed", range(6))
def test_true_answers_give_the_true_effect_however_the_arrows_were_guessed(seed):
    rng, names = np.random.default_rng(seed), list("abcdef")
    matrix = np.triu(rng.uniform(0.5, 1, (6, 6)) * (rng.random((6, 6)) < 0.6), 1)
    truth = nx.from_numpy_array(matrix, create_using=nx.DiGraph, nodelist=names)
    table = linear(seed=seed, **{a + b: w for a, b, w in truth.edges(data="weight")})
    guessed = rng.permutation(names).tolist()
    arrows = " ".join("".join(sorted(edge, key=guessed.index)) for edge in truth.edges)
    ends, knowledge = rng.permutation(table.columns)[:2], pce.Knowledge()
    total = np.linalg.inv(np.eye(6) - matrix)[*map(names.index, ends)]
    while True:
        effect = effect_of(table, arrows, knowledge=knowledge, ends=ends)
        assert min(effect.low, effect.range[0]) - 0.05 <= total
        assert total <= max(effect.high, effect.range[1]) + 0.05
        if effect.settled:
            break
        question = effect.questions[0]
        yes = nx.has_path(truth, question.source, question.target)
        knowledge = question.answered(yes, knowledge)
    assert effect.high - effect.low < 0.5 and not effect.questions


def test_many_sets_cost_three_estimates(monkeypatch):
    names, calls, adjusted = "abcdefghijkl", [], Study.adjusted
    weights = {f"{n}t": 0.3 for n in names} | {f"{n}y": (-1) ** i for i, n in enumerate(names)}
    monkeypatch.setattr(Study, "adjusted", lambda *a: calls.append(a) or adjusted(*a))
    effect = effect_of(linear(500, **weights, ty=1), " ".join([*weights, "ty"]))
    assert len(calls) == 3 and len(effect.questions) == 13


def test_a_category_of_many_labels_is_screened_as_its_indicators_would_be():
    table, site = linear(ty=2), np.arange(2000) % 100
    shift = np.random.default_rng(1).normal(size=100)[site]
    table = table.assign(s=[f"site {i}" for i in site], t=table.t + shift, y=table.y + 5 * shift)
    (question,) = effect_of(table, lines="st sy ty", knowledge=Y_LAST).questions
    assert question.no == pytest.approx((2, 2), abs=0.1) and question.yes[0] > 3


def test_names_need_not_be_text_in_a_table():
    table = linear(zt=1, zy=-6, ty=2).set_axis(["<b>", 1, 2], axis=1)
    effect = pce.CausalModel(pce.discover(table), mechanism="linear").fit(table).effect(1, 2)
    asked = "Can 1 change <b>? Say yes only if <b> cannot also change 1."
    assert asked in [question.text for question in effect.questions]
    knowledge = None
    for question in effect.questions:
        knowledge = question.answered(False, knowledge)
    model = pce.CausalModel(pce.discover(table, knowledge=knowledge), mechanism="linear")
    assert model.fit(table).effect(1, 2).settled
    with pytest.raises(pce.InputError, match="True or False, not 'no'"):
        effect.questions[0].answered("no")


@pytest.mark.parametrize(("copied", "ends"), [("t", "ty"), ("t", "cy"), ("y", "ty"), ("y", "tc")])
def test_a_copy_of_either_end_changes_nothing_but_a_note(tmp_path, copied, ends):
    table = linear(500, zt=1, zy=-6, ty=2).assign(c=lambda table: table[copied])
    pce.CausalModel(pce.discover(table), mechanism="linear").fit(table).save(tmp_path / "model")
    effect = pce.load(tmp_path / "model", table).effect(*ends, control=0, treated=1)
    assert asked(effect) == [ends[::-1], ends[0] + "z"]
    assert np.mean(effect.questions[1].no) == pytest.approx(slope(table, "z"))
    assert np.ptp(effect.questions[1].no) < 0.2
    assert any("'c'" in note and f"'{copied}'" in note for note in effect.notes[1:])


def test_a_guess_under_which_there_is_no_estimate_is_named():
    table = linear(at=1, ay=1, bt=1, by=1).assign(t=lambda table: table.a + table.b)
    with pytest.raises(pce.InputError, match="adjusts for 'a', 'b', which may come before"):
        effect_of(table, "at ay bt by")
