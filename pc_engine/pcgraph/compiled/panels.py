"""A thread's *panels*: each holds one quantity of 64 rows, as (units, 64)."""

import numpy as np

from ...compiling import inner
from .memory import Matrix, matrix, units
from .products import WIDTH, add_product, pair_rows

compiled = inner()
# x, f(x), f'(x), μ from clamped nodes, μ and then ε, Σ ε Wᵀ, v, and pairs.
VALUES, ACTIVITY, SLOPE, OFFSET, ERRORS, FEEDBACK, VELOCITY, PAIRS = range(PANELS := 8)


@compiled
def add(
    out: np.ndarray, factor: Matrix, values: np.ndarray, panels: np.ndarray, paired: bool
) -> None:
    """Add `factor` times `values` to `out`."""
    if paired:
        pairs = panels[PAIRS, : (len(values) + 1) // 2]
        pair_rows(pairs, values, WIDTH)
        values = pairs
    add_product(matrix(out), factor, matrix(values), len(out), len(values), paired)


@compiled
def load(panel: np.ndarray, whole: np.ndarray, first: int) -> None:
    """Copy in the rows from `first` on. Rows past the batch's end are 0."""
    rows = max(0, min(WIDTH, whole.shape[1] - first))
    for u in range(len(whole)):
        for r in range(rows):
            panel[u, r] = whole[u, np.uint64(first + r)]
        for r in range(rows, WIDTH):
            panel[u, r] = 0


@compiled
def store(whole: np.ndarray, panel: np.ndarray, first: int, span: np.ndarray) -> None:
    for u in within(span):
        for r in range(min(WIDTH, whole.shape[1] - first)):
            whole[u, np.uint64(first + r)] = panel[u, r]


@compiled
def within(span: np.ndarray) -> range:
    return units(span[0], span[1])
