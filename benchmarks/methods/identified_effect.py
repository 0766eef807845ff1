"""`CausalModel`, asked a `Question`."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from pc_engine import CausalModel, InputError

from ..datasets.designs import Question


def _fitted(question: Question, mechanism: str = "auto") -> CausalModel:
    graph, hidden = nx.DiGraph(question.edges), [question.hidden] if question.hidden else []
    model = CausalModel(graph, hidden=hidden, kinds=question.kinds, mechanism=mechanism)
    return model.fit(question.table, weights=question.weights, cluster=question.cluster)


def estimate(question: Question, mechanism: str = "auto") -> dict[str, Any]:
    """Any `mechanism` but `linear` gives the same effect, and one fixed form is quicker to fit."""
    model, ends = _fitted(question, mechanism), (question.treatment, question.outcome)
    if question.mediator and not question.hidden:
        effect = model.mediation(*ends, through=[question.mediator], **question.effect).indirect
    else:
        try:
            effect = model.effect(*ends, **question.effect)
        except InputError as refusal:
            return {"refusal": str(refusal)}
    found = {"estimate": effect.value, "low": effect.low, "high": effect.high, "text": str(effect)}
    if effect.method == "adjustment" and effect.part == "total":
        found["robustness"] = effect.sensitivity().robustness_value
    return found


def by_row(question: Question, rows: pd.DataFrame) -> np.ndarray:
    ends = question.treatment, question.outcome
    return _fitted(question).effect_by_row(rows, *ends, **question.effect).to_numpy()
