"""The authors' network and loss, as their code has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from pc_engine import CastleNetwork

from .castle_start import start_as_the_authors

BATCH = 32
# Their reconstruction error is summed over a batch, and ours is its mean.
LOSS = {"sparsity": 5 / BATCH, "acyclicity": 1 / BATCH, "supervision": 1 / BATCH}
LOSS |= {"epsilon": 1e-4 / BATCH, "batch_size": BATCH, "reconstruct_target": True}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a network is built and trained. The defaults are those of the authors' code.

    Attributes:
        size: `large` is their code's M = 3, and `small` its M = 1. `text` is what the paper says.
        start: `authors` or `released`, as in `castle_start.py`, or `usual`: scaled by layer size.
        draw: The seed of the authors' start. By default, each member's own.
        moments: Whether a second training goes on with Adam's moments from the first.
        epochs, patience, warm_up: Their loop runs 999 epochs at most, watches from the 50th, and
            stops after 51 with no gain.
    """

    size: str
    start: str = "authors"
    draw: int | None = None
    moments: bool = True
    learning_rate: float = 1e-3
    epochs: int = 999
    patience: int = 51
    warm_up: int = 50

    def network(
        self, nodes: int, seeds: Sequence[int], classify: bool = False, extra: int = 0
    ) -> CastleNetwork:
        """The layers' sizes follow the `nodes`, and not the `extra` columns of noise."""
        wide = 2 * nodes
        sizes = {"large": [wide, wide, wide // 3, wide], "small": [int(3.2 * nodes)] * 2}
        hidden = (sizes | {"text": [wide, wide // 3, wide]})[self.size]
        network = CastleNetwork([1] * (nodes + extra), seeds, hidden=hidden, classify=classify)
        for member, seed in enumerate(seeds if self.start != "usual" else []):
            draw = seed if self.draw is None else self.draw
            start_as_the_authors(network, member, draw, released=self.start == "released")
        return network

    def options(self) -> dict[str, Any]:
        """Return those of `CastleNetwork.fit`."""
        names = "learning_rate", "epochs", "patience", "warm_up"
        return LOSS | {name: getattr(self, name) for name in names} | {"resume": self.moments}

    def fit(self, network: CastleNetwork, rows: np.ndarray, stop: np.ndarray) -> CastleNetwork:
        """Return a trained copy."""
        return network.members(range(len(network))).fit(rows, stop, **self.options())


def edges_on_cycles(graph: np.ndarray) -> int:
    parts = nx.strongly_connected_components(directed := nx.DiGraph(graph))
    return sum(directed.subgraph(part).number_of_edges() for part in parts)


def leak(network: CastleNetwork, rows: np.ndarray) -> float:
    """Return the most that changing a non-parent changes any output of a network of one member."""
    rows = rows[:BATCH]
    before, worst = network.predict(rows)[0], 0.0
    for column, allowed in enumerate(network.allowed[0]):
        moved = network.predict(rows + np.float32(10) * (np.arange(rows.shape[1]) == column))[0]
        worst = max(worst, np.abs(moved - before)[:, ~allowed].max(initial=0))
    return float(worst)
