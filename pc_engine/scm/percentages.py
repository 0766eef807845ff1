"""A value such as "20%", for a column whose percentages were read as fractions."""

from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..errors import InputError
from .columns import Column


def with_percent(column: Column, cells: pd.Series) -> Column:
    """`read_table` lists such columns in its table's `attrs`, which their cells inherit."""
    listed = column.name in cells.attrs.get("percent", ())
    return replace(column, percent=True) if listed and is_numeric_dtype(cells) else column


def as_in_table(column: Column, value: Any) -> Any:
    """Return "20%" as 0.2. Refuse a text that may be meant as either."""
    if not isinstance(value, str) or value in column.labels:
        return value
    digits = value.strip().removesuffix("%")
    try:
        number = float(digits)
    except ValueError:
        return value
    if digits != value.strip():
        if column.percent:
            return number / 100
        raise InputError(
            f"The cells of {column.name!r} have no % sign, so {value} may be {number:g} or "
            f"{number / 100:g}. Write it as they are written."
        )
    if column.percent and _beyond(column, number / 100) < _beyond(column, number):
        raise InputError(
            f"{column.name!r} holds percentages, so {value} may be {number:g}% or "
            f"{100 * number:g}%. Write it with its % sign."
        )
    return value


def _beyond(column: Column, number: float) -> float:
    """Return how far `number` lies outside the data."""
    values = column.labels or [column.low, column.high]
    return max(0, min(values) - number, number - max(values))
