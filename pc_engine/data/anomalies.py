"""Cells that are probably not what they seem: wild values, and codes that stand for "missing"."""

import re
from collections.abc import Hashable

import numpy as np

from .disclosure import rows_named

# Surveys write "missing" as 99, 998, 9999, -9, -99, -1 and the like.
MISSING_CODE = re.compile(r"-?9+[6-9]|-?(88+|77+)|-[1789]")
# Fewer values than this give no bulk to compare a cell with.
FEWEST_VALUES = 20
# At most this share of a column is wild at each end. More is a group of its own.
WILD_SHARE = 0.02
# A wild cell is cut off from the rest by a gap this many times their whole range. In 1,000
# lognormal values with σ = 1, chance gives such a gap in about 1 column of 2,000.
WILD_GAP = 5.0
# A code is already suspect by its spelling, so a gap of this share of the range is enough.
CODE_GAP = 0.25
# A small negative code, such as -1, needs no wide gap if this many cells hold it.
FEWEST_CODES = 3


def wild_cells(name: Hashable, values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return which of `values`, (rows,), are wild, and a note if any are.

    The note ends up in files, so it names rows and quotes no one's value.

    Example:
        >>> wild_cells("age", np.r_[np.arange(18.0, 80), 4500])[0].sum().item()
        1
    """
    low, high = _bulk(values[~np.isnan(values)])
    if not (wild := (values < low) | (values > high)).any():
        return wild, []
    return wild, [
        f"{wild.sum():,} wild cell(s) of {name!r} lie far from all the others "
        f"({rows_named(wild)}). If they are errors, correct or empty them."
    ]


def suspected_codes(values: np.ndarray) -> list[int]:
    """Return the values at either end that are spelt like a code, and stand apart from the rest."""
    ends = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not any(map(_is_spelt_as_code, ends)):  # Most columns end here, with no sort.
        return []
    distinct, counts = np.unique(values := values[~np.isnan(values)], return_counts=True)
    spelt = np.zeros(len(distinct), bool)
    for order in (range(len(distinct)), range(len(distinct))[::-1]):
        for place in order:
            if not _is_spelt_as_code(distinct[place]):
                break
            spelt[place] = True
    rest = distinct[~spelt]
    if len(values) < FEWEST_VALUES or len(rest) < 2:
        return []
    gaps = np.maximum(rest[0] - distinct, distinct - rest[-1])
    steps, span = np.diff(rest), rest[-1] - rest[0]
    # One 99 may just be the largest value, unless it is as far out as a wild cell.
    apart = gaps > np.where(counts > 1, max(CODE_GAP * span, 2 * steps.max()), WILD_GAP * span)
    alone_below_zero = (distinct < 0) & (rest[0] >= 0) & (counts >= FEWEST_CODES)
    # Among whole numbers that run on from 0, -1 may be the next one down, and -9 cannot be.
    alone_below_zero &= gaps > np.median(steps)
    return distinct[spelt & (apart | alone_below_zero)].astype(int).tolist()


def _is_spelt_as_code(value: float) -> bool:
    return bool(MISSING_CODE.fullmatch(f"{value:.15g}"))


def _bulk(values: np.ndarray) -> tuple[float, float]:
    """Return the least and greatest of the values that are not wild."""
    if not len(values):
        return -np.inf, np.inf
    ordered = np.sort(values)
    most = max(1, int(WILD_SHARE * len(values)))
    if len(values) < FEWEST_VALUES or ordered[most] == ordered[-most - 1]:
        return ordered[0], ordered[-1]

    def top(ordered: np.ndarray) -> float:
        tail = ordered[-most - 1 :]
        cut = np.diff(tail) > WILD_GAP * (tail[:-1] - ordered[most])
        return float(tail[cut.argmax()] if cut.any() else tail[-1])

    return 0.0 - top(-ordered[::-1]), top(ordered)
