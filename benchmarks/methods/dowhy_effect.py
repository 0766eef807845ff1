"""DoWhy's `CausalModel` (Sharma and Kiciman 2020): identify, then estimate by regression."""

import logging
from typing import Any

import dowhy
import networkx as nx
import numpy as np

from ..datasets.designs import Question


def estimate(question: Question) -> dict[str, Any]:
    """A subgroup is fitted alone. Its instrumental estimator takes no covariates, so their lines
    are removed first.
    """
    np.random.seed(0)  # noqa: NPY002 (Its bootstrap uses the global generator.)
    logging.getLogger("dowhy").setLevel(logging.CRITICAL)
    q, (table, covariates) = question, question.numbers()
    for name, value in q.effect.get("given", {}).items():
        table, covariates = table[table[name] == value], [c for c in covariates if c != name]
    if q.instrument:
        x = np.column_stack([np.ones(len(table)), table[covariates]])
        table, covariates = table - x @ np.linalg.lstsq(x, table)[0], []
    graph = nx.DiGraph(
        Question(table, covariates, q.treatment, q.outcome, q.hidden, q.instrument).edges
    )
    model = dowhy.CausalModel(
        table[[n for n in graph if n in table]], q.treatment, q.outcome, graph
    )
    estimand = model.identify_effect()
    if not any(estimand.estimands.values()):
        return {"refusal": "It finds no estimand."}
    method = "iv.instrumental_variable" if q.instrument else "backdoor.linear_regression"
    found = model.estimate_effect(estimand, method, effect_modifiers=[], confidence_intervals=True)
    low, high = np.ravel(found.get_confidence_intervals())
    return {"estimate": found.value, "low": low, "high": high}
