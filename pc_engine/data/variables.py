"""Which columns of a table are numbers, which are categories, and which cannot be causes."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from ..errors import InputError, listed
from .counts import count_order
from .dates import is_duration
from .tables import (
    as_numbers,
    check_frame,
    constant_columns,
    label_codes,
    numeric_table,
    without_blanks,
)

# A stated limit: each label costs a column in every model.
MAX_CATEGORIES = 50
# A column is nearly empty if it has fewer cells than this, in less than this share of the rows.
FEWEST_CELLS, LEAST_SHARE = 20, 0.1
# Text with more labels than half its rows is free text, but this many are allowed in any table.
ALWAYS_CATEGORIES = 10
# Text is a column of numbers with stray cells if this share of its distinct values are numbers.
NUMERIC_SHARE = 0.9
# The names that pandas' `infer_dtype` gives to times.
TIME_TYPES = ("datetime64", "datetime", "date", "time", "period")
# The start of 2024-01-31, 31/01/24, 31 Jan 2024 or January 31, 2024.
DATE_TEXT = re.compile(
    r"\s*(\d{4}([-/.])\d\d?\2\d|\d\d?([-/. ])(\d\d?|[^\W\d]{3,9})\3\d\d|[^\W\d]{3,9} \d\d?, \d{4})"
)
# Such as "id", "patient_id", "patientID", or the "Unnamed: 0" that pandas calls a saved index.
IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|row)$|^unnamed)|[a-z]I[Dd]$")


@dataclass
class Variables:
    """A table's columns, as a model sees them.

    Attributes:
        used: The columns that may have edges.
        levels: The labels of each categorical one among them.
        left_out: The identifiers, dates, free text and nearly empty columns.
        notes: Which columns are left without edges, and why.
    """

    used: list[Hashable] = field(default_factory=list)
    levels: dict[Hashable, pd.Index] = field(default_factory=dict)
    left_out: list[Hashable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, table: pd.DataFrame, fewest: int = 0, *, most_labels: float = MAX_CATEGORIES
    ) -> Self:
        """A column that is mostly empty is also left out if it has under `fewest` cells."""
        check_frame(table)
        found, sparse = cls(), []
        for name, column in table.items():
            values = without_blanks(column).dropna()
            if is_nearly_empty(len(values), len(table), fewest):
                sparse.append(name)
            elif is_time(values) or is_identifier(name, values):
                found.left_out.append(name)
            elif is_numeric(values):
                found.used.append(name)
            elif len(levels := values.astype(str).unique()) > _most_labels(values, most_labels):
                found.left_out.append(name)
            else:
                found.used.append(name)
                found.levels[name] = pd.Index(sorted(levels))
        if found.left_out:
            limit = f"over {most_labels}, or " if most_labels < np.inf else ""
            found.notes.append(
                f"Left without edges, as identifiers, dates, or text with too many labels "
                f"({limit}over half the rows): {listed(found.left_out)}."
            )
        if sparse:
            found.left_out += sparse
            found.notes.append(f"Nearly empty, and so left without edges: {listed(sparse)}.")
        if constant := constant_columns(found.numbers(table)):
            found.used = [name for name in found.used if name not in constant]
            found.notes.append(f"Constant, and so without any effect: {listed(constant)}.")
        return found

    def numbers(self, table: pd.DataFrame, allow_empty: bool = False) -> pd.DataFrame:
        """Return the used columns as floats, with each category's index in `levels`."""
        columns = {name: self._to_numbers(name, without_blanks(table[name])) for name in self.used}
        if not columns:
            return pd.DataFrame(index=table.index)
        return numeric_table(pd.DataFrame(columns, copy=False), allow_empty=allow_empty)

    def _to_numbers(self, name: Hashable, column: pd.Series) -> pd.Series:
        if name not in self.levels:
            if is_numeric_dtype(column):
                return column
            numbers = pd.Series(as_numbers(column), column.index)
            return numbers if numbers.count() == column.count() else column
        # Beside an empty cell, pandas would spell a categorical's label 1 as "1.0".
        present, codes = column.notna().to_numpy(), np.full(len(column), np.nan)
        codes[present] = label_codes(self.levels[name], column[present].astype(str))
        if len(new := column[np.isnan(codes) & present]):
            label, row = new.tolist()[0], new.index.tolist()[0]
            raise InputError(
                f"Column {name!r} has the new label {label!r} in row {row!r}. "
                f"Use one of {listed(self.levels[name])}, or empty the cell."
            )
        return pd.Series(codes, column.index)


def _most_labels(values: pd.Series, limit: float) -> float:
    return min(limit, max(ALWAYS_CATEGORIES, len(values) / 2))


def is_nearly_empty(cells: int, rows: int, fewest: int = 0) -> bool:
    return 0 < cells < max(min(FEWEST_CELLS, LEAST_SHARE * rows), min(fewest, rows / 2))


def is_time(values: pd.Series) -> bool:
    if infer_dtype(values) != "string" or values.empty:
        return infer_dtype(values) in TIME_TYPES
    return all(map(DATE_TEXT.match, values.unique()))


def is_identifier(name: Hashable, values: pd.Series) -> bool:
    named = IDENTIFIER_NAME.search(str(name)) and is_numeric_dtype(values)
    return bool(named and len(values) > 1 and values.is_unique and (values % 1 == 0).all())


def is_numeric(values: pd.Series) -> bool:
    """Text that is nearly all numbers counts too, so that its stray cell gets an error."""
    if is_numeric_dtype(values) or values.empty or is_duration(values):
        return True
    if count_order(distinct := pd.Series(values.astype(str).unique())):
        return False
    numeric = pd.to_numeric(distinct, errors="coerce").notna().mean()
    return not isinstance(values.dtype, pd.CategoricalDtype) and bool(numeric >= NUMERIC_SHARE)
