"""One member's epoch of Adam, compiled: its layers are too small to repay a framework's overhead.

All D sub-networks share each product. Values are (units, D × rows), so that inner loops run along
the rows. The weights are one vector: each layer's matrix, then its bias.
"""

from typing import NamedTuple

import numpy as np

from ..compiling import compiler

# The compiler may reorder sums, so even splitting a line in two can change the rounding.
# Unless inlined, a helper has two copies that round differently: one for the process that compiles
# it, and one for those that read the cache.
compiled = compiler(error_model="numpy", forceinline=True, fastmath={"reassoc", "contract", "nsz"})
FLOAT = np.float32
# Adam's decay rates (Kingma and Ba 2015).
BETA_1, BETA_2 = 0.9, 0.999
# The least moment. Unused weights' would decay into denormal numbers (under 1e-38), which are slow.
TINY = FLOAT(1e-30)
# The series of the matrix exponential ends here, as in CASTLE's code.
LAST_POWER = 9
# Keeps the slope of a norm, w / ‖w‖, at 0 for a masked edge.
NORM_FLOOR = 1e-20


class Layout(NamedTuple):
    """Where each part of a network lies in its vector of weights.

    Attributes:
        hidden: The sizes of the hidden layers.
        owners: Each column's variable, (P,).
        starts: Where each matrix and each bias begins, and last the vector's length.
        classify: Whether the target is a class.
    """

    hidden: np.ndarray
    owners: np.ndarray
    starts: np.ndarray
    classify: bool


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
    loss: Loss,
    rate: float,
    epsilon: float,
) -> None:
    """Update `state`, the weights and Adam's two moments, (3, count), after `steps` earlier steps.

    `batches` holds row numbers, (batches, B). `mask` is 1 where a sub-network may read, (D, P).
    """
    weights, mean, square = state[0], state[1], state[2]
    gradient, x = np.empty_like(weights), np.empty((rows.shape[1], batches.shape[1]), FLOAT)
    values = np.empty((layout.hidden.sum(), len(mask) * batches.shape[1]), FLOAT)
    deltas = np.empty_like(values)
    for batch in batches:
        for b in range(len(batch)):
            for p in range(len(x)):
                x[p, b] = rows[batch[b], p]
        errors = _output_gradient(_forward(weights, x, values, layout), x, layout, loss)
        _backward(weights, gradient, x, values, deltas, errors, layout)
        _add_penalties(weights, gradient, mask, layout, loss)
        steps += 1
        size, correction = FLOAT(rate / (1 - BETA_1**steps)), FLOAT(1 / (1 - BETA_2**steps))
        for i in range(len(weights)):
            moved = FLOAT(BETA_1) * mean[i] + FLOAT(1 - BETA_1) * gradient[i]
            mean[i] = moved if abs(moved) > TINY else FLOAT(0)
            square[i] += FLOAT(1 - BETA_2) * (gradient[i] * gradient[i] + TINY - square[i])
            weights[i] -= size * mean[i] / (np.sqrt(square[i] * correction) + FLOAT(epsilon))


@compiled
def _part(vector: np.ndarray, layout: Layout, index: int, rows: int) -> np.ndarray:
    """Return a view of the matrix or bias with this `index`."""
    return vector[layout.starts[index] : layout.starts[index + 1]].reshape(rows, -1)


@compiled
def _forward(weights: np.ndarray, x: np.ndarray, values: np.ndarray, layout: Layout) -> np.ndarray:
    """Fill `values`, and return the outputs, (P, B)."""
    below, end, batch = x, 0, x.shape[1]
    for layer, size in enumerate(layout.hidden):
        end += size
        layer_values = values[end - size : end]
        # Each sub-network has a first layer of its own.
        sums = layer_values.reshape(-1, batch) if layer == 0 else layer_values
        np.dot(_part(weights, layout, 2 * layer, len(sums)), below, sums)
        bias = _part(weights, layout, 2 * layer + 1, len(sums))
        for unit in range(len(sums)):
            row, shift = sums[unit], bias[unit, 0]
            for b in range(len(row)):
                row[b] = max(row[b] + shift, FLOAT(0))
        below = layer_values
    last, outputs = 2 * len(layout.hidden), np.empty_like(x)
    head, bias = _part(weights, layout, last, len(below)), _part(weights, layout, last + 1, len(x))
    top = below.reshape(len(below), -1, batch)
    for p, owner in enumerate(layout.owners):
        outputs[p] = bias[p, 0]
        for unit in range(len(top)):
            weight = head[unit, p]
            for b in range(batch):
                outputs[p, b] += weight * top[unit, owner, b]
    return outputs


