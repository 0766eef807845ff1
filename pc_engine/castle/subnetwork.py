"""One sub-network on a panel of 32 rows: its outputs, and its part of the gradient.

About half of the ReLUs are 0 in every row of a panel. The products run over the *active* units
alone, which changes no sum. A matrix here is (pointer, cells between rows, cells between columns),
and a list of units is (pointer to their numbers, count).
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiling import inner
from .lanes import HALF, PANEL, SHORT, TALL, activate, at, cells, dot, gate, tile, transpose

# These allocate nothing, and counting references to their arrays would take most of their time.
compiled = inner(_nrt=False)
CACHE_LINE = 64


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


class Room(NamedTuple):
    """The memory that a fit works in. Level 0 is the inputs, and the last level the outputs.

    Attributes:
        values: Each level's lines, (levels, units, 32). The lines beyond its size stay 0.
        slopes: The loss's slope in each of them.
        active: The numbers of each level's active units, (levels, units).
        counts: How many those are, (levels,).
        flipped: The inputs, and one hidden level, with rows and columns swapped, (2, 32, units).
        parents: The columns that each sub-network may read, and last their count, (D, P + 1).
        columns: Where each variable's columns begin, and last P.
        every: 0, 1, 2 and so on.
        gradient: As long as the weights, and a line more, to which products add only zeros.
    """

    values: np.ndarray
    slopes: np.ndarray
    active: np.ndarray
    counts: np.ndarray
    flipped: np.ndarray
    parents: np.ndarray
    columns: np.ndarray
    every: np.ndarray
    gradient: np.ndarray


def make_room(layout: Layout, mask: np.ndarray) -> Room:
    """`mask` is 1 where a sub-network may read a column, (D, P)."""
    levels, widest = len(layout.hidden) + 2, max(*layout.hidden, len(layout.owners))
    units = PANEL * -(-widest // PANEL)
    return Room(
        aligned(levels, units, PANEL),
        aligned(levels, units, PANEL),
        np.zeros((levels, units), np.intp),
        np.zeros(levels, np.intp),
        aligned(2, PANEL, units),
        np.column_stack([np.argsort(-mask, kind="stable"), np.count_nonzero(mask, axis=1)]),
        np.searchsorted(layout.owners, np.arange(len(mask) + 1)),
        np.arange(units),
        aligned(layout.starts[-1] + PANEL),
    )


def aligned(*shape: int) -> np.ndarray:
    """Return zeros that begin on a cache line. A vector that straddles two takes twice as long."""
    spare = np.zeros(4 * np.prod(shape) + CACHE_LINE, np.uint8)
    start = -spare.ctypes.data % CACHE_LINE
    return spare[start : start - CACHE_LINE].view(np.float32).reshape(shape)


def _product(width: int, add: bool) -> Any:
    tall, short = tile(TALL, width, add), tile(SHORT, width, add)

    @compiled
    def product(c: Any, a: Any, b: Any, targets: Any, sources: Any) -> None:
        for done in range(0, targets[1], TALL):
            rest = at(targets[0], done), targets[1] - done
            if rest[1] > SHORT:
                tall((c, a, b, rest, sources))
            else:
                short((c, a, b, rest, sources))

    # Numba names machine code after the function, so each variant needs a name of its own.
    product.__qualname__ = f"product_{width}_{add}"
    return product


_set, _add, _add_half = _product(PANEL, False), _product(PANEL, True), _product(HALF, True)


@compiled
def forward(weights: Any, k: int, layout: Layout, room: Room) -> None:
    """Fill the levels of sub-network `k` from the inputs. The outputs still lack their biases."""
    sources = cells(room.parents[k]), room.parents[k, -1]
    for level in range(1, len(layout.hidden) + 1):
        size, (start, down, bias, step) = layout.hidden[level - 1], _layer(level, k, layout, room)
        lines, every = _lines(room.values, level), (cells(room.every), size)
        _set(lines, (at(weights, start), down, 1), _lines(room.values, level - 1), every, sources)
        active, count = cells(room.active[level]), 0
        for unit in range(size):
            active[count] = unit
            count += activate((at(lines[0], unit * PANEL), weights[bias + unit * step]))
        room.counts[level], sources = count, (active, count)
    top, head = len(layout.hidden), (at(weights, layout.starts[-3]), 1, len(layout.owners))
    _set(_lines(room.values, top + 1), head, _lines(room.values, top), _own(k, room), sources)


@compiled
def backward(weights: Any, k: int, layout: Layout, room: Room) -> None:
    """Add sub-network `k`'s part to the gradient, from the slopes in its outputs."""
    top, gradient, above = len(layout.hidden), cells(room.gradient), _own(k, room)
    head, columns = layout.starts[-3], len(layout.owners)
    for p in range(room.columns[k], room.columns[k + 1]):
        slope = cells(room.slopes[top + 1, p])
        for unit in room.active[top, : room.counts[top]]:
            gradient[head + unit * columns + p] += dot((cells(room.values[top, unit]), slope))
    back = at(weights, head), columns, 1
    for level in range(top, 0, -1):
        active = cells(room.active[level]), room.counts[level]
        slopes, values = _lines(room.slopes, level), cells(room.values[level])
        _set(slopes, back, _lines(room.slopes, level + 1), active, above)
        start, down, bias, step = _layer(level, k, layout, room)
        for i in range(active[1]):
            unit = active[0][i]
            lines = at(slopes[0], unit * PANEL), at(values, unit * PANEL)
            gradient[bias + unit * step] += gate(lines)
        below = columns if level == 1 else down
        if level > 1:
            flip(level - 1, below, room)
        flipped, rows = cells(room.flipped[min(level - 1, 1)]), (cells(room.every), PANEL)
        for first in range(0, below, PANEL):
            c, b = (at(gradient, start + first), down, 1), (at(flipped, first), len(room.every), 1)
            if below - first > HALF:
                _add(c, slopes, b, active, rows)
            else:
                _add_half(c, slopes, b, active, rows)
        back, above = (at(weights, start), 1, down), active


@compiled
def flip(level: int, size: int, room: Room) -> None:
    """Write a level's first `size` lines as the columns of its part of `flipped`."""
    out, lines = cells(room.flipped[min(level, 1)]), cells(room.values[level])
    down = len(room.every)
    for unit in range(0, size, HALF):
        for row in range(0, PANEL, HALF):
            transpose((at(out, row * down + unit), down, at(lines, unit * PANEL + row)))


@compiled
def _layer(level: int, k: int, layout: Layout, room: Room) -> tuple[int, int, int, int]:
    """Return where a level's matrix begins and the cells between its rows; the same of its bias."""
    matrix, bias = layout.starts[2 * level - 2], layout.starts[2 * level - 1]
    if level > 1:
        return matrix, layout.hidden[level - 2], bias, 1
    count, columns = len(room.parents), len(layout.owners)  # The first layer is (hidden, D, P).
    return matrix + k * columns, count * columns, bias + k, count


@compiled
def _lines(levels: np.ndarray, level: int) -> Any:
    return cells(levels[level]), PANEL, 1


@compiled
def _own(k: int, room: Room) -> Any:
    return at(cells(room.every), room.columns[k]), room.columns[k + 1] - room.columns[k]
