"""States, turned back into tables in the user's own labels and types."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from .columns import Column
from .fitting import Fit


def drawn_table(fit: Fit, state: np.ndarray, fixed: Collection[int], bounded: bool) -> pd.DataFrame:
    """Return samples. If `bounded`, a variable without causes stays within the data."""
    columns = {}
    for column in fit.schema.columns:
        values = state[:, column.position]
        if column.position in fixed:
            columns[column.name] = _as_given(column, values)
        elif bounded and not fit.equation(column).parents:
            columns[column.name] = column.decode(values.clip(column.low, column.high))
        else:
            columns[column.name] = column.decode(values)
    return pd.DataFrame(columns)


def changed_table(
    fit: Fit,
    table: pd.DataFrame,
    facts: np.ndarray,
    state: np.ndarray,
    fixed: Collection[int],
    rng: np.random.Generator | None,
) -> pd.DataFrame:
    """Return `table` with the cells in which `state` differs from its `facts`."""
    table = table.copy()
    for column in fit.schema.columns:
        values = state[:, column.position]
        if (moved := values != facts[:, column.position]).any():
            if column.position in fixed:
                new = _as_given(column, values)
            elif column.labels:
                new = column.decode(values)
            else:
                new = np.where(moved, column.decode(values, rng), values)
            table[column.name] = _like(table[column.name], new)
    return table


def _as_given(column: Column, values: np.ndarray) -> np.ndarray:
    """What a user sets is neither rounded nor bounded."""
    if not column.labels:
        return values.astype(int) if column.whole and (values % 1 == 0).all() else values
    if np.isin(values, range(len(column.labels))).all():
        return column.decode(values)
    first, second = column.labels
    return first + values * (second - first)


def _like(old: pd.Series, values: np.ndarray) -> pd.Series:
    """Keep the column's type, if it can hold the new values."""
    new = pd.Series(values, old.index)
    if isinstance(old.dtype, pd.CategoricalDtype):
        return new.astype(old.dtype) if new.isin(old.cat.categories).all() else new
    try:
        cast = new.astype(old.dtype)
    except (TypeError, ValueError):
        return new
    return cast if (cast == new).all() else new
