"""A block's gradient, its mask and Adam's step in one pass, band by band of its weights."""

from typing import NamedTuple

import numpy as np
from numba import prange

from ...compiling import compiler
from .products import HEIGHT, WIDTH, add_product, corner, matrix

compiled = compiler(error_model="numpy")
F = np.float32
# The rows of W in a band. Its gradient stays in the cache until Adam has used it.
BAND = 8 * HEIGHT


class Factors(NamedTuple):
    """∂F/∂W = `scale` × activity × errors. In bfloat16 the rows of the batch are in pairs.

    Attributes:
        activity: f(x), (sources, rows).
        errors: ε, (rows, targets), with columns added up to a multiple of `WIDTH`.
    """

    activity: np.ndarray
    errors: np.ndarray
    scale: np.float32
    paired: bool


class Block(NamedTuple):
    """A `LinearBlock` as arrays, each (sources, targets) unless it says otherwise.

    Attributes:
        mask: As bytes.
        gates: The adjacency from each node to each target, (nodes, targets); or empty.
        source_nodes: Each source's node, (sources,).
        node_starts: The first target of each node, and last the count of targets, (nodes + 1,).
        by_node: It receives ∂F/∂A from each source into each node, (sources, nodes).
    """

    weight: np.ndarray
    gradient: np.ndarray
    mask: np.ndarray
    gates: np.ndarray
    source_nodes: np.ndarray
    node_starts: np.ndarray
    by_node: np.ndarray


class Adam(NamedTuple):
    """One step of `torch.optim.Adam` or `AdamW`. Empty moments mean that none is to be taken.

    Attributes:
        mean_rate, square_rate: 1 − β₁ and 1 − β₂.
        step_size: The learning rate, over 1 − β₁ᵗ.
        correction: 1 / √(1 − β₂ᵗ).
        penalty: Adam's weight decay, which is added to the gradient.
        shrinkage: What AdamW's multiplies the weights by.
    """

    mean: np.ndarray
    square: np.ndarray
    mean_rate: np.float32
    square_rate: np.float32
    step_size: np.float32
    correction: np.float32
    epsilon: np.float32
    penalty: np.float32
    shrinkage: np.float32


@compiler(parallel=True)
def learn_on_threads(factors: tuple, block: tuple, adam: tuple, work: np.ndarray) -> None:
    for thread in prange(len(work)):
        learn(factors, block, adam, work, np.int64(thread))


@compiled
def learn(factors: Factors, block: Block, adam: Adam, work: np.ndarray, thread: int) -> None:
    """Do one thread's share of the sources, in its own `work`, (threads, BAND, padded targets)."""
    band, (sources, targets) = work[thread], block.weight.shape
    activity, errors = matrix(factors.activity), matrix(factors.errors)
    begin, end = sources * thread // len(work), sources * (thread + 1) // len(work)
    for first in range(begin, end, BAND):
        height = min(BAND, end - first)
        band[:height] = 0
        for column in range(0, targets, WIDTH):
            out, left = corner(matrix(band), 0, column), corner(activity, first, 0)
            right = corner(errors, 0, column)
            add_product(out, left, right, height, len(factors.errors), factors.paired)
        for source in range(first, first + height):
            _gradient(band[source - first], factors.scale, block, np.uint64(source))
            if len(adam.mean):
                _adam(block, adam, np.uint64(source))


@compiled
def _gradient(hebbian: np.ndarray, scale: np.float32, block: Block, source: int) -> None:
    gradient, mask = block.gradient, block.mask
    for t in range(gradient.shape[1]):
        gradient[source, t] = scale * hebbian[t] * F(mask[source, t])
    if len(block.gates):
        for node in range(len(block.node_starts) - 1):
            own = slice(block.node_starts[node], block.node_starts[node + 1])
            block.by_node[source, node] = _dot(gradient[source][own], block.weight[source][own])
        gates = block.gates[block.source_nodes[source]]
        for t in range(gradient.shape[1]):
            gradient[source, t] *= gates[t]


@compiled
def _adam(block: Block, adam: Adam, source: int) -> None:
    weight, means, squares = block.weight, adam.mean, adam.square
    for t in range(weight.shape[1]):
        gradient = block.gradient[source, t] + adam.penalty * weight[source, t]
        mean = means[source, t] + adam.mean_rate * (gradient - means[source, t])
        square = squares[source, t] + adam.square_rate * (gradient**2 - squares[source, t])
        step = adam.step_size * mean / (np.sqrt(square) * adam.correction + adam.epsilon)
        means[source, t], squares[source, t] = mean, square
        weight[source, t] = adam.shrinkage * weight[source, t] - step


@compiler(forceinline=True, fastmath={"reassoc"})
def _dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = F(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
