"""Each block's gradient, its mask and Adam's step in one pass, band by band of its weights."""

from typing import Any, NamedTuple

import numpy as np

from ...compiling import inner
from .memory import CELL_BYTES, LINE_CELLS, Matrix, corner, flags, floats, matrix, prefetch, units
from .products import HEIGHT, WIDTH, add_product
from .threads import unpacked
from .weights import SOURCE, SOURCE_END, TARGET, TARGET_END, WEIGHT, Weights

compiled = inner()
F = np.float32
# The rows of W in a band. They, their gradient and their moments fit in the second cache.
BAND = 2 * HEIGHT
# The further columns of a table of blocks. Without moments, Adam's step is not taken.
GRADIENT, MEAN, SQUARE, MASK, FIRST_ROW = range(WEIGHT + 1, WEIGHT + 6)


class Lesson(NamedTuple):
    """∂F/∂W = `scale` × activity × errors. In bfloat16 the rows of the batch are in pairs.

    Attributes:
        activity: f(x), (units + 1, rows). The biases are the weights of the last, which is 1.
        errors: ε, (rows, units + padding).
        blocks: For each, its spans of sources and targets, the addresses of its matrices, and its
            first row in `by_node`.
        adam: For each, its `Adam`.
        by_node: It receives ∂F/∂A from each source of each block into each node.
    """

    activity: np.ndarray
    errors: np.ndarray
    scale: np.float32
    blocks: np.ndarray
    adam: np.ndarray
    by_node: np.ndarray


class Adam(NamedTuple):
    """The numbers of one step of `torch.optim.Adam` or `AdamW`.

    Attributes:
        mean_rate, square_rate: 1 − β₁ and 1 − β₂.
        step_size: The learning rate, over 1 − β₁ᵗ.
        correction: 1 / √(1 − β₂ᵗ).
        penalty: Adam's weight decay, which is added to the gradient.
        shrinkage: What AdamW's multiplies the weights by.
    """

    mean_rate: float = 0
    square_rate: float = 0
    step_size: float = 0
    correction: float = 0
    epsilon: float = 0
    penalty: float = 0
    shrinkage: float = 0


def learn(arguments: Any, thread: int, threads: int) -> None:
    """A task: one thread's share of each block, in its part of `work`, (threads, BAND, columns)."""
    lesson, weights, work = unpacked(arguments)
    for index in range(len(lesson.blocks)):
        block, band = lesson.blocks[index], work[thread]
        sources = block[SOURCE_END] - block[SOURCE]
        begin, end = sources * thread // threads, sources * (thread + 1) // threads
        for first in range(begin, end, BAND):
            height = min(BAND, end - first)
            _multiply(band, lesson, block, first, height, weights.paired)
            for row in range(first, first + height):
                _gradient(band[row - first], lesson, block, row, weights)
                if block[MEAN]:
                    _step(block, row, lesson.adam[index])


@compiled
def _multiply(
    band: np.ndarray, lesson: Lesson, block: np.ndarray, first: int, height: int, paired: bool
) -> None:
    """Write activity × errors for a band, while its weights and moments arrive from memory."""
    targets = block[TARGET_END] - block[TARGET]
    activity = corner(matrix(lesson.activity), block[SOURCE] + first, 0)
    for column in range(0, targets, WIDTH):
        for row in range(height):
            for t in units(column, column + WIDTH):
                band[row, t] = 0
            cell = (first + row) * targets + column
            for address in block[WEIGHT : SQUARE + 1 if block[MEAN] else MEAN]:
                for line in range(0, WIDTH, LINE_CELLS):
                    prefetch(address + CELL_BYTES * (cell + line))
        errors = corner(matrix(lesson.errors), 0, block[TARGET] + column)
        out = corner(matrix(band), 0, column)
        add_product(out, activity, errors, height, len(lesson.errors), paired)


@compiled
def _gradient(
    hebbian: np.ndarray, lesson: Lesson, block: np.ndarray, row: int, weights: Weights
) -> None:
    gradient, source, target = _row(block, GRADIENT, row), block[SOURCE] + row, block[TARGET]
    mask = flags(block[MASK] + row * len(gradient), len(gradient))
    for t in range(len(gradient)):
        gradient[t] = lesson.scale * hebbian[t] if mask[t] else F(0)
    if not len(weights.adjacency) or source == len(weights.owners):
        return
    weight = _row(block, WEIGHT, row)
    for node in range(weights.owners[target], weights.owners[block[TARGET_END] - 1] + 1):
        start, stop = weights.starts[node] - target, weights.starts[node + 1] - target
        lesson.by_node[block[FIRST_ROW] + row, node] = _dot(gradient, weight, start, stop)
        gate = weights.adjacency[weights.owners[source], node]
        for t in units(start, stop):
            gradient[t] *= gate


@compiled
def _step(block: np.ndarray, row: int, adam: np.ndarray) -> None:
    mean_rate, square_rate, step_size, correction, epsilon, penalty, shrinkage = adam
    weight, gradients = _row(block, WEIGHT, row), _row(block, GRADIENT, row)
    means, squares = _row(block, MEAN, row), _row(block, SQUARE, row)
    for t in range(len(weight)):
        gradient = gradients[t] + penalty * weight[t]
        means[t] = mean = means[t] + mean_rate * (gradient - means[t])
        squares[t] = square = squares[t] + square_rate * (gradient * gradient - squares[t])
        step = step_size * mean / (np.sqrt(square) * correction + epsilon)
        weight[t] = shrinkage * weight[t] - step


@compiled
def _row(block: np.ndarray, column: int, row: int) -> np.ndarray:
    whole = Matrix(block[column], block[TARGET_END] - block[TARGET], 1)
    return floats(corner(whole, row, 0), 1)[0]


@inner(forceinline=True, fastmath={"reassoc"})
def _dot(a: np.ndarray, b: np.ndarray, start: int, stop: int) -> np.float32:
    total = F(0)
    for i in units(start, stop):
        total += a[i] * b[i]
    return total
