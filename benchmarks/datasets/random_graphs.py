"""Linear-Gaussian data on random DAGs, made as for NOTEARS (Zheng et al. 2018)."""

import re
import zlib

import numpy as np
import pandas as pd
from scipy.special import ndtri


def seeded(*names: object) -> np.random.Generator:
    """Return a generator that depends on `names` alone, so that no two data sets share one."""
    return np.random.default_rng([zlib.crc32(str(name).encode()) for name in names])


def erdos_renyi(nodes: int, degree: int, rng: np.random.Generator) -> np.ndarray:
    """Draw degree × nodes edges uniformly, each from the lower index to the higher."""
    pairs = np.transpose(np.triu_indices(nodes, 1))
    sources, targets = rng.permutation(pairs)[: degree * nodes].T
    graph = np.zeros((nodes, nodes), dtype=bool)
    graph[sources, targets] = True
    return graph


def scale_free(nodes: int, degree: int, rng: np.random.Generator) -> np.ndarray:
    """Barabási-Albert: each new node points at `degree` old ones, preferring the popular."""
    graph = np.zeros((nodes, nodes), dtype=bool)
    for new in range(1, nodes):
        appeal = graph[:, :new].sum(axis=0) + 1
        chosen = rng.choice(new, min(new, degree), replace=False, p=appeal / appeal.sum())
        graph[new, chosen] = True
    return graph


def random_dag(kind: str, nodes: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a graph such as `ER2` or `SF4`, shuffled so that the column order tells nothing."""
    if not (match := re.fullmatch(r"(ER|SF)(\d+)", kind)):
        raise ValueError(f"Unknown graph {kind!r}: write ER or SF and a degree, as in ER2.")
    graph = {"ER": erdos_renyi, "SF": scale_free}[match[1]](nodes, int(match[2]), rng)
    order = rng.permutation(nodes)
    return graph[np.ix_(order, order)]


def random_weights(graph: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each edge a weight from ±[0.5, 2]."""
    return graph * rng.uniform(0.5, 2, graph.shape) * rng.choice([-1, 1], graph.shape)


def linear_gaussian(kind: str, nodes: int, rows: int, seed: int) -> dict[str, np.ndarray]:
    """Return a new graph's `weights` W, and `data` with x = Wᵀx + N(0, I)."""
    rng = seeded(kind, nodes, seed)
    weights = random_weights(random_dag(kind, nodes, rng), rng)
    noise = rng.standard_normal((rows, nodes))
    return {"weights": weights, "data": noise @ np.linalg.inv(np.eye(nodes) - weights)}


def linear(
    kind: str, nodes: int, rows: int, seed: int, noise: str = "equal", hidden: int = 0
) -> dict[str, np.ndarray]:
    """Return a `graph` and `data`, with `equal`, `unequal` or `non-Gaussian` noise.

    Each of the `hidden` variables causes three others, and is in neither.
    """
    rng = seeded(kind, nodes, seed, noise)
    weights = random_weights(random_dag(kind, nodes, rng), rng)
    draws = rng.standard_normal((rows, nodes))
    if noise == "non-Gaussian":  # Each has variance 1.
        kinds = [
            rng.uniform(-(3**0.5), 3**0.5, draws.shape),
            rng.exponential(size=draws.shape),
            rng.laplace(scale=0.5**0.5, size=draws.shape),
        ]
        draws = np.choose(rng.integers(len(kinds), size=nodes), kinds)
    if noise != "equal":
        draws *= rng.uniform(0.5, 2, nodes)
    for _ in range(hidden):
        effects = random_weights(rng.permutation(nodes) < 3, rng)
        draws += rng.standard_normal((rows, 1)) * effects
    return {"graph": weights != 0, "data": draws @ np.linalg.inv(np.eye(nodes) - weights)}


def as_table(data: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(data, columns=[f"X{i + 1}" for i in range(data.shape[1])])


def standardised(table: pd.DataFrame) -> pd.DataFrame:
    return (table - table.mean()) / table.std()


def normal_scores(table: pd.DataFrame) -> pd.DataFrame:
    """Return Φ⁻¹ of each column's ranks, which is the usual way to give a method skewed data."""
    return standardised(ndtri(table.rank() / (len(table) + 1)))
