"""A table's columns as numbers, by their roles, for discovery and CASTLE."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..errors import listed
from .dates import as_days, style_of
from .missing import Codes, refuse_undeclared
from .roles import Role, is_nearly_empty, readings
from .tables import (
    as_numbers,
    check_frame,
    constant_columns,
    label_codes,
    numeric_table,
    present,
    without_blanks,
)
from .units import repeated_identifiers


@dataclass
class Variables:
    """A table's columns, as a search or a network sees them.

    Attributes:
        used: The columns that may have edges.
        levels: The labels of each categorical one among them.
        dates: The style of each date among them.
        notes: Which columns are left without edges and why, and which numbers are codes.
    """

    used: list[Hashable] = field(default_factory=list)
    levels: dict[Hashable, pd.Index] = field(default_factory=dict)
    dates: dict[Hashable, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: pd.DataFrame, codes: Codes, fewest: int = 0) -> Self:
        """Read a table in which the declared `codes` for "missing" are already empty.

        A column that is mostly empty is also left out if it has under `fewest` cells.
        """
        check_frame(table)
        found, unusable = cls(), dict[str, list[Hashable]]()
        for name, (role, why, _) in readings(table, repeated_identifiers(table)).items():
            values = present(table[name])
            if is_nearly_empty(len(values), len(table), fewest):
                role, why = Role.UNUSABLE, "It is nearly empty."
            if role is Role.UNUSABLE:
                unusable.setdefault(why, []).append(name)
                continue
            found.used.append(name)
            if role is Role.DATE:
                found.dates[name] = style_of(values)
            elif role is Role.LABELS:
                found.levels[name] = pd.Index(sorted(spelt(values).unique()))
                if why:
                    found.notes.append(
                        f"The numbers in {name!r} are taken for the codes of labels, since {why}."
                    )
        found.notes += [
            f"Left without edges: {listed(names)}. {why}" for why, names in unusable.items()
        ]
        numbers = found.numbers(table)
        quantities = [n for n in found.used if n not in found.levels and n not in found.dates]
        refuse_undeclared({name: numbers[name].to_numpy() for name in quantities}, codes)
        if constant := constant_columns(numbers):
            found = found.only([name for name in found.used if name not in constant])
            found.notes.append(f"Constant, and so without any effect: {listed(constant)}.")
        return found

    def only(self, names: Collection[Hashable]) -> Self:
        levels = {name: labels for name, labels in self.levels.items() if name in names}
        dates = {name: style for name, style in self.dates.items() if name in names}
        return replace(self, used=list(names), levels=levels, dates=dates)

    def numbers(self, table: pd.DataFrame, allow_empty: bool = False) -> pd.DataFrame:
        """Return the used columns as floats, with dates as days, and labels as their indices.

        A label that is not in `levels` is empty.
        """
        columns = {name: self._to_numbers(name, without_blanks(table[name])) for name in self.used}
        if not columns:
            return pd.DataFrame(index=table.index)
        return numeric_table(pd.DataFrame(columns, copy=False), allow_empty=allow_empty)

    def _to_numbers(self, name: Hashable, column: pd.Series) -> pd.Series:
        if name in self.levels:
            return pd.Series(label_codes(self.levels[name], spelt(column)), column.index)
        if is_numeric_dtype(column) and name not in self.dates:
            return column
        numbers = as_days(column, self.dates[name]) if name in self.dates else as_numbers(column)
        # A stray cell stays as it is, and is then refused by its row.
        return pd.Series(numbers, column.index).pipe(
            lambda x: x if x.count() == column.count() else column
        )


def spelt(column: pd.Series) -> pd.Series:
    """Return labels as text. Beside an empty cell pandas turns 1 into 1.0: the same label."""
    codes, labels = pd.factorize(without_blanks(column))
    texts = pd.Index(labels.astype(str), dtype=str).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return pd.Series(texts.take(codes, fill_value=np.nan), column.index, name=column.name)
