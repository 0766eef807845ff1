"""The authors' network and loss, as their released code has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from pc_engine import CastleNetwork

BATCH = 32
# For estimates of time: early stopping ends most fits long before their 1,000 epochs.
USUAL_EPOCHS = 200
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

    def options(self, rows: np.ndarray, share: float = 1) -> dict[str, Any]:
        """Return those of `CastleNetwork.fit`. With a `share`, it gets that share of the epochs."""
        epochs = self.epochs
        if self.updates:
            epochs = min(epochs, self.updates // max(1, rows.shape[1] // BATCH))
        epochs = max(1, round(share * epochs))
        options: dict[str, Any] = {"epochs": epochs, "warm_up": min(self.patience, epochs // 2)}
        return LOSS | options | {"learning_rate": self.learning_rate, "patience": self.patience}

    def fit(self, network: CastleNetwork, rows: np.ndarray, stop: np.ndarray) -> CastleNetwork:
        """Return a trained copy."""
        return network.members(range(len(network))).fit(rows, stop, **self.options(rows))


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
