"""What each column of a table is. Discovery, models and CASTLE all take this word for it."""

import re
from collections.abc import Collection, Hashable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from ..errors import InputError
from . import dates
from .codes import could_be_a_numbering, is_named_as_codes, is_numbered, ranked, unordered_in
from .counts import count_order
from .tables import as_numbers, present

MAX_LABELS = 10_000
# A column is nearly empty if it has fewer cells than this, in less than this share of the rows.
FEWEST_CELLS, LEAST_SHARE = 20, 0.1
# Text with more labels than half its rows is free text, but this many are allowed in any table.
ALWAYS_LABELS = 10
# Text is a column of numbers with stray cells if this share of its distinct values are numbers.
NUMERIC_SHARE = 0.9
# Whether codes have an order is tested on at most this many rows.
ORDER_ROWS = 20_000
# Such as "id", "patient_id", "patientID", or the "Unnamed: 0" that pandas calls a saved index.
IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|row)$|^unnamed)|[a-z]I[Dd]$")


class Role(StrEnum):
    QUANTITY = "quantity"
    LABELS = "labels"
    DATE = "date"
    UNUSABLE = "unusable"


class Reading(NamedTuple):
    """A column's `role`, and `why` if it is unusable or its numbers are taken for codes.

    A quantity `groups` the rows if those that share a value are more alike than any curve explains.
    """

    role: Role
    why: str = ""
    groups: bool = False


def readings(
    table: pd.DataFrame, units: Collection[Hashable] = (), leaves: Collection[Hashable] = ()
) -> dict[Hashable, Reading]:
    """Read every column.

    Arguments:
        units: Columns that are known to mark the rows that belong together.
        leaves: Columns that cause no other, so that only their names can show them to be codes.

    Example:
        >>> table = pd.DataFrame({"zip": [10, 20] * 6, "age": range(12), "id": range(12)})
        >>> [reading.role.value for reading in readings(table).values()]
        ['labels', 'quantity', 'unusable']
    """
    found = {name: _by_itself(name, cells) for name, cells in table.items()}
    numeric = [
        n for n, r in found.items() if r.role is Role.QUANTITY and not dates.is_duration(table[n])
    ]
    some = table[numeric].iloc[:: -(-len(table) // ORDER_ROWS) or 1]
    ranks = None
    for name in numeric:
        values = as_numbers(table[name])
        values = values[~np.isnan(values)]
        if not np.isfinite(values).all() or (values != np.floor(values)).any():
            continue
        if not 2 < (labels := len(pd.unique(values))) <= min(MAX_LABELS, len(values) / 2):
            continue
        if is_named_as_codes(name, labels):
            found[name] = Reading(Role.LABELS, "its name says so")
        elif name in leaves:
            continue
        elif name in units:
            found[name] = Reading(Role.LABELS, "they mark the rows that belong together")
        elif is_numbered(values):
            found[name] = Reading(Role.LABELS, "they run without a gap, although many are rare")
        else:
            ranks = ranked([as_numbers(x) for _, x in some.items()]) if ranks is None else ranks
            if (rough := unordered_in(as_numbers(some[name]), ranks)).any():
                why = f"{numeric[rough.argmax()]!r} differs between its values in no order"
                is_numbering = could_be_a_numbering(values)
                found[name] = Reading(
                    Role.LABELS if is_numbering else Role.QUANTITY, why, not is_numbering
                )
    return found


def _by_itself(name: Hashable, cells: pd.Series) -> Reading:
    values = present(cells)
    if is_nearly_empty(len(values), len(cells)):
        why = f"It is nearly empty, with {len(values)} cell(s) in {len(cells):,} rows."
        return Reading(Role.UNUSABLE, why)
    if dates.is_time(values):
        try:
            dates.days_of(values)
        except InputError as error:
            return Reading(Role.UNUSABLE, str(error))
        return Reading(Role.DATE)
    if is_identifier(name, values):
        return Reading(Role.UNUSABLE, "It is an identifier, with another value in every row.")
    if is_numeric(values) and not is_bool_dtype(values):
        return Reading(Role.QUANTITY)
    if (labels := values.astype(str).nunique()) > max(ALWAYS_LABELS, len(values) / 2):
        why = "It is an identifier or free text, with more labels than half its rows."
        return Reading(Role.UNUSABLE, why)
    if labels > MAX_LABELS:
        return Reading(Role.UNUSABLE, f"It has {labels:,} labels, and may have {MAX_LABELS:,}.")
    return Reading(Role.LABELS)


def is_nearly_empty(cells: int, rows: int, fewest: int = 0) -> bool:
    return 0 < cells < max(min(FEWEST_CELLS, LEAST_SHARE * rows), min(fewest, rows / 2))


def is_identifier(name: Hashable, values: pd.Series) -> bool:
    named = IDENTIFIER_NAME.search(str(name)) and is_numeric_dtype(values)
    return bool(named and len(values) > 1 and values.is_unique and (values % 1 == 0).all())


def is_numeric(values: pd.Series) -> bool:
    """Text that is nearly all numbers counts too, so that its stray cell gets an error."""
    if is_numeric_dtype(values) or values.empty or dates.is_duration(values):
        return True
    if count_order(distinct := pd.Series(values.astype(str).unique())):
        return False
    numeric = pd.to_numeric(distinct, errors="coerce").notna().mean()
    return not isinstance(values.dtype, pd.CategoricalDtype) and bool(numeric >= NUMERIC_SHARE)
