"""One linear regression for each variable, with Gaussian noise: the best linear model."""

import networkx as nx
import numpy as np
import pandas as pd

from ..datasets.scms import SCM


def fit(
    graph: nx.DiGraph, tables: list[pd.DataFrame], seeds: list[int], linear: bool, callback: object
) -> list[SCM]:
    return [_regress(graph, table) for table in tables]


def _regress(graph: nx.DiGraph, table: pd.DataFrame) -> SCM:
    edges = nx.to_numpy_array(graph, table.columns, weight=None).astype(bool)
    if np.tril(edges).any():
        raise ValueError("Least squares needs the columns in causal order.")
    centred, weights = (table - table.mean()).to_numpy(), np.zeros(edges.shape)
    for child, parents in enumerate(edges.T):
        weights[parents, child] = np.linalg.lstsq(centred[:, parents], centred[:, child])[0]
    noise = table.to_numpy() - table.to_numpy() @ weights
    return SCM("fitted", True, weights, noise.mean(axis=0), noise.std(axis=0))
