"""One member's epoch of Adam, compiled: its layers are too small to repay a framework's overhead.

The weights are one vector: each layer's matrix, then its bias. A batch goes through the
sub-networks in panels of 32 rows, and `subnetwork.py` has the products.
"""

from typing import NamedTuple

import numpy as np

from ..adam import step_numbers, take_step
from ..compiling import compiler, inner
from .lanes import PANEL, cells
from .subnetwork import Layout, Room, backward, flip, forward

compiled, part = compiler(error_model="numpy"), inner(_nrt=False)
FLOAT = np.float32
# The series of the matrix exponential ends here, as in CASTLE's code.
LAST_POWER = 9
# Keeps the slope of a norm, w / ‖w‖, at 0 for a masked edge.
NORM_FLOOR = 1e-20


class Loss(NamedTuple):
    """The terms of the loss, as `Training` describes them."""

    sparsity: float
    acyclicity: float
    supervision: float
    reconstruct_target: bool


@compiled
def run_epoch(
    state: np.ndarray,
    steps: int,
    rows: np.ndarray,
    batches: np.ndarray,
    mask: np.ndarray,
    layout: Layout,
    room: Room,
    loss: Loss,
    rate: float,
    epsilon: float,
) -> None:
    """Update `state`, the weights and Adam's two moments, (3, count), after `steps` earlier steps.

    `batches` holds row numbers, (batches, B). `mask` is 1 where a sub-network may read, (D, P).
    """
    weights, size = state[0], batches.shape[1]
    for batch in batches:
        for first in range(0, size, PANEL):
            _add_panel(weights, rows, batch[first : first + PANEL], size, layout, room, loss)
        _add_penalties(weights, room.gradient, mask, layout, loss)
        steps += 1
        take_step(weights, room.gradient, state[1], state[2], step_numbers(steps, rate, epsilon))
        room.gradient[:] = 0


@compiled
def target_outputs(
    weights: np.ndarray, panels: np.ndarray, layout: Layout, room: Room
) -> np.ndarray:
    """Return the target's outputs, (panels, 32, its columns), for rows in (panels, P, 32)."""
    first, columns, inputs = room.columns[-2], room.columns[-1], cells(room.values)
    outputs, sums = np.empty((len(panels), PANEL, columns - first), FLOAT), room.values[-1]
    for i in range(len(panels)):
        panel = cells(panels[i])
        for cell in range(columns * PANEL):
            inputs[cell] = panel[cell]
        forward(cells(weights), len(room.parents) - 1, layout, room)
        for p in range(first, columns):
            for b in range(PANEL):
                outputs[i, b, p - first] = sums[p, b] + weights[layout.starts[-2] + p]
    return outputs


@part
def _add_panel(
    weights: np.ndarray,
    rows: np.ndarray,
    chosen: np.ndarray,
    batch: int,
    layout: Layout,
    room: Room,
    loss: Loss,
) -> None:
    """Add the slope of the `chosen` rows' loss, over `batch`, to the gradient."""
    x, outputs, slopes, biases = room.values[0], room.values[-1], room.slopes[-1], layout.starts[-2]
    count, target = len(chosen), len(room.parents) - 1
    for b in range(count):
        for p in range(rows.shape[1]):
            x[p, b] = rows[chosen[b], p]
    flip(0, rows.shape[1], room)
    for k in range(target + 1):
        forward(cells(weights), k, layout, room)
        first, end = room.columns[k], room.columns[k + 1]
        weight = loss.supervision + loss.reconstruct_target if k == target else 1.0
        for p in range(first, end):
            bias, scale = weights[biases + p], FLOAT(2 * weight / batch)
            for b in range(PANEL):
                outputs[p, b] += bias
                slopes[p, b] = scale * (outputs[p, b] - x[p, b]) if b < count else FLOAT(0)
        if k == target and layout.classify:
            _class_slopes(slopes[first:end], outputs[first:end], x[first:end], count, batch, loss)
        for p in range(first, end):
            total = FLOAT(0)
            for b in range(count):
                total += slopes[p, b]
            room.gradient[biases + p] += total
        backward(cells(weights), k, layout, room)


@part
def _class_slopes(
    slopes: np.ndarray, logits: np.ndarray, truth: np.ndarray, count: int, batch: int, loss: Loss
) -> None:
    """Fill in the slope of λ_y × cross-entropy, and of the squared error of the probabilities."""
    for b in range(count):
        shared = 0.0
        for p in range(len(logits)):
            # A softmax. A single logit stands against 0.
            total = np.exp(-logits[p, b]) if len(logits) == 1 else 0.0
            for other in range(len(logits)):
                total += np.exp(logits[other, b] - logits[p, b])
            slopes[p, b] = chance = 1 / total
            shared += chance * (chance - truth[p, b])
        for p in range(len(logits)):
            chance, error = slopes[p, b], slopes[p, b] - truth[p, b]
            rebuilt = loss.reconstruct_target * 2 * chance * (error - shared)
            slopes[p, b] = (loss.supervision * error + rebuilt) / batch


@inner()
def _add_penalties(
    weights: np.ndarray, gradient: np.ndarray, mask: np.ndarray, layout: Layout, loss: Loss
) -> None:
    """Add the slope of λ₁ ΣW + λ_h (h + h²/2) to the first layer's, and mask that."""
    size, (count, columns), flat_mask = layout.hidden[0], mask.shape, cells(mask)
    by_column, squared = np.zeros(mask.size, FLOAT), np.zeros((count, count))  # W ∘ W
    for unit in range(size):
        first = cells(weights[unit * mask.size :])
        for i in range(mask.size):
            by_column[i] += first[i] * first[i]
    for k in range(count):
        for p in range(columns):
            squared[layout.owners[p], k] += by_column[k * columns + p]
    # h = tr exp(W ∘ W) − D, by its series.
    term, slope, cycles = np.eye(count), np.zeros((count, count)), 0.0
    for power in range(1, LAST_POWER + 1):
        following, share = np.dot(term, squared), 1 / power
        for i in range(count):
            for k in range(count):
                slope[i, k] += term[i, k]
                term[i, k] = following[i, k] * share
        for k in range(count):
            cycles += term[k, k]
    for k in range(count):
        for p in range(columns):
            source = layout.owners[p]
            shrinking = loss.sparsity / np.sqrt(squared[source, k] + NORM_FLOOR)
            untangling = 2 * loss.acyclicity * (1 + cycles) * slope[k, source]
            by_column[k * columns + p] = shrinking + untangling
    for unit in range(size):
        first, own = cells(weights[unit * mask.size :]), cells(gradient[unit * mask.size :])
        for i in range(mask.size):
            own[i] = (own[i] + by_column[i] * first[i]) * flat_mask[i]
