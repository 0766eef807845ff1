"""The authors' network, loss and graph, as their released code has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from pc_engine import CastleNetwork

BATCH = 32
# Their reconstruction error is summed over a batch, and ours is its mean.
LOSS = {"sparsity": 5 / BATCH, "acyclicity": 1 / BATCH, "supervision": 1 / BATCH}
LOSS |= {"epsilon": 1e-4 / BATCH, "batch_size": BATCH, "reconstruct_target": True}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`size` is `large` (their M = 3) or `small` (M = 1). `updates` caps each fit, if given."""

    size: str
    learning_rate: float = 1e-3
    epochs: int = 1000
    patience: int = 50
    updates: int | None = None

    def network(self, columns: int, seeds: Sequence[int], classify: bool = False) -> CastleNetwork:
        wide = 2 * columns
        hidden = {"large": [wide, wide, wide // 3, wide], "small": [int(3.2 * columns)] * 2}
        return CastleNetwork(
            [1] * columns, seeds, hidden=hidden[self.size], classify=classify, start="paper"
        )

    def fit(
        self, network: CastleNetwork, rows: np.ndarray, stop: np.ndarray, share: float = 1
    ) -> CastleNetwork:
        """Return a trained copy. With a `share`, it gets only that share of the epochs."""
        epochs = self.epochs
        if self.updates:
            epochs = min(epochs, self.updates // max(1, rows.shape[1] // BATCH))
        epochs = max(1, round(share * epochs))
        options: dict[str, Any] = {"epochs": epochs, "warm_up": min(self.patience, epochs // 2)}
        options |= {"learning_rate": self.learning_rate, "patience": self.patience}
        return network.members(range(len(network))).fit(rows, stop, **LOSS, **options)

    def fit_each(
        self,
        network: CastleNetwork,
        graphs: np.ndarray,
        rows: np.ndarray,
        stop: np.ndarray,
        share: float = 1,
    ) -> list[CastleNetwork]:
        """Inject each of `graphs`, (G, K, D, D), and train all G × K members as one stack."""
        members = np.tile(np.arange(len(network)), len(graphs))
        stack = network.members(members).inject(np.concatenate(graphs))
        stack = self.fit(stack, rows[members], stop[members], share)
        return [stack.members(own) for own in np.split(np.arange(len(stack)), len(graphs))]


def equation_3(weights: np.ndarray, threshold: Any) -> np.ndarray:
    """Keep the stronger of each pair of opposite edges, if it passes τ. W is (..., D, D)."""
    return (weights > weights.swapaxes(-1, -2)) & (weights > np.asarray(threshold)[..., None, None])


def thresholds(weights: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Return each member's τ that keeps each share of the edges of Eq. 2, (shares, K)."""
    found = []
    for own in weights:
        ranked = np.append(np.sort(own[own > own.T])[::-1], 0)
        found.append(ranked[np.ceil(np.multiply(shares, len(ranked) - 1)).astype(int)])
    return np.transpose(found)


def first_as_good(losses: np.ndarray) -> np.ndarray:
    """Return each member's first candidate within a standard error of its best. (G, K, rows)."""
    gaps = losses - losses[losses.mean(axis=2).argmin(axis=0), np.arange(losses.shape[1])]
    return (gaps.mean(axis=2) <= gaps.std(axis=2) / np.sqrt(gaps.shape[2])).argmax(axis=0)


def edges_on_cycles(graph: np.ndarray) -> int:
    parts = nx.strongly_connected_components(directed := nx.DiGraph(graph))
    return sum(directed.subgraph(part).number_of_edges() for part in parts)


def leak(network: CastleNetwork, rows: np.ndarray) -> np.ndarray:
    """Return the most that changing a non-parent changes any of a member's outputs, (K,)."""
    rows = rows[:, :BATCH]
    before, worst = network.predict(rows), np.zeros(len(network))
    for column, allowed in enumerate(network.allowed.swapaxes(0, 1)):
        moved = (
            network.predict(rows + np.float32(10) * (np.arange(rows.shape[2]) == column)) - before
        )
        worst = np.maximum(worst, (np.abs(moved).max(axis=1) * ~allowed).max(axis=1))
    return worst
