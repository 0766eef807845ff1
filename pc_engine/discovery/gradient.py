"""Discovery by gradient descent on the adjacency (Salvatori et al. 2024, §4 and App. G.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import torch

from ..adam import adamw
from ..compiling import compiler
from ..devices import is_cpu
from ..errors import InputError, check_amount, check_count
from ..pcgraph.compiled.prior import prior_gradient
from ..pcgraph.graph import PCGraph
from ..pcgraph.prior import Prior
from ..progress import counted

# Each step takes the exponential of a columns × columns matrix.
MAX_COLUMNS = 300
# App. C's. App. G.1 gives none.
WEIGHT_DECAY = 1e-4

# Takes the number of a step and its rows, and returns A after that step.
Update = Callable[[int, torch.Tensor], np.ndarray]


@dataclass(frozen=True, kw_only=True)
class GradientSearch:
    r"""Lower ½ mean ‖x − Aᵀx‖² + λ₁ Σ|A| + λ_h (tr exp(A ∘ A) − N) over A.

    Arguments:
        steps, batch_size: The number of updates, and the rows in each. The paper gives neither.
        learning_rate: For AdamW.
        l1, acyclicity: λ₁ and λ_h.
        start: The first weights are uniform within ± this. The paper does not say.
        threshold: An edge is kept if its absolute weight is larger.
        device: Where torch computes.
        callback: Called as `callback(step, A)` after each update.
    """

    steps: int = 6000
    batch_size: int = 32
    learning_rate: float = 5e-3
    l1: float = 5e-6
    acyclicity: float = 200.0
    start: float = 0.0
    threshold: float = 0.3
    device: str | torch.device = "cpu"
    callback: Callable[[int, np.ndarray], object] | None = None

    def __post_init__(self) -> None:
        check_count("steps", self.steps)
        check_count("batch_size", self.batch_size)
        for name in ("learning_rate", "l1", "acyclicity", "start", "threshold"):
            check_amount(name, getattr(self, name))

    def weights(self, data: np.ndarray, seed: int) -> np.ndarray:
        """Return A, (columns, columns), for `data` of shape (rows, columns)."""
        rows, size = np.ascontiguousarray(data - data.mean(axis=0), float), data.shape[1]
        adjacency = np.random.default_rng(seed).uniform(-self.start, self.start, (size, size))
        np.fill_diagonal(adjacency, 0)
        update = (self._compiled if is_cpu(self.device) else self._on_graph)(rows, adjacency)
        sampler, batch = torch.Generator().manual_seed(seed), torch.arange(len(rows))
        for step in counted(range(1, self.steps + 1), "steps", self.steps):
            if self.batch_size < len(rows):
                batch = torch.randint(len(rows), (self.batch_size,), generator=sampler)
            adjacency = update(step, batch)
            if self.callback is not None:
                self.callback(step, adjacency.copy())
        return adjacency

    def _on_graph(self, data: np.ndarray, first: np.ndarray) -> Update:
        """Learn by `PCGraph.learn`, on any device."""
        rows, nodes = torch.tensor(data, device=self.device), tuple(map(str, range(len(first))))
        edges = [(source, target, 1.0) for source, target in permutations(nodes, 2)]
        graph = PCGraph(
            nodes, edges, bias=False, prior=Prior(l1=self.l1, acyclicity=self.acyclicity)
        )
        adjacency = graph.to(rows).adjacency
        assert adjacency is not None
        adjacency.detach().copy_(torch.tensor(first))
        optimizer = torch.optim.AdamW(
            [adjacency], self.learning_rate, weight_decay=WEIGHT_DECAY, fused=True
        )

        def update(step: int, batch: torch.Tensor) -> np.ndarray:
            # Every node is clamped, so the paper's 16 steps of relaxation would move nothing.
            graph.learn(optimizer, {nodes: rows[batch]})
            return adjacency.numpy(force=True)

        return update

    def _compiled(self, rows: np.ndarray, adjacency: np.ndarray) -> Update:
        """Take the same steps on the processor, where most of torch's time is overhead."""
        moments, rate = np.zeros((2, adjacency.size)), float(self.learning_rate)
        prior = float(self.l1), float(self.acyclicity)

        def update(step: int, batch: torch.Tensor) -> np.ndarray:
            gradient = local_gradient(adjacency, rows.take(batch.numpy(), axis=0), *prior)
            adamw(adjacency.ravel(), gradient.ravel(), moments, step, rate, WEIGHT_DECAY)
            if not np.isfinite(moments).all():
                raise InputError("Training diverged. Lower the learning rate, or rescale the data.")
            return adjacency

        return update


@compiler(error_model="numpy")
def local_gradient(
    adjacency: np.ndarray, batch: np.ndarray, l1: float, acyclicity: float
) -> np.ndarray:
    """Return each entry's −mean(source's value × target's error), plus the gradient of `Prior`."""
    errors = batch - batch @ adjacency
    gradient = prior_gradient(adjacency, l1, 0.0, acyclicity) - batch.T @ errors / len(batch)
    for node in range(len(gradient)):
        gradient[node, node] = 0
    return gradient
