"""How the rows were gathered: their weights, their clusters, and what was set in them."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ..data.tables import as_numbers, from_arrow, without_blanks
from ..data.units import codes_of
from ..errors import InputError, check_names
from ..scm.schema import Schema


def weights_of(table: pd.DataFrame, weights: Any) -> np.ndarray | None:
    """Return the weights, with mean 1."""
    if weights is None:
        return None
    column = _column(table, weights, "weights")
    values = as_numbers(column)
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        raise InputError(
            f"A weight must be a finite number, 0 or more, not {column[bad].tolist()[0]!r} "
            f"(row {column.index[bad][0]}). Correct it, or leave the row out."
        )
    if np.count_nonzero(values) < 2:
        raise InputError("Fewer than 2 rows have a weight above 0.")
    return values / values.mean()


def clusters_of(table: pd.DataFrame, cluster: Any) -> tuple[np.ndarray | None, list[str]]:
    """Return each row's cluster as a whole number, and a note if some rows have none."""
    if cluster is None:
        return None, []
    if cluster is False:
        return np.arange(len(table)), []
    cells = without_blanks(_column(table, cluster, "cluster"))
    if (labels := cells.nunique()) < 2:
        raise InputError(f"An interval needs at least 2 clusters, and there are {labels}.")
    note = f"{cells.isna().sum():,} row(s) have no cluster. Each was taken as a cluster of its own."
    return codes_of(cells), [note] if cells.hasnans else []


def interventions_of(
    table: pd.DataFrame, interventions: Any, schema: Schema
) -> dict[int, np.ndarray]:
    """Return, for each position that was ever set from outside, the rows in which it was."""
    if interventions is None:
        return {}
    interventions = from_arrow(interventions)
    if not isinstance(interventions, Mapping | pd.DataFrame):  # It names each row's target.
        targets = without_blanks(_column(table, interventions, "interventions"))
        names: dict[Hashable, Hashable] = {str(name): name for name in schema.names}
        check_names(targets.dropna().astype(str).unique(), names, "variable")
        spelt = targets.astype(str).where(targets.notna())
        interventions = {name: (spelt == text).to_numpy() for text, name in names.items()}
    masks = {}
    for name, rows in interventions.items():
        mask = _column(table, rows, role := f"interventions[{name!r}]")
        if not mask.isin([0, 1, False, True]).all():
            raise InputError(f"{role} must be true or false in each row.")
        masks[schema[name].position] = mask.to_numpy(bool)
    return {position: mask for position, mask in masks.items() if mask.any()}


def _column(table: pd.DataFrame, source: Any, role: str) -> pd.Series:
    """`source` is a column's name, or has one value for each row."""
    if not is_list_like(source) or (isinstance(source, tuple) and source in table):
        check_names([source], table.columns, "column")
        source = table[source]
    if np.shape(source) != (len(table),):
        raise InputError(
            f"{role} must name one column, or have a value for each of {len(table):,} rows."
        )
    if isinstance(source, pd.Series) and not source.index.equals(table.index):
        raise InputError(f"{role} has another index than the table. Pass an array.")
    return pd.Series(source, table.index)
