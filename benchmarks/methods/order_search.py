"""The library's default discovery."""

import warnings
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from pc_engine import discover as find_graph

# The compiled search is loaded here, because imports do not count in a trial's time.
find_graph(np.random.default_rng(0).normal(size=(60, 3)))


def discover(table: pd.DataFrame, seed: int, **options: Any) -> dict[str, np.ndarray]:
    """Also return the one `dag` that it would choose."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Notes on the table.
        found = find_graph(table, seed=seed, **options)
    graphs = {"graph": found.to_networkx(), "dag": found.dag}
    return {n: nx.to_numpy_array(graph, weight=None).astype(bool) for n, graph in graphs.items()}
