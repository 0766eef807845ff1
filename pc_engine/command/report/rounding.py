"""Numbers that describe a column, rounded until they are no one row's own."""

import math
from collections.abc import Iterator

import numpy as np

from ...data.disclosure import crowd
from ...scm.columns import Column

# The finest step is this share of the spread, or of the value if that is smaller.
FINEST = 1 / 20
# A value in this share of the rows is a level, such as a dose, and keeps all its digits.
COMMON = 1 / 20
# NumPy's units of time, with their lengths in days.
CALENDAR = {"s": 1 / 86_400, "m": 1 / 1440, "h": 1 / 24, "D": 1, "W": 7, "M": 31, "Y": 366}
SECONDS_A_DAY = 86_400


def rounded(column: Column, cells: np.ndarray, value: float, spread: float) -> float:
    """Return `value` if it is common among `cells`, or else a round number that a crowd is near.

    No step is longer than `spread`, so two values that far apart stay apart.
    """
    cells = cells[~np.isnan(cells)]
    least = crowd(*np.unique(cells, return_counts=True))
    if (cells == value).sum() >= max(least, COMMON * len(cells)):
        return value
    both, spread = np.append(cells, value), spread or abs(value) or 1
    steps = _by_calendar if column.dates and not column.is_number else _by_digits
    for coarse in steps(both, spread):
        if (coarse[:-1] == coarse[-1]).sum() >= least:
            break
    return float(f"{coarse[-1] + 0.0:.15g}")


def _by_digits(values: np.ndarray, spread: float) -> Iterator[np.ndarray]:
    """Yield `values` in ever longer steps of 1, 2 or 5 times a power of ten."""
    least = FINEST * min(spread, abs(values[-1]) or spread)
    if spread >= 1 and (values[:-1] % 1 == 0).all():
        least = max(least, 1)
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(spread)) + 1)
    for step in (digit * 10.0**power for power in powers for digit in (1, 2, 5)):
        if least <= step <= spread:
            yield np.floor(values / step + 0.5) * step


def _by_calendar(days: np.ndarray, spread: float) -> Iterator[np.ndarray]:
    """Yield `days` at the nearest start of an hour, a day, a month and so on."""
    units = [unit for unit, length in CALENDAR.items() if length <= spread] or ["s"]
    for unit in [unit for unit in units if CALENDAR[unit] >= FINEST * spread] or units[-1:]:
        times = ((days + CALENDAR[unit] / 2) * SECONDS_A_DAY).astype("datetime64[s]")
        yield times.astype(f"datetime64[{unit}]").astype(times.dtype).astype(int) / SECONDS_A_DAY
