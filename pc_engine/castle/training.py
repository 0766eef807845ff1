"""Adam with early stopping, for one member of a stack."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, check_amount, check_count
from .kernel import Layout, Loss, run_epoch

# Training lowers the loss, so a best epoch this much worse than the start is divergence.
DIVERGENCE_FACTOR = 100


@dataclass(frozen=True, kw_only=True)
class Training:
    r"""Adam on the rows' mean of ‖x − x̂‖² + λ_y L(y, ŷ), plus λ₁ ΣW + λ_h (h + h²/2).

    The loss is for one row, so a weight means the same at any batch size. The authors' code sums
    the first term over its batch of 32: there, λ₁ = 5/32, λ_h = λ_y = 1/32, and ε = 1e-4/32.

    `CastleNetwork.fit` describes each field.
    """

    learning_rate: float = 3e-3
    batch_size: int = 64
    epochs: int = 200
    patience: int = 15
    warm_up: int = 0
    sparsity: float = 0.01
    acyclicity: float = 0.01
    supervision: float = 1.0
    reconstruct_target: bool = False
    epsilon: float = 1e-8

    def __post_init__(self) -> None:
        for name in ("batch_size", "epochs", "patience"):
            check_count(name, getattr(self, name))
        check_count("warm_up", self.warm_up, least=0)
        for name in ("learning_rate", "sparsity", "acyclicity", "supervision", "epsilon"):
            check_amount(name, getattr(self, name))

    @np.errstate(over="ignore", invalid="ignore")
    def run(
        self,
        weights: np.ndarray,
        rows: np.ndarray,
        validation_loss: Callable[[np.ndarray], float],
        mask: np.ndarray,
        layout: Layout,
        seed: int,
    ) -> tuple[np.ndarray, int]:
        """Return the best weights, and the epochs that were run."""
        state, rows = np.zeros((3, len(weights)), np.float32), rows.astype(np.float32, order="C")
        state[0], rng, size = weights, np.random.default_rng(seed), min(self.batch_size, len(rows))
        # Fixed types, so that the kernel is compiled once.
        terms = float(self.sparsity), float(self.acyclicity), float(self.supervision)
        loss = Loss(*terms, bool(self.reconstruct_target))
        adam, steps = (float(self.learning_rate), float(self.epsilon)), len(rows) // size
        best, lowest, best_epoch = weights, np.inf, 0
        for epoch in range(1, self.epochs + 1):
            batches = rng.permutation(len(rows))[: steps * size].reshape(steps, size)
            run_epoch(state, (epoch - 1) * steps, rows, batches, mask, layout, loss, *adam)
            if epoch < min(self.warm_up, self.epochs):
                continue
            if (latest := validation_loss(state[0])) < lowest:
                best, lowest, best_epoch = state[0].copy(), latest, epoch
            elif epoch - best_epoch >= self.patience or not np.isfinite(latest):
                break
        limit = DIVERGENCE_FACTOR * (validation_loss(weights) + 1)
        if not (np.isfinite(latest) and lowest < limit):
            raise InputError(f"Training diverged. Lower learning_rate={self.learning_rate:g}.")
        return best, epoch
