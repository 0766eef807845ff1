"""The paper's discovery method: a predictive-coding graph that learns its adjacency."""

import warnings
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from pc_engine import discover as find_graph

SNAPSHOTS = 30
# The priors of App. G.1.
STATED = {"l1": 5e-6, "acyclicity": 200}


def discover(
    table: pd.DataFrame,
    seed: int,
    steps: int,
    signed: bool = False,
    summed: bool = False,
    **options: Any,
) -> dict[str, np.ndarray]:
    """Also return the weights' `history`, at the `steps` of a logarithmic scale.

    If `signed`, only positive weights pass the threshold, as in the formula of App. G.1.
    If `summed`, a batch's energy is the sum over its rows. Adam ignores the gradient's scale, so
    that is the mean with weaker priors.
    """
    if summed:
        rows = min(options["batch_size"], len(table))
        options |= {prior: options.get(prior, stated) / rows for prior, stated in STATED.items()}
    watched = set(np.geomspace(1, steps, SNAPSHOTS).round().astype(int))
    history = {}

    def record(step: int, weights: np.ndarray) -> None:
        if step in watched:
            history[step] = weights

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Cut to keep the graph acyclic")
        found = find_graph(
            table, method="gradient", seed=seed, steps=steps, callback=record, **options
        )
    kept = nx.to_numpy_array(found.dag)
    return {
        "graph": kept > 0 if signed else kept != 0,
        "weights": found.weights.to_numpy(),
        "steps": np.array(list(history)),
        "history": np.array(list(history.values())),
    }
