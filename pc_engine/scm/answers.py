"""States, turned back into tables in the user's own labels and types."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from .schema import Schema


def drawn_table(schema: Schema, state: np.ndarray, chosen: Collection[int]) -> pd.DataFrame:
    """A label that may be one person's gets its alias, except where the user has `chosen` it."""
    columns = (c if c.position in chosen else c.anonymous for c in schema.columns)
    return pd.DataFrame({c.name: c.decode(state[:, c.position]) for c in columns})


def changed_table(
    schema: Schema, table: pd.DataFrame, facts: np.ndarray, state: np.ndarray
) -> pd.DataFrame:
    """Return `table` with the cells in which `state` differs from its `facts`."""
    table = table.copy()
    for column in schema.columns:
        values, old = state[:, column.position], table[column.name]
        if (moved := values != facts[:, column.position]).any():
            new = _like(old, pd.Series(column.decode(values), old.index))
            table[column.name] = new.where(moved, old.array) if new.dtype == old.dtype else new
    return table


def _like(old: pd.Series, new: pd.Series) -> pd.Series:
    """Keep the column's type, if it can hold the new values."""
    if isinstance(old.dtype, pd.CategoricalDtype):
        # A label that is neither text nor a number, such as an interval, is kept as its text.
        places = pd.Index(map(str, old.cat.categories)).get_indexer(new.astype(str))
        if places.min() < 0:
            return new
        return pd.Series(pd.Categorical.from_codes(places, dtype=old.dtype), old.index)
    try:
        cast = new.astype(old.dtype)
    except (TypeError, ValueError):
        return new
    return cast if (cast == new).all() else new
