"""The columns that mark rows as belonging together: a person's visits, or a state's years."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .codes import FEWEST_UNITS, UNIT_NAME, is_named_as_codes
from .dates import is_time
from .tables import without_blanks

PERIOD_NAME = re.compile(
    r"(?i:(^|[\W_])(year|yr|quarter|qtr|month|week|day|date|period|wave|time|visit|round)([\W_]|$))"
)
# In a panel, at least this share of the pairs of a unit and a period have a row.
FILLED = 0.25
# Whether a column holds dates is judged on this many cells.
CELLS = 100


def is_period(name: Hashable) -> bool:
    return bool(PERIOD_NAME.search(str(name)))


def codes_of(cells: pd.Series) -> np.ndarray:
    """Number the labels from 0. A row with an empty cell is a unit of its own."""
    codes, labels = pd.factorize(without_blanks(cells))
    codes[codes < 0] = len(labels) + np.arange((codes < 0).sum())
    return codes


def is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether all the rows with one `inner` code share their `outer` one."""
    return pairs(inner, outer) == len(pd.unique(inner))


def pairs(one: np.ndarray, other: np.ndarray) -> int:
    """Count the distinct pairs of two columns of codes."""
    return len(pd.unique(one * (other.max() + 1) + other))


def repeated_identifiers(table: pd.DataFrame) -> dict[Hashable, np.ndarray]:
    """Return the codes of each column that names units with several rows, the coarsest first.

    Its name says so, or it has one row for each period, as the units of a panel do.

    Example:
        >>> panel = pd.DataFrame({"firm": np.arange(60) // 3, "year": np.arange(60) % 3})
        >>> list(repeated_identifiers(panel))
        ['firm']
    """
    dated = [name for name, cells in table.items() if is_period(name) or _holds_dates(cells)]
    periods = [codes_of(table[name]) for name in dated]
    periods += [pd.MultiIndex.from_arrays(periods).factorize()[0]] if periods[1:] else []
    periods = [codes for codes in periods if 0 < codes.max() < len(table) / FEWEST_UNITS]
    found = {}
    for name, cells in table.items():
        named = UNIT_NAME.search(str(name))
        if name in dated or not (named or periods) or not _could_be_labels(cells):
            continue
        units = (codes := codes_of(cells)).max() + 1
        in_panel = (
            len(table) >= FILLED * units * (own.max() + 1) and pairs(codes, own) == len(table)
            for own in periods
        )
        if FEWEST_UNITS <= units < len(table) and (
            (named and (is_named_as_codes(name, units) or not is_numeric_dtype(cells)))
            or any(in_panel)
        ):
            found[name] = codes
    return dict(sorted(found.items(), key=lambda item: item[1].max()))


def _holds_dates(cells: pd.Series) -> bool:
    return not is_numeric_dtype(cells) and is_time(cells.head(CELLS).dropna())


def _could_be_labels(cells: pd.Series) -> bool:
    return not is_numeric_dtype(cells) or bool((cells.dropna().astype(float) % 1 == 0).all())
