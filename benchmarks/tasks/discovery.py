"""From a method's entry in `params.yaml` to its trials, and from their outcomes to rows."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..harness.synthetic import Arrays
from ..metrics.graphs import graph_scores
from ..harness.trials import Outcome, Trial
from ..harness.workspace import Settings


def discovery_trial(method: Settings, table: pd.DataFrame, labels: Settings, limit: float) -> Trial:
    arguments = {"table": table, "seed": labels["seed"], **method.get("options", {})}
    function = f"benchmarks.methods.{method['adapter']}:discover"
    return Trial(function, arguments, labels, limit, check="benchmarks.contracts:graph")


def discovery_row(
    trial: Trial, outcome: Outcome, truth: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, Any]:
    """Score a found graph. This is no part of the trial, so a new measure reruns no method."""
    row = {**trial.labels, **outcome.columns}
    if outcome.status == "ok":
        row |= graph_scores(truth, outcome.values["graph"])
        if weights is not None and "weights" in outcome.values:
            row["weight_mae"] = np.abs(outcome.values["weights"] - weights).mean()  # Eq. 13
    return row


def query_trial(
    method: Settings | None,
    datasets: Mapping[int, Arrays],
    labels: Settings,
    limit: float,
    **problem: Any,
) -> Trial:
    """One trial for all the seeds in `datasets`, so that a method can fit them as a stack.

    With no `method`, the true model answers. `problem` goes to `query_trial.answer`.
    """
    adapter = f"benchmarks.methods.{method['adapter']}" if method else None
    arguments = {
        "adapter": adapter,
        "options": (method or {}).get("options", {}),
        "seeds": list(datasets),
        "datasets": list(datasets.values()),
        **problem,
    }
    imports = (adapter,) if adapter else ()
    function = f"{__package__}.query_trial:answer"
    return Trial(function, arguments, labels, limit, imports, check="benchmarks.contracts:finite")


def query_rows(trial: Trial, outcome: Outcome) -> list[dict[str, Any]]:
    """Return one row for each seed. They share the trial's seconds equally."""
    seeds, scores = trial.arguments["seeds"], unpacked(outcome, "scores").to_dict("records")
    shared = {**trial.labels, **outcome.columns, "seconds": outcome.seconds / len(seeds)}
    return [shared | row for row in scores or [{"seed": seed} for seed in seeds]]


def unpacked(outcome: Outcome, table: str) -> pd.DataFrame:
    """Return a table that a trial stored as one array for each column."""
    prefix = f"{table}/"
    return pd.DataFrame(
        {n.removeprefix(prefix): x for n, x in outcome.values.items() if n.startswith(prefix)}
    )


def edge_table(matrix: np.ndarray, names: list[str]) -> pd.DataFrame:
    graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph, nodelist=names, edge_attr=None)
    return nx.to_pandas_edgelist(graph)
