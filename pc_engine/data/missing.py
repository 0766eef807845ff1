"""Codes for "missing", such as 999: they are suspected here, and the user says what they are."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError, check_names
from .anomalies import FEWEST_VALUES, suspected_codes
from .tables import as_numbers

MissingLike: TypeAlias = Mapping[Any, Collection[Any]] | Collection[Any] | None
Codes: TypeAlias = dict[Hashable, list[Any]]
Columns: TypeAlias = Mapping[Hashable, np.ndarray]


def declared_codes(missing: MissingLike, names: Sequence[Hashable]) -> Codes:
    """Return the codes of each column that the argument `missing` speaks of."""
    if missing is None:
        return {}
    codes = missing if isinstance(missing, Mapping) else dict.fromkeys(names, missing)
    if not all(map(pd.api.types.is_list_like, codes.values())):
        raise InputError("Write missing as a list, such as [999], or as {'age': [999]}.")
    check_names(codes, names, "column")
    return {
        name: [x.item() if isinstance(x, np.generic) else x for x in values]
        for name, values in codes.items()
    }


def is_coded(column: pd.Series, codes: Codes) -> np.ndarray:
    """Which cells hold a declared code, as a number or as text."""
    declared = codes.get(column.name, [])
    numbers = pd.to_numeric(pd.Series(declared, dtype=object), errors="coerce").dropna()
    return column.isin(declared).to_numpy(bool) | np.isin(as_numbers(column), numbers)


def emptied(table: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Return a copy without the declared codes."""
    table = table.copy(deep=False)
    for name in filter(codes.get, table):
        table[name] = table[name].mask(is_coded(table[name], codes))
    return table


def refuse_undeclared(columns: Columns, codes: Codes, target: bool = False) -> None:
    """A 999 that stands apart may be a code or a cap, and a wrong guess spoils every answer."""
    suspects = {}
    for name, values in columns.items():
        if name not in codes and (found := suspected_codes(values)):
            suspects[name] = found
    if suspects:
        cells = "; ".join(f"{', '.join(map(str, x))} in {name!r}" for name, x in suspects.items())
        remedy = "leave those rows out" if target else f"pass missing={codes | suspects}"
        none: Codes = {name: [] for name in suspects}
        raise InputError(
            f"Some cells stand apart from their column, and look like codes for a missing value: "
            f"{cells}. If they are, {remedy}. If they are values, pass missing={codes | none}. "
            "The command's flag is --missing."
        )


def extent(values: np.ndarray) -> tuple[float, float]:
    """Return a column's range, rounded outwards to two digits so that it quotes no one's cell."""
    low, high = np.nanmin(values), np.nanmax(values)
    step = 10 ** np.floor(np.log10(high - low) - 1)
    return np.floor(low / step) * step, np.ceil(high / step) * step


def refuse_new_codes(
    columns: Columns, extents: Mapping[Hashable, tuple[float, float]], codes: Codes
) -> None:
    """Judge the cells beyond a training `extent` beside it: a few rows have no bulk to show."""
    judged = {}
    for name in filter(extents.__contains__, columns):
        (low, high), values = extents[name], columns[name]
        if len(beyond := values[(values < low) | (values > high)]):
            judged[name] = np.r_[np.linspace(low, high, FEWEST_VALUES), beyond]
    refuse_undeclared(judged, codes)
