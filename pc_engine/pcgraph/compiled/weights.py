"""The weights as products read them: times the adjacency, padded, and in bfloat16 in pairs."""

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
            with, if it does. Where products can read W as it lies, all three are one.
        fixed: The count of routes from clamped nodes. They come first, and feed nothing back.
        layers: The same for each layer, into its own units, with the columns that `layers` adds.
        fixed_layers: The count of those that no free node moves. They come first.
        strengths: What multiplies each layer's output.
        adjacency: A, or an empty matrix.
        owners: Each unit's node.
        starts: Each node's first unit, and last the count of units.
        paired: Whether products are in bfloat16.
    """

    routes: np.ndarray
    fixed: int
    layers: np.ndarray
    fixed_layers: int
    strengths: np.ndarray
    bias: np.ndarray
    adjacency: np.ndarray
    owners: np.ndarray
    starts: np.ndarray
    paired: bool


def has_copies(weights: Weights) -> bool:
    tables = weights.routes, weights.layers
    return any((table[:, FORWARD] != table[:, WEIGHT]).any() for table in tables)


def prepare(arguments: Any, thread: int, threads: int) -> None:
    """A task: write one thread's share of the matrices that products read, two rows at a time."""
    (weights,) = unpacked(arguments)
    for table in (weights.routes, weights.layers):
        for route in table:
            if route[FORWARD] != route[WEIGHT]:
                _prepare(route, weights, thread, threads)


@compiled
def _prepare(route: np.ndarray, weights: Weights, thread: int, threads: int) -> None:
    sources, targets = route[SOURCE_END] - route[SOURCE], route[TARGET_END] - route[TARGET]
    weight, forward, backward = at(route, WEIGHT), at(route, FORWARD), at(route, BACKWARD)
    pairs, both = (sources + 1) // 2, np.empty((2, targets), np.float32)
    gated = len(weights.adjacency) and route[TARGET] < len(weights.owners)
    for pair in range(pairs * thread // threads, pairs * (thread + 1) // threads):
        first, count = 2 * pair, min(2, sources - 2 * pair)
        rows = plain = floats(corner(weight, first, 0), count)
        if gated:
            rows = both[:count] if weights.paired else floats(corner(forward, first, 0), count)
            for i in range(count):
                _gate(
                    rows[i], plain[i, :targets], weights, route[SOURCE] + first + i, route[TARGET]
                )
        elif not weights.paired:
            copies = floats(corner(forward, first, 0), count)
            for i in range(count):
                for t in range(targets):
                    copies[i, t] = plain[i, t]
        if weights.paired:
            pair_rows(floats(corner(forward, pair, 0), 1), rows, targets)
            if backward.address:
                pair_columns(floats(corner(backward, first, 0), count), rows, targets)


@compiled
def _gate(out: np.ndarray, row: np.ndarray, weights: Weights, source: int, target: int) -> None:
    """Write a source's `row` of W, which begins at unit `target`, times its entries of A."""
    for node in range(weights.owners[target], weights.owners[target + len(row) - 1] + 1):
        gate = weights.adjacency[weights.owners[source], node]
        for t in units(weights.starts[node] - target, weights.starts[node + 1] - target):
            out[t] = gate * row[t]


@compiled
def at(route: np.ndarray, column: int) -> Matrix:
    return Matrix(route[column], route[column + 1], 1)
