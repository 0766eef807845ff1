"""Grids of options: their points, samples of them, and the label of a point."""

import random
from collections import defaultdict
from itertools import product

from .workspace import Options


def describe(options: Options) -> str:
    return ", ".join(f"{name} = {value}" for name, value in options.items())


def points(grid: Options) -> list[Options]:
    """Return every combination of the grid's values. An empty grid has one, which is empty."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def sample(grid: Options, size: int, seed: str, strata: str | None = None) -> list[Options]:
    """Return `size` random points of the grid. A larger sample begins with the same ones.

    The values of the option named by `strata` take turns.
    """
    # Of all draws, Python keeps only `random()` the same in every version.
    draw = random.Random(seed).random
    groups = defaultdict[object, list[Options]](list)
    for point in sorted(points(grid), key=lambda _: draw()):
        groups[point[strata] if strata else None].append(point)
    return [point for turn in zip(*groups.values(), strict=True) for point in turn][:size]
