"""The weights as products read them: times the adjacency, and in bfloat16 in pairs."""

from typing import Any, NamedTuple

import numpy as np

from ...compiling import inner
from .memory import Matrix, corner, floats, units
from .products import pair_columns, pair_rows
from .threads import unpacked

compiled = inner()
# The columns of a table of routes.
SOURCE, SOURCE_END, TARGET, TARGET_END, WEIGHT, FORWARD, BACKWARD = 0, 1, 2, 3, 4, 6, 8
ROUTE_COLUMNS = BACKWARD + 2


class Weights(NamedTuple):
    """A query's routes, and the graph's parameters.

    Attributes:
        routes: For each, its spans of sources and targets. Then three matrices, each as an address
            and the length of a row: its part of W, W ∘ A to predict with, and W ∘ A to feed back
            with. In float32 with no adjacency, all three are one.
        fixed: The count of routes from clamped nodes. They come first, and feed nothing back.
        adjacency: A, or an empty matrix.
        owners: Each unit's node.
        starts: Each node's first unit, and last the count of units.
        paired: Whether products are in bfloat16.
    """

    routes: np.ndarray
    fixed: int
    bias: np.ndarray
    adjacency: np.ndarray
    owners: np.ndarray
    starts: np.ndarray
    paired: bool


def prepare(arguments: Any, thread: int, threads: int) -> None:
    """A task: write one thread's share of the matrices that products read, two rows at a time."""
    (weights,) = unpacked(arguments)
    for index in range(len(weights.routes)):
        route = weights.routes[index]
        sources, targets = route[SOURCE_END] - route[SOURCE], route[TARGET_END] - route[TARGET]
        weight, forward, backward = _at(route, WEIGHT), _at(route, FORWARD), _at(route, BACKWARD)
        pairs, both = (sources + 1) // 2, np.empty((2, targets), np.float32)
        for pair in range(pairs * thread // threads, pairs * (thread + 1) // threads):
            first, count = 2 * pair, min(2, sources - 2 * pair)
            rows = both[:count] if weights.paired else floats(corner(forward, first, 0), count)
            for i in range(count):
                row = floats(corner(weight, first + i, 0), 1)[0, :targets]
                _gate(rows[i], row, weights, route[SOURCE] + first + i, route[TARGET])
            if weights.paired:
                pair_rows(floats(corner(forward, pair, 0), 1), rows)
                if index >= weights.fixed:
                    pair_columns(floats(corner(backward, first, 0), count), rows)


@compiled
def _gate(out: np.ndarray, row: np.ndarray, weights: Weights, source: int, target: int) -> None:
    """Write a source's `row` of W, which begins at unit `target`, times its entries of A."""
    if not len(weights.adjacency):
        for t in range(len(row)):
            out[t] = row[t]
        return
    for node in range(weights.owners[target], weights.owners[target + len(row) - 1] + 1):
        gate = weights.adjacency[weights.owners[source], node]
        for t in units(weights.starts[node] - target, weights.starts[node + 1] - target):
            out[t] = gate * row[t]


@compiled
def _at(route: np.ndarray, column: int) -> Matrix:
    return Matrix(route[column], route[column + 1], 1)