@compiled
def _output_gradient(outputs: np.ndarray, x: np.ndarray, layout: Layout, loss: Loss) -> np.ndarray:
    """Return the slope of the rows' mean loss in each output, (P, B)."""
    errors, (columns, batch) = np.empty_like(x), x.shape
    first = columns - (layout.owners == layout.owners[-1]).sum()
    for p in range(columns):
        for b in range(batch):
            errors[p, b] = FLOAT(2 / batch) * (outputs[p, b] - x[p, b])
    for p in range(first, columns):
        for b in range(batch):
            supervised = errors[p, b]
            if layout.classify:
                # A softmax. A single logit stands against 0.
                total = np.exp(-outputs[p, b]) if first == columns - 1 else 0.0
                for other in range(first, columns):
                    total += np.exp(outputs[other, b] - outputs[p, b])
                supervised = (1 / total - x[p, b]) / batch
            errors[p, b] = loss.supervision * supervised + loss.reconstruct_target * errors[p, b]
    return errors


@compiled
def _backward(
    weights: np.ndarray,
    gradient: np.ndarray,
    x: np.ndarray,
    values: np.ndarray,
    deltas: np.ndarray,
    errors: np.ndarray,
    layout: Layout,
) -> None:
    """Fill `gradient`. `deltas` is room for the slope in each hidden unit's sum."""
    end, size, batch, last = len(values), layout.hidden[-1], x.shape[1], 2 * len(layout.hidden)
    top = values[-size:].reshape(size, -1, batch)
    top_deltas = deltas[-size:].reshape(size, -1, batch)
    head, head_gradient = _part(weights, layout, last, size), _part(gradient, layout, last, size)
    top_deltas.fill(0)
    for unit in range(size):
        for p, owner in enumerate(layout.owners):
            total, weight = FLOAT(0), head[unit, p]
            for b in range(batch):
                total += top[unit, owner, b] * errors[p, b]
                top_deltas[unit, owner, b] += weight * errors[p, b]
            head_gradient[unit, p] = total
    for p in range(len(x)):
        gradient[layout.starts[last + 1] + p] = errors[p].sum()
    for layer in range(len(layout.hidden) - 1, -1, -1):
        start = end - layout.hidden[layer]
        units = (end - start) * (top.shape[1] if layer == 0 else 1)
        delta, active = deltas[start:end].reshape(units, -1), values[start:end].reshape(units, -1)
        for unit in range(units):
            total = FLOAT(0)
            for b in range(delta.shape[1]):
                delta[unit, b] *= FLOAT(active[unit, b] > 0)
                total += delta[unit, b]
            gradient[layout.starts[2 * layer + 1] + unit] = total
        begin = start - layout.hidden[layer - 1]
        below = x if layer == 0 else values[begin:start]
        np.dot(delta, below.T, _part(gradient, layout, 2 * layer, units))
        if layer:
            np.dot(_part(weights, layout, 2 * layer, units).T, delta, deltas[begin:start])
        end = start


@compiled
def _add_penalties(
    weights: np.ndarray, gradient: np.ndarray, mask: np.ndarray, layout: Layout, loss: Loss
) -> None:
    """Add the slope of λ₁ ΣW + λ_h (h + h²/2) to the first layer's, and mask that."""
    size, (count, columns), flat_mask = layout.hidden[0], mask.shape, mask.ravel()
    first, first_gradient = _part(weights, layout, 0, size), _part(gradient, layout, 0, size)
    by_column, squared = np.zeros(mask.size, FLOAT), np.zeros((count, count))  # W ∘ W
    for unit in range(size):
        for i in range(mask.size):
            by_column[i] += first[unit, i] * first[unit, i]
    for i in range(mask.size):
        squared[layout.owners[i % columns], i // columns] += by_column[i]
    # h = tr exp(W ∘ W) − D, by its series.
    term, slope, cycles = np.eye(count), np.zeros((count, count)), 0.0
    for power in range(1, LAST_POWER + 1):
        slope += term
        term = np.dot(term, squared) / power
        cycles += np.trace(term)
    for i in range(mask.size):
        source, target = layout.owners[i % columns], i // columns
        by_column[i] = loss.sparsity / np.sqrt(squared[source, target] + NORM_FLOOR)
        by_column[i] += 2 * loss.acyclicity * (1 + cycles) * slope[target, source]
    for unit in range(size):
        for i in range(mask.size):
            total = first_gradient[unit, i] + by_column[i] * first[unit, i]
            first_gradient[unit, i] = total * flat_mask[i]
