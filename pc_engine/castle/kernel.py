"""One member's epoch of Adam, compiled: its layers are too small to repay a framework's overhead.

All D sub-networks share each product. Values are (units, D × rows), so that inner loops run along
the rows. The weights are one vector: each layer's matrix, then its bias.
"""

from typing import NamedTuple

import numpy as np

from ..compiling import compiler

compiled = compiler(error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
SINGLE = np.float32


class Layout(NamedTuple):
    """`owners` is each column's variable, (P,). `starts` is where each matrix and bias begins."""

    hidden: np.ndarray
    owners: np.ndarray
    starts: np.ndarray
    classify: bool


class Loss(NamedTuple):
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
    gradient, x = np.empty_like(weights), np.empty((rows.shape[1], batches.shape[1]), SINGLE)
    values = np.empty((layout.hidden.sum(), len(mask) * batches.shape[1]), SINGLE)
    pulls = np.empty_like(values)
    for batch in batches:
        for b in range(len(batch)):
            for p in range(len(x)):
                x[p, b] = rows[batch[b], p]
        errors = _errors(_forward(weights, x, values, layout), x, layout, loss)
        _backward(weights, gradient, x, values, pulls, errors, layout)
        _add_priors(weights, gradient, mask, layout, loss)
        steps += 1
        size, correction = SINGLE(rate / (1 - 0.9**steps)), SINGLE(1 / (1 - 0.999**steps))
        for i in range(len(weights)):
            # Unused weights' moments would otherwise decay into denormal numbers, which are slow.
            moved = SINGLE(0.9) * mean[i] + SINGLE(0.1) * gradient[i]
            mean[i] = moved if abs(moved) > SINGLE(1e-30) else SINGLE(0)
            square[i] += SINGLE(0.001) * (gradient[i] * gradient[i] + SINGLE(1e-30) - square[i])
            weights[i] -= size * mean[i] / (np.sqrt(square[i] * correction) + SINGLE(epsilon))


@compiled
def _part(vector: np.ndarray, layout: Layout, index: int, rows: int) -> np.ndarray:
    return vector[layout.starts[index] : layout.starts[index + 1]].reshape(rows, -1)


@compiled
def _forward(weights: np.ndarray, x: np.ndarray, values: np.ndarray, layout: Layout) -> np.ndarray:
    """Fill `values`, and return the outputs, (P, B)."""
    below, end, batch = x, 0, x.shape[1]
    for layer, size in enumerate(layout.hidden):
        end += size
        own = values[end - size : end]
        sums = own.reshape(-1, batch) if layer == 0 else own  # The first layer is private.
        np.dot(_part(weights, layout, 2 * layer, len(sums)), below, sums)
        bias = _part(weights, layout, 2 * layer + 1, len(sums))
        for unit in range(len(sums)):
            row, shift = sums[unit], bias[unit, 0]
            for b in range(len(row)):
                row[b] = max(row[b] + shift, SINGLE(0))
        below = own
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
def _errors(outputs: np.ndarray, x: np.ndarray, layout: Layout, loss: Loss) -> np.ndarray:
    """Return the slope of the rows' mean loss in each output, (P, B)."""
    errors, (columns, batch) = np.empty_like(x), x.shape
    first = columns - (layout.owners == layout.owners[-1]).sum()
    for p in range(columns):
        for b in range(batch):
            errors[p, b] = SINGLE(2 / batch) * (outputs[p, b] - x[p, b])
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
    pulls: np.ndarray,
    errors: np.ndarray,
    layout: Layout,
) -> None:
    end, size, batch, last = len(values), layout.hidden[-1], x.shape[1], 2 * len(layout.hidden)
    top, pull = values[-size:].reshape(size, -1, batch), pulls[-size:].reshape(size, -1, batch)
    head, learned = _part(weights, layout, last, size), _part(gradient, layout, last, size)
    pull.fill(0)
    for unit in range(size):
        for p, owner in enumerate(layout.owners):
            total, weight = SINGLE(0), head[unit, p]
            for b in range(batch):
                total += top[unit, owner, b] * errors[p, b]
                pull[unit, owner, b] += weight * errors[p, b]
            learned[unit, p] = total
    for p in range(len(x)):
        gradient[layout.starts[last + 1] + p] = errors[p].sum()
    for layer in range(len(layout.hidden) - 1, -1, -1):
        start = end - layout.hidden[layer]
        units = (end - start) * (top.shape[1] if layer == 0 else 1)
        own, active = pulls[start:end].reshape(units, -1), values[start:end].reshape(units, -1)
        for unit in range(units):
            total = SINGLE(0)
            for b in range(own.shape[1]):
                own[unit, b] *= SINGLE(active[unit, b] > 0)
                total += own[unit, b]
            gradient[layout.starts[2 * layer + 1] + unit] = total
        begin = start - layout.hidden[layer - 1]
        below = x if layer == 0 else values[begin:start]
        np.dot(own, below.T, _part(gradient, layout, 2 * layer, units))
        if layer:
            np.dot(_part(weights, layout, 2 * layer, units).T, own, pulls[begin:start])
        end = start


@compiled
def _add_priors(
    weights: np.ndarray, gradient: np.ndarray, mask: np.ndarray, layout: Layout, loss: Loss
) -> None:
    """Add the slope of λ₁ ΣW + λ_h (h + h²/2) to the first layer's, and mask that."""
    size, (count, columns), open_ = layout.hidden[0], mask.shape, mask.ravel()
    first, learned = _part(weights, layout, 0, size), _part(gradient, layout, 0, size)
    by_column, squared = np.zeros(mask.size, SINGLE), np.zeros((count, count))  # W ∘ W
    for unit in range(size):
        for i in range(mask.size):
            by_column[i] += first[unit, i] * first[unit, i]
    for i in range(mask.size):
        squared[layout.owners[i % columns], i // columns] += by_column[i]
    # h = tr exp(W ∘ W) − D, cut off after the ninth power as in CASTLE's code.
    term, slope, cycles = np.eye(count), np.zeros((count, count)), 0.0
    for power in range(1, 10):
        slope += term
        term = np.dot(term, squared) / power
        cycles += np.trace(term)
    for i in range(mask.size):
        source, target = layout.owners[i % columns], i // columns
        by_column[i] = loss.sparsity / np.sqrt(squared[source, target] + 1e-20)
        by_column[i] += 2 * loss.acyclicity * (1 + cycles) * slope[target, source]
    for unit in range(size):
        for i in range(mask.size):
            learned[unit, i] = (learned[unit, i] + by_column[i] * first[unit, i]) * open_[i]
