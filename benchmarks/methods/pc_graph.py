"""The paper's discovery method: a predictive-coding graph that learns its adjacency."""

import warnings
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from pc_engine import discover as find_graph

SNAPSHOTS = 30
# App. G.1's, which are also the library's defaults.
PRIORS, THRESHOLD = {"l1": 5e-6, "acyclicity": 200}, 0.3
# Only if it `keeps_cycles`.
MAY_CYCLE = True


def discover(
    table: pd.DataFrame,
    seed: int,
    steps: int,
    signed: bool = False,
    summed: bool = False,
    keeps_cycles: bool = False,
    **options: Any,
) -> dict[str, np.ndarray]:
    """Also return the weights' `history`, at the `steps` of a logarithmic scale.

    Arguments:
        signed: Only positive weights pass the threshold, as in the formula of App. G.1.
        summed: A batch's energy is the sum over its rows. Adam ignores the gradient's scale, so
            that is the mean with weaker priors.
        keeps_cycles: The graph is all that passes the threshold, as in the paper. The library
            cuts the weakest edge of each cycle.
    """
    if summed:
        rows = min(options["batch_size"], len(table))
        options |= {name: options.get(name, stated) / rows for name, stated in PRIORS.items()}
    if options.get("start") == "1/√nodes":
        options["start"] = table.shape[1] ** -0.5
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
    weights = found.weights.to_numpy()
    strong = np.abs(weights) > options.get("threshold", THRESHOLD)
    kept = weights * strong if keeps_cycles else nx.to_numpy_array(found.dag)
    return {
        "graph": kept > 0 if signed else kept != 0,
        "weights": weights,
        "steps": np.array(list(history)),
        "history": np.array(list(history.values())),
    }
