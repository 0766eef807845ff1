"""Each block's gradient, its mask and Adam's step in one pass, band by band of its weights."""

from typing import Any, NamedTuple

import numpy as np

from ...adam import take_step
from ...compiling import inner
from ...vectors import CELL_BYTES
from .memory import LINE_CELLS, Matrix, corner, flags, floats, matrix, prefetch, units
from .products import HEIGHT, WIDTH, add_product
from .threads import unpacked
from .weights import SOURCE, SOURCE_END, TARGET, TARGET_END, WEIGHT, Weights

compiled = inner()
F = np.float32
# The rows of W in a band. They, their gradient and their moments fit in the second cache.
BAND = 6 * HEIGHT
# The further columns of a table of blocks. One has either moments for Adam's step, or a place for
# its gradient. An address of 0 is none.
MEAN, SQUARE, GRADIENT, MASK, FIRST_ROW = range(WEIGHT + 1, WEIGHT + 6)


class Factors(NamedTuple):
    """∂F/∂W = `scale` × activity × errors. In bfloat16 the rows of the batch are in pairs.

    Attributes:
        activity: f(x), (units + 1, rows). The biases are the weights of the last, which is 1.
        errors: ε, (rows, units + padding).
        blocks: For each, its spans of sources and targets, the addresses of its matrices, and its
            first row in `by_node`.
        adam: For each, the numbers of Adam's step.
        by_node: It receives ∂F/∂A from each source of each block into each node.
    """

    activity: np.ndarray
    errors: np.ndarray
    scale: np.float32
    blocks: np.ndarray
    adam: np.ndarray
    by_node: np.ndarray


def learn(arguments: Any, thread: int, threads: int) -> None:
    """A task: one thread's share of each block, in its part of `work`, (threads, BAND, columns)."""
    factors, weights, work = unpacked(arguments)
    for index in range(len(factors.blocks)):
        block, band = factors.blocks[index], work[thread]
        sources = block[SOURCE_END] - block[SOURCE]
        begin, end = sources * thread // threads, sources * (thread + 1) // threads
        for first in range(begin, end, BAND):
            height = min(BAND, end - first)
            _multiply(band, factors, block, first, height, weights.paired)
            for row in range(first, first + height):
                gradient = band[row - first, : block[TARGET_END] - block[TARGET]]
                _finish(gradient, factors, block, row, weights)
                if block[MEAN]:
                    moments = _row(block, MEAN, row), _row(block, SQUARE, row)
                    take_step(_row(block, WEIGHT, row), gradient, *moments, factors.adam[index])
                else:
                    kept = _row(block, GRADIENT, row)
                    for t in range(len(kept)):
                        kept[t] = gradient[t]


@compiled
def _multiply(
    band: np.ndarray, factors: Factors, block: np.ndarray, first: int, height: int, paired: bool
) -> None:
    """Write activity × errors for a band, while its weights and moments arrive from memory."""
    targets = block[TARGET_END] - block[TARGET]
    activity = corner(matrix(factors.activity), block[SOURCE] + first, 0)
    for column in range(0, targets, WIDTH):
        for row in range(height):
            for t in units(column, column + WIDTH):
                band[row, t] = 0
            cell = (first + row) * targets + column
            for address in block[WEIGHT:GRADIENT] if block[MEAN] else block[GRADIENT:MASK]:
                for line in range(0, WIDTH, LINE_CELLS):
                    prefetch(address + CELL_BYTES * (cell + line))
        errors = corner(matrix(factors.errors), 0, block[TARGET] + column)
        out = corner(matrix(band), 0, column)
        add_product(out, activity, errors, height, len(factors.errors), paired)


@compiled
def _finish(
    gradient: np.ndarray, factors: Factors, block: np.ndarray, row: int, weights: Weights
) -> None:
    """Turn a row of activity × errors into ∂F/∂W, and take its part of ∂F/∂A."""
    source, target, scale = block[SOURCE] + row, block[TARGET], factors.scale
    if block[MASK]:
        mask = flags(block[MASK] + row * len(gradient), len(gradient))
        for t in range(len(gradient)):
            gradient[t] = scale * gradient[t] if mask[t] else F(0)
    else:
        for t in range(len(gradient)):
            gradient[t] *= scale
    if not len(weights.adjacency) or max(source, target) >= len(weights.owners):
        return  # Biases have no strength, and layers apply theirs after the activation.
    weight = _row(block, WEIGHT, row)
    for node in range(weights.owners[target], weights.owners[block[TARGET_END] - 1] + 1):
        start, stop = weights.starts[node] - target, weights.starts[node + 1] - target
        factors.by_node[block[FIRST_ROW] + row, node] = _dot(gradient, weight, start, stop)
        gate = weights.adjacency[weights.owners[source], node]
        for t in units(start, stop):
            gradient[t] *= gate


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
