"""Discovery by gradient descent on the adjacency (Salvatori et al. 2024, §4 and App. G.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import torch

from ..errors import check_amount, check_count
from ..pcgraph.graph import PCGraph
from ..pcgraph.prior import Prior

# Each step takes the exponential of a columns × columns matrix.
MAX_COLUMNS = 300


@dataclass(frozen=True, kw_only=True)
class GradientSearch:
    r"""Lower ½ mean ‖x − Aᵀx‖² + λ₁ Σ|A| + λ_h (tr exp(A ∘ A) − N) over A, from A = 0.

    Arguments:
        steps, batch_size: The number of updates, and the rows in each. The paper gives neither.
        learning_rate: For AdamW.
        l1, acyclicity: λ₁ and λ_h.
        threshold: An edge is kept if its absolute weight is larger.
        device: Where torch computes.
        callback: Called as `callback(step, A)` after each update.
    """

    steps: int = 6000
    batch_size: int = 32
    learning_rate: float = 5e-3
    l1: float = 5e-6
    acyclicity: float = 200.0
    threshold: float = 0.3
    device: str | torch.device = "cpu"
    callback: Callable[[int, np.ndarray], object] | None = None

    def __post_init__(self) -> None:
        check_count("steps", self.steps)
        check_count("batch_size", self.batch_size)
        check_amount("learning_rate", self.learning_rate)
        check_amount("threshold", self.threshold)

    def weights(self, data: np.ndarray, seed: int) -> np.ndarray:
        """Return A, (columns, columns), for `data` of shape (rows, columns)."""
        rows = torch.tensor(data - data.mean(axis=0), device=self.device)
        nodes = tuple(map(str, range(data.shape[1])))
        edges = [(source, target, 1.0) for source, target in permutations(nodes, 2)]
        graph = PCGraph(
            nodes, edges, bias=False, prior=Prior(l1=self.l1, acyclicity=self.acyclicity)
        )
        adjacency = graph.to(rows).adjacency
        assert adjacency is not None
        torch.nn.init.zeros_(adjacency)
        optimizer = torch.optim.AdamW(
            [adjacency], self.learning_rate, weight_decay=1e-4, fused=True
        )
        sampler = torch.Generator().manual_seed(seed)
        for step in range(1, self.steps + 1):
            batch = rows
            if self.batch_size < len(rows):
                batch = rows[torch.randint(len(rows), (self.batch_size,), generator=sampler)]
            # Every node is clamped, so the paper's 16 steps of relaxation would move nothing.
            graph.learn(optimizer, {nodes: batch})
            if self.callback is not None:
                self.callback(step, adjacency.numpy(force=True).copy())
        return adjacency.numpy(force=True)
