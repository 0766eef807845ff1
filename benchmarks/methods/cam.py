"""Causal additive models (Bühlmann et al. 2014), written from the paper.

The authors' code is in R, and smooths with mgcv. Here each effect is a regression spline of fixed
size. There is no preliminary selection of neighbours, which the paper needs only for many columns.
"""

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.special import fdtrc
from sklearn.preprocessing import SplineTransformer


def discover(
    table: pd.DataFrame, seed: int, knots: int = 5, alpha: float = 1e-3
) -> dict[str, np.ndarray]:
    """Add the edge that gains the most likelihood until the graph is complete, then prune it."""
    splines, count = Splines(table, knots), table.shape[1]
    graph, reaches = np.zeros((count, count), dtype=bool), np.eye(count, dtype=bool)

    def gains_of(child: int) -> list[float]:
        parents = np.flatnonzero(graph[:, child]).tolist()
        now = splines.squares(child, parents)
        free = ~graph[:, child] & ~reaches[child]
        return [
            np.log(now / splines.squares(child, [*parents, other])) if free[other] else -np.inf
            for other in range(count)
        ]

    gains = np.transpose([gains_of(child) for child in range(count)])
    while np.isfinite(gains).any():
        source, target = np.unravel_index(gains.argmax(), gains.shape)
        graph[source, target] = True
        reaches |= np.outer(reaches[:, source], reaches[target])
        gains[:, target] = gains_of(int(target))
        gains[reaches.T] = -np.inf
    return {"graph": splines.pruned(graph, alpha)}


class Splines:
    """Additive regressions of a table's columns on each other, with cubic splines."""

    def __init__(self, table: pd.DataFrame, knots: int) -> None:
        data = (table - table.mean()).to_numpy(float)
        blocks = [_basis(column, knots) for column in data.T]
        self.rows, self.owner = len(data), np.repeat(range(len(blocks)), [len(b.T) for b in blocks])
        basis = np.hstack(blocks)
        # Columns with few values can be collinear, so the diagonal gets a little more.
        self.gram = basis.T @ basis + 1e-9 * np.eye(len(self.owner))
        self.products, self.totals = basis.T @ data, (data**2).sum(axis=0)

    def squares(self, child: int, parents: list[int]) -> float:
        """Return the residual sum of squares."""
        own = np.isin(self.owner, parents)
        products = self.products[own, child]
        explained = products @ np.linalg.solve(self.gram[np.ix_(own, own)], products)
        return max(self.totals[child] - explained, 1e-12 * self.totals[child])

    def pruned(self, graph: np.ndarray, alpha: float) -> np.ndarray:
        """Keep each edge whose spline is significant by an F test, given the other parents."""
        kept = np.zeros_like(graph)
        for source, child in np.argwhere(graph):
            parents = np.flatnonzero(graph[:, child]).tolist()
            full = self.squares(child, parents)
            loss = self.squares(child, [p for p in parents if p != source]) - full
            used = np.sum(self.owner == source)
            spare = max(1, self.rows - 1 - np.isin(self.owner, parents).sum())
            kept[source, child] = fdtrc(used, spare, loss / used / (full / spare)) < alpha
        return kept


def _basis(column: np.ndarray, knots: int) -> np.ndarray:
    places = np.unique(np.quantile(column, np.linspace(0, 1, knots)))[:, None]
    basis = SplineTransformer(knots=places).fit_transform(column[:, None])
    return orth(basis - basis.mean(axis=0), rcond=1e-8)
