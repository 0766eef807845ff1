"""The paper's seven small structural causal models, and long chains."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from .random_graphs import as_table, random_weights, seeded

Term = Callable[[np.ndarray], np.ndarray]


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 1.5 * np.tanh(x)  # −1 + 3 / (1 + exp(−2x)), which cannot overflow.


def _polynomial(linear: float = 0, square: float = 0) -> Term:
    return lambda x: linear * x + square * x**2


_QUARTER_SQUARE = _polynomial(square=0.25)
_M_BIAS = {
    (1, 3): (0.5, _polynomial(square=0.5)),
    (2, 3): (-1.0, _polynomial(-1)),
    (1, 4): (1.0, _polynomial(1, 0.5)),
    (2, 5): (-1.5, _polynomial(square=-1.5)),
}
_INTO_X3 = {(1, 3): (1.0, _polynomial(1)), (2, 3): (0.25, _QUARTER_SQUARE)}

# (parent, child): its linear weight (after VACA), and its non-linear term (the paper's Table 1).
EDGES: dict[str, dict[tuple[int, int], tuple[float, Term]]] = {
    "chain": {(1, 2): (-1.0, _sigmoid), (2, 3): (0.25, _QUARTER_SQUARE)},
    "fork": {(1, 2): (-1.0, _sigmoid), (1, 3): (0.25, _QUARTER_SQUARE)},
    "collider": {(1, 3): (0.05, _polynomial(0.05)), (2, 3): (0.25, _QUARTER_SQUARE)},
    "confounder": {(1, 2): (-1.0, _sigmoid), **_INTO_X3},
    "mediator": {(1, 2): (-1.0, lambda x: 1 - np.cosh(0.5 * x)), **_INTO_X3},
    "m-bias": _M_BIAS,
    "butterfly": {
        **_M_BIAS,
        (3, 4): (-0.25, _polynomial(square=-0.25)),
        (3, 5): (0.25, _QUARTER_SQUARE),
    },
}
FEATURED = {"chain": "X2", "confounder": "X2", "mediator": "X2", "butterfly": "X3"}


def featured(graph: str) -> str:
    """Return the variable that the paper's figures intervene on."""
    return FEATURED.get(graph, "X1")


def _edges(graph: str, length: int) -> dict[tuple[int, int], tuple[float, Term]]:
    if graph == "path":
        return {(i, i + 1): (-1.0, _sigmoid) for i in range(1, length)}
    if graph not in EDGES:
        raise ValueError(f"Unknown graph {graph!r}: choose path or one of {', '.join(EDGES)}.")
    return EDGES[graph]


@dataclass(frozen=True)
class SCM:
    """A true model: each variable is a sum of one term for each parent, and of its own noise.

    Attributes:
        weights: The linear weights, (N, N), above the diagonal. They also give the edges.
        mean, sd: Each variable's noise, (N,).
    """

    graph: str
    linear: bool
    weights: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @property
    def dag(self) -> nx.DiGraph:
        return as_dag(self.weights)

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return self.mean + self.sd * rng.standard_normal((rows, len(self.mean)))

    def solve(self, noise: np.ndarray, do: Mapping[str, float] | None = None) -> pd.DataFrame:
        x = noise.copy()
        for child in range(len(self.mean)):
            x[:, child] = (do or {}).get(f"X{child + 1}", self._effects(x, child) + noise[:, child])
        return as_table(x)

    def sample(
        self, rows: int, *, do: Mapping[str, float] | None = None, seed: int
    ) -> pd.DataFrame:
        return self.solve(self.noise(rows, np.random.default_rng(seed)), do)

    def abduce(self, table: pd.DataFrame) -> pd.DataFrame:
        x = table.to_numpy()
        return table - np.column_stack([self._effects(x, child) for child in range(x.shape[1])])

    def counterfactual(self, table: pd.DataFrame, do: Mapping[str, float]) -> pd.DataFrame:
        return self.solve(self.abduce(table).to_numpy(), do)

    def _effects(self, x: np.ndarray, child: int) -> np.ndarray:
        if self.linear:
            return x @ self.weights[:, child]
        edges = _edges(self.graph, len(self.mean)).items()
        terms = [term(x[:, i - 1]) for (i, j), (_, term) in edges if j - 1 == child]
        return sum(terms, np.zeros(len(x)))


def as_dag(matrix: np.ndarray) -> nx.DiGraph:
    return nx.relabel_nodes(nx.DiGraph(matrix != 0), lambda i: f"X{i + 1}")


def draw(
    graph: str,
    linear: bool,
    seed: int,
    sizes: Mapping[str, Any],
    *,
    length: int = 0,
    mean: tuple[float, float] | None = None,
    sd: tuple[float, float] | None = None,
    new_weights: bool = False,
) -> dict[str, np.ndarray]:
    """Return a model's parameters, and `train` and `test` rows from it.

    The noise's `mean` and `sd` are drawn from these ranges. By default it is N(0, 1) in a
    non-linear model, and in a linear one has a mean in [2, 8] and a deviation in [0.5, 1.5].
    """
    edges, rng = _edges(graph, length), seeded(graph, linear, seed, length, mean, sd, new_weights)
    size = max(child for _, child in edges)
    weights = np.zeros((size, size))
    for (parent, child), (weight, _) in edges.items():
        weights[parent - 1, child - 1] = weight
    mean = mean or ((2, 8) if linear else (0, 0))
    sd = sd or ((0.5, 1.5) if linear else (1, 1))
    parameters = {
        "weights": random_weights(weights != 0, rng) if new_weights else weights,
        "mean": rng.uniform(mean[0], mean[1], size),
        "sd": rng.uniform(sd[0], sd[1], size),
    }
    scm = SCM(graph, linear, **parameters)
    train, test = (scm.solve(scm.noise(sizes[n], rng)).to_numpy() for n in ("rows", "test_rows"))
    return {**parameters, "train": train, "test": test}
