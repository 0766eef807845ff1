"""One analysis, from a table to a settled effect. Only the expert's answers come from the truth."""

import warnings
from typing import Any

import networkx as nx
import pandas as pd

import pc_engine as pce

TRUSTED, UNASKED, ASKED, TRUE = "Arrows trusted", "No questions", "Questions answered", "True graph"
METHODS = TRUSTED, UNASKED, ASKED, TRUE


def interview(
    table: pd.DataFrame, question: dict[str, Any], edges: list[list[str]]
) -> dict[str, list[float]]:
    """Return each method's answer, or nothing if one is refused."""
    try:
        return _answers(table, question, edges)
    except pce.InputError:
        return {}


def _answers(
    table: pd.DataFrame, question: dict[str, Any], edges: list[list[str]]
) -> dict[str, list[float]]:
    """The true `edges` serve the expert, and the method `TRUE`."""
    truth = nx.DiGraph(edges)
    truth.add_nodes_from(table)

    def effect_on(graph: pce.Discovery | nx.DiGraph) -> pce.Effect:
        return pce.CausalModel(graph).fit(table).effect(**question)

    with warnings.catch_warnings(action="ignore"):
        found, knowledge, count = pce.discover(table), pce.Knowledge(), 0
        first = last = effect_on(found)
        while last.questions:
            asked = last.questions[0]
            knowledge = asked.answered(nx.has_path(truth, asked.source, asked.target), knowledge)
            last, count = effect_on(pce.discover(table, knowledge=knowledge)), count + 1
        trusted = nx.DiGraph(list(found.dag.edges))
        trusted.add_nodes_from(table)
        effects = effect_on(trusted), first, last, effect_on(truth)
    return {
        "values": [effect.value for effect in effects],
        "lows": [min(effect.low, effect.range[0]) for effect in effects],
        "highs": [max(effect.high, effect.range[1]) for effect in effects],
        "settled": [float(effect.settled) for effect in effects],
        "questions": [count * (method == ASKED) for method in METHODS],
    }
