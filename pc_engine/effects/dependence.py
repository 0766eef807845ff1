"""Rows that belong together, or that follow each other, tell less than independent rows do."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import fft, stats

from ..errors import InputError
from ..regression.label_effects import sums
from .influence import Estimate

# The level at which rows are found to follow each other, and the fewest rows that are tested.
LEVEL, FEWEST_ROWS = 0.001, 30
# The cosines are halved while the slower half has more variance than the other, at this level.
HALVING_LEVEL, FEWEST_COSINES = 0.1, 4
# Scores whose correlation from row to row is above this, at the fewest cosines, do not settle.
DRIFT = 0.85
ALLOWED_FOR = "The interval allows for that."


def by_cluster(
    estimate: Estimate, clusters: np.ndarray, crossing: Sequence[np.ndarray]
) -> Estimate:
    """Sum the influence within clusters.

    Each `crossing` grouping adds the variance that it has beyond independent rows' (Cameron,
    Gelbach and Miller 2011).
    """
    influence, freedom = estimate.influence, estimate.freedom
    parts = [sums(influence, clusters, clusters.max() + 1)]
    for codes in crossing:
        grouped = sum(np.square(np.bincount(codes, scores)).sum() for scores in estimate.scores)
        if (excess := 1 - np.square(estimate.scores).sum() / (grouped or np.inf)) > 0:
            parts.append(sums(influence, codes, codes.max() + 1) * np.sqrt(excess))
            freedom = min(freedom, codes.max())
    return replace(estimate, influence=np.vstack(parts), freedom=freedom)


def in_series(estimate: Estimate, orders: Mapping[Hashable, np.ndarray]) -> Estimate:
    """If the scores follow each other in one of the `orders`, keep only their slowest cosines.

    Those are nearly independent, and their mean square is the long-run variance (Lazarus, Lewis,
    Stock and Watson 2018). An order has a date's name, or None if it is the table's own.
    """
    rows = len(estimate.influence)
    found = {
        name: count
        for name, order in orders.items()
        if (count := min((_cosines(scores[order]) for scores in estimate.scores), default=rows))
        < rows
    }
    if not found:
        return estimate
    count = found[name := min(found, key=found.__getitem__)]
    slowest = fft.dct(estimate.influence[orders[name]], axis=0, norm="ortho")[1 : count + 1]
    where = "from row to row" if name is None else f"in the order of {name!r}"
    note = (
        f"The errors follow each other {where}, as in a time series or in groups of rows. "
        + ALLOWED_FOR
    )
    return replace(
        estimate,
        influence=slowest * np.sqrt(rows / count),
        freedom=min(estimate.freedom, count),
        notes=(*estimate.notes, note),
    )


def _cosines(scores: np.ndarray) -> int:
    """Return how many cosines share the long-run variance: one a row, if rows are independent."""
    rows, centred = len(scores), scores - scores.mean()
    if rows < FEWEST_ROWS or not centred.any():
        return rows
    power, count = fft.dct(centred, norm="ortho")[1:] ** 2, int(0.4 * rows ** (2 / 3))
    lagged = centred[1:] * centred[:-1]

    def exceeds(slow: np.ndarray, fast: np.ndarray, level: float) -> bool:
        return bool(slow.mean() > fast.mean() * stats.f.isf(level, len(slow), len(fast)))

    neighbours_agree = lagged.sum() > stats.norm.isf(LEVEL) * np.linalg.norm(lagged)
    if not (neighbours_agree or exceeds(power[:count], power[count:], LEVEL)):
        return rows
    while count >= 2 * FEWEST_COSINES and exceeds(
        power[:count], power[count : 3 * count], HALVING_LEVEL
    ):
        count //= 2
    if count < 2 * FEWEST_COSINES and lagged.sum() > DRIFT * (centred @ centred):
        raise InputError(
            "The treatment and the errors drift from row to row and never settle, so any two such "
            "series seem related. Use their changes from row to row. If the table is merely "
            "sorted, shuffle its rows."
        )
    return count
