"""What stands in for a value that belongs to one person, in whatever may be passed on.

Numbers are coarsened in deviations from their mean, so that no answer depends on their units.
"""

import math
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

# A value that this many rows share belongs to none of them.
SHARED = 5
# Numbers are sparse if their finest step would fit this many times as many into their range.
SPARSE = 4
# An end of the data is known to this share of their deviation.
END_STEP = 1 / 8
# A knot is known to about this share of the way to the next.
KNOT_STEP = 1 / 16
# Among more labels than this, a rare one may be a name. Among fewer it is a rare answer.
FEW_LABELS = 12


def crowd(distinct: np.ndarray, counts: np.ndarray) -> float:
    """Return how many rows hide one person, given a column's sorted numbers and their `counts`.

    If many numbers repeat although most of those between them never occur, then rows repeat
    people, as visits do. The usual count then stands for one person.
    """
    sparse = (
        len(distinct) > FEW_LABELS
        and np.ptp(distinct) > SPARSE * len(distinct) * np.diff(distinct).min()
    )
    return SHARED * (float(np.median(counts)) if sparse else 1)


def shared(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return which of those numbers belong to no one."""
    return counts >= crowd(distinct, counts)


def outer_ends(values: np.ndarray) -> tuple[float, float]:
    """Return the least and the greatest value, each moved outwards unless it is shared.

    Neither changes its sign, and whole numbers stay whole.

    Example:
        >>> outer_ends(np.array([0, 0, 0, 0, 0, 1200, 3400, 7654321.0]))
        (0.0, 7722312.0)
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 1:
        return float(values[0]), float(values[0])
    centre, deviation = values.mean(), values.std(ddof=1)
    step, whole = END_STEP * deviation, bool((distinct % 1 == 0).all())
    kept = distinct[shared(distinct, counts)]

    def moved(end: float, outwards: int) -> float:
        if end in kept or end == 0:
            return float(end)
        far = centre + outwards * step * (math.floor(abs(end - centre) / step) + 1)
        if far * end <= 0:
            far = math.copysign(deviation * power_of_two(abs(end) / deviation), end)
        return float(outwards * math.floor(outwards * far) if whole else far)

    return moved(distinct[0], -1), moved(distinct[-1], 1)


def inner_ends(values: np.ndarray, outer: tuple[float, float]) -> list[float]:
    """Return ends that lie within the data, and are cells only where the `outer` ones are.

    Each is a whole number of steps from the mean, or if that is further out, the mean of the last
    few values.

    Example:
        >>> inner_ends(np.array([0, 0, 0, 0, 0, 1200, 3400, 7654321.0]), outer=(0.0, 7722312.0))
        [0.0, 7384066.0]
    """
    distinct, centre, ends = np.unique(values), values.mean(), list(outer)
    for side, outwards in ((0, -1), (-1, 1)):
        if ends[side] != distinct[side]:
            step = END_STEP * values.std(ddof=1)
            last = distinct[::-outwards][:SHARED].mean()
            reach = max(abs(distinct[side] - centre) // step * step, outwards * (last - centre))
            end = outwards * centre + reach
            ends[side] = float(outwards * (math.ceil(end) if (distinct % 1 == 0).all() else end))
    return ends


def coarse_knots(knots: np.ndarray) -> np.ndarray:
    """Round knots that are sorted, distinct and standardised. A quantile may be a cell."""
    gaps = np.diff(knots, prepend=-np.inf, append=np.inf)
    steps = power_of_two(KNOT_STEP * np.minimum(gaps[:-1], gaps[1:]))
    return np.round(knots / steps) * steps


def round_if_alone(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a column's few values, with two digits of each that only one row has.

    It keeps more where it takes more to tell that value from the next, as with years.
    """
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    sizes = np.minimum(np.abs(distinct), np.minimum(gaps[:-1], gaps[1:]))
    return np.array(
        [
            round(value, 1 - math.floor(math.log10(size))) if rows == 1 and size else value
            for value, size, rows in zip(distinct.tolist(), sizes, counts, strict=True)
        ]
    )


def aliases(labels: Sequence[Any], counts: np.ndarray, of_people: bool) -> list[Any]:
    """Return `labels` with a stand-in for each that may be one person's, or none if none may.

    Codes get negative numbers, so that their column keeps its type.

    Example:
        >>> aliases(["drug", "Ann Lee", "placebo"], np.array([40, 1, 40]), of_people=False)
        ['drug', 'unnamed 1', 'placebo']
    """
    numeric = not any(isinstance(label, str) for label in labels)
    private = of_people | (counts < (2 if len(labels) <= FEW_LABELS else SHARED))
    if not private.any() or (numeric and len(labels) < 3):  # Two numbers may be a quantity.
        return []
    taken = set(labels)
    spare = (x for k in count(1) if (x := -k if numeric else f"unnamed {k}") not in taken)
    return [next(spare) if hide else label for label, hide in zip(labels, private, strict=True)]


def power_of_two(sizes: Any) -> Any:
    """Round down to one."""
    return 2.0 ** np.floor(np.log2(sizes))


def rows_named(chosen: np.ndarray, most: int = 5) -> str:
    """Name rows by their place, since a table's index may hold people's names.

    Example:
        >>> rows_named(np.array([False, True, True]))
        'rows 2, 3, counting from 1'
    """
    places = np.flatnonzero(chosen) + 1
    first = ", ".join(map(str, places[:most]))
    rest = f" and {len(places) - most:,} more" if len(places) > most else ""
    return f"{'rows' if len(places) > 1 else 'row'} {first}{rest}, counting from 1"
