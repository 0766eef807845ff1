"""Codes for "missing", such as 999: `data` suspects them, and the user says what they are."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..data.anomalies import FEWEST_VALUES, MISSING_CODE, odd_cells
from ..data.tables import as_numbers
from ..errors import InputError, check_names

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
    return {name: list(values) for name, values in codes.items()}


def is_coded(column: pd.Series, codes: Codes) -> np.ndarray:
    """Which cells hold a declared code, as a number or as text."""
    declared = codes.get(column.name, [])
    return column.isin(declared).to_numpy(bool) | pd.Index(as_numbers(column)).isin(declared)


def emptied(table: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Return a copy without the declared codes."""
    table = table.copy(deep=False)
    for name in filter(codes.get, table):
        table[name] = table[name].mask(is_coded(table[name], codes))
    return table


def refuse_undeclared(columns: Columns, codes: Codes, target: bool = False) -> None:
    """A 999 that stands apart may be a code or a cap, and a wrong guess spoils every prediction."""
    suspects = {}
    for name, values in columns.items():
        if name not in codes and (found := _suspects(name, values)):
            suspects[name] = found
    if suspects:
        cells = "; ".join(f"{', '.join(map(str, x))} in {name!r}" for name, x in suspects.items())
        remedy = "leave those rows out" if target else f"fit with missing={codes | suspects}"
        none: Codes = {name: [] for name in suspects}
        raise InputError(
            f"Some cells stand apart from their column, and look like codes for a missing value: "
            f"{cells}. If they are, {remedy}. If they are values, fit with missing={codes | none}."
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


def _suspects(name: Hashable, values: np.ndarray) -> list[int]:
    odd = np.unique(values[odd_cells(name, values)[0]])
    return [int(value) for value in odd if MISSING_CODE.fullmatch(f"{value:.15g}")]
