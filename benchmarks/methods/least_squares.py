"""One linear regression for each variable, with Gaussian noise: the best linear model."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd


class Regressions:
    def __init__(self, graph: nx.DiGraph, table: pd.DataFrame) -> None:
        self.order = list(nx.topological_sort(graph))
        self.weights = pd.DataFrame(0.0, table.columns, table.columns)
        centred = table - table.mean()
        for child in graph:
            parents = list(graph.pred[child])
            self.weights.loc[parents, child] = np.linalg.lstsq(centred[parents], centred[child])[0]
        noise = self.abduce(table)
        self.mean, self.sd = noise.mean(), noise.std(ddof=0)

    def abduce(self, table: pd.DataFrame) -> pd.DataFrame:
        return table - table @ self.weights

    def sample(
        self, rows: int, *, do: Mapping[str, float] | None = None, seed: int
    ) -> pd.DataFrame:
        z = np.random.default_rng(seed).standard_normal((rows, len(self.mean)))
        return self._solve(pd.DataFrame(z, columns=self.mean.index) * self.sd + self.mean, do or {})

    def counterfactual(self, table: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        return self._solve(self.abduce(table), do)

    def _solve(self, x: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        for name in self.order:
            x[name] = do.get(name, x[name] + x @ self.weights[name])
        return x


def fit(
    graph: nx.DiGraph, tables: list[pd.DataFrame], seeds: list[int], **_: object
) -> list[Regressions]:
    return [Regressions(graph, table) for table in tables]
