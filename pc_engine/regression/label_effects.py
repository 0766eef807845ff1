"""An intercept for each of many labels, without a column for each.

`codes` are each grouping's label in each row, as integers.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from scipy import sparse

from ..data.encoding import take_rows

# With several groupings, take turns until no mean is left above this share of the largest value.
MOST_TURNS, ENOUGH = 200, 1e-7


def sums(values: np.ndarray, codes: np.ndarray, labels: int) -> np.ndarray:
    """Add up the rows of `values` under each label, (labels, columns)."""
    return (
        np.array([np.bincount(codes, column, labels) for column in values.T]).reshape(-1, labels).T
    )


def fixed_effects(
    values: np.ndarray, codes: Sequence[np.ndarray], sizes: Sequence[int], counts: np.ndarray
) -> list[np.ndarray]:
    """Regress `values` on all the labels' indicators, by alternating projections.

    Return for each grouping its coefficients, (its number of labels in `sizes`, columns).
    """
    values, enough = np.asfortranarray(values), ENOUGH * np.abs(values).max(initial=0)
    pairs = list(zip(codes, sizes, strict=True))
    weighted = values * counts[:, None]
    totals = [sums(weighted, *pair) for pair in pairs]
    rows = [np.maximum(np.bincount(own, counts, size), 1e-300)[:, None] for own, size in pairs]
    # The turns read only how many rows each two labels share.
    shared = {
        (g, h): sparse.csr_array((counts, (codes[g], codes[h])), (sizes[g], sizes[h]))
        for g, h in permutations(range(len(codes)), 2)
    }
    tables = [np.zeros_like(total) for total in totals]
    for _ in range(MOST_TURNS if shared else 1):
        largest = 0.0
        for g, before in enumerate(tables):
            others = sum(shared[g, h] @ table for h, table in enumerate(tables) if h != g)
            tables[g] = (totals[g] - others) / rows[g]
            largest = max(largest, np.abs(tables[g] - before).max(initial=0))
        if largest <= enough:
            break
    return tables


def looked_up(tables: Sequence[np.ndarray], codes: Sequence[np.ndarray]) -> np.ndarray:
    return np.asarray(sum(take_rows(table, own) for table, own in zip(tables, codes, strict=True)))


def within(
    values: np.ndarray, codes: Sequence[np.ndarray], counts: np.ndarray | None = None
) -> np.ndarray:
    """Return `values`, (rows, columns), less their fixed effects."""
    counts = np.ones(len(values)) if counts is None else counts
    tables = fixed_effects(values, codes, [own.max() + 1 for own in codes], counts)
    return values - looked_up(tables, codes)


def shrunk(estimates: np.ndarray, precisions: np.ndarray) -> tuple[np.ndarray, float]:
    """Shrink each label's estimate by empirical Bayes. Also return the degrees of freedom kept.

    The variance between labels is DerSimonian and Laird's (1986). Shapes are (labels, width).
    """
    excess = (precisions * estimates**2 - (precisions > 0)).sum(axis=0)
    between = excess.clip(0) / precisions.sum(axis=0)
    kept = between * precisions / (1 + between * precisions)
    return kept * estimates, float(kept.sum() / kept.shape[1])
