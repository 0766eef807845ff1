"""Adam with early stopping, for one member of a stack."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax

from ..errors import InputError, as_input_error, check_amount, check_count
from ..progress import counted
from .kernel import Loss, run_epoch, target_outputs
from .lanes import PANEL
from .subnetwork import Layout, aligned, make_room

# Training lowers the loss, so a best epoch this much worse than the start is divergence.
DIVERGENCE_FACTOR = 100


class Progress(NamedTuple):
    """Where training stands: the weights and Adam's two moments, (3, count), after its `steps`."""

    state: np.ndarray
    steps: int


def checked_weights(name: str, weights: Any, rows: int) -> np.ndarray | None:
    if weights is None:
        return None
    with as_input_error(f"{name} must hold numbers: "):
        weights = np.asarray(weights, dtype=float)
    if weights.shape != (rows,):
        raise InputError(
            f"{name} must have shape ({rows},), one for each row, not {weights.shape}."
        )
    if (bad := ~np.isfinite(weights) | (weights < 0)).any():
        raise InputError(
            f"{name} must be finite, and 0 or more. Entry {bad.argmax()} is {weights[bad][0]:g}."
        )
    if not weights.any():
        raise InputError(f"{name} is zero in every row. Give some rows a weight.")
    return weights


def epoch_order(count: int, weights: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """Return `count` row numbers in a random order, each as often as its share of the `weights`.

    This is systematic resampling: the expected number of a row's turns is rounded up or down. A
    heavy row thus comes often, where weighting its loss would make a few steps very long.
    """
    if weights is None:
        return rng.permutation(count)
    ends = np.cumsum(weights)
    marks = (np.arange(count) + rng.random()) / count
    return rng.permutation(np.searchsorted(ends / ends[-1], marks, side="right"))


def weighted(losses: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Scale each row's loss, (..., rows), so that their mean is the weighted one."""
    return losses if weights is None else losses * np.divide(weights, np.mean(weights))


def target_errors(outputs: np.ndarray, truth: np.ndarray, classify: bool) -> np.ndarray:
    """Return each row's squared error, or its log loss, from arrays of (..., rows, columns)."""
    if not classify:
        return np.square(outputs - truth).sum(axis=-1)
    if truth.shape[-1] == 1:
        return (np.logaddexp(0, outputs) - outputs * truth)[..., 0]
    return -(truth * log_softmax(outputs, axis=-1)).sum(axis=-1)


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
    resume: bool = False
    sample_weight: np.ndarray | None = None
    validation_weight: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name in ("batch_size", "epochs", "patience"):
            check_count(name, getattr(self, name))
        check_count("warm_up", self.warm_up, least=0)
        for name in ("learning_rate", "sparsity", "acyclicity", "supervision", "epsilon"):
            check_amount(name, getattr(self, name))

    @np.errstate(over="ignore", invalid="ignore")
    def run(
        self,
        start: Progress,
        rows: np.ndarray,
        validation: np.ndarray,
        mask: np.ndarray,
        layout: Layout,
        seed: int,
    ) -> tuple[Progress, int]:
        """Return the progress at the best epoch, and the epochs that were run."""
        state, room = aligned(*start.state.shape), make_room(layout, mask)
        state[:], done = start
        if not self.resume:
            state[1:], done = 0, 0
        padded = np.pad(validation, [(0, -len(validation) % PANEL), (0, 0)])
        panels = np.array(padded.reshape(-1, PANEL, rows.shape[1]).mT, np.float32, order="C")
        truth = np.ascontiguousarray(validation[:, room.columns[-2] :])

        def validation_loss() -> float:
            outputs = target_outputs(state[0], panels, layout, room).reshape(len(padded), -1)
            errors = target_errors(outputs[: len(truth)], truth, layout.classify)
            return weighted(errors, self.validation_weight).mean()

        # Fixed types, so that the kernel is compiled once.
        terms = float(self.sparsity), float(self.acyclicity), float(self.supervision)
        loss, rows = Loss(*terms, bool(self.reconstruct_target)), rows.astype("f4", order="C")
        adam = float(self.learning_rate), float(self.epsilon)
        rng, size = np.random.default_rng(seed), min(self.batch_size, len(rows))
        steps, limit = len(rows) // size, DIVERGENCE_FACTOR * (validation_loss() + 1)
        best, lowest, best_epoch = start, np.inf, 0
        for epoch in counted(range(1, self.epochs + 1), "epochs at most", self.epochs):
            order = epoch_order(len(rows), self.sample_weight, rng)
            batches = order[: steps * size].reshape(steps, size)
            run_epoch(state, done, rows, batches, mask, layout, room, loss, *adam)
            done += steps
            if epoch < min(self.warm_up, self.epochs):
                continue
            if (latest := validation_loss()) < lowest:
                best, lowest, best_epoch = Progress(state.copy(), done), latest, epoch
            elif epoch - best_epoch >= self.patience or not np.isfinite(latest):
                break
        if not (np.isfinite(latest) and lowest < limit and np.isfinite(best.state[0]).all()):
            raise InputError(f"Training diverged. Lower learning_rate={self.learning_rate:g}.")
        return best, epoch
