"""The ways of saying which cells were set from outside."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..data.tables import from_arrow
from ..errors import InputError, check_names

Interventions: TypeAlias = Mapping[Hashable, Any] | pd.DataFrame | Iterable[Any] | None
# Centring an experiment costs one row, so a batch must have enough for that not to count.
FEWEST_IN_BATCH = 20


def intervened_cells(table: pd.DataFrame, interventions: Interventions) -> pd.DataFrame:
    """Return a Boolean table with the shape of `table`."""
    cells = np.zeros(table.shape, dtype=bool, order="F")
    if isinstance(interventions, str):
        raise InputError(
            f"For a column that names each row's target, pass table.pop({interventions!r})."
        )
    if isinstance(interventions := from_arrow(interventions), Mapping | pd.DataFrame):
        check_names(interventions.keys(), table.columns, "column")
        for name, marks in interventions.items():
            if not (own := _by_row(marks, table)).isin([0, 1]).all():
                raise InputError(
                    f"The interventions on {name!r} must be True or False in each row."
                )
            cells[:, table.columns.get_loc(name)] = own
    elif interventions is not None:
        targets = _by_row(interventions, table).reset_index(drop=True).explode().dropna()
        targets = targets[targets != ""]
        check_names(targets.unique(), table.columns, "column")
        cells[targets.index, table.columns.get_indexer(targets)] = True
    return pd.DataFrame(cells, columns=table.columns, copy=False)


def experiments(intervened: np.ndarray) -> np.ndarray:
    """Number each row's experiment, (rows,): the rows that have the same targets.

    If the rows come in batches, each is its own experiment, as when one inhibits what another
    stimulates.
    """
    targets = intervened[:, intervened.any(axis=0)]
    batch = np.cumsum(np.r_[0, (targets[1:] != targets[:-1]).any(axis=1)])
    if not batch[-1] or np.bincount(batch).min() >= FEWEST_IN_BATCH:
        return batch
    _, labels, counts = np.unique(targets, axis=0, return_inverse=True, return_counts=True)
    return np.where(counts[labels] < FEWEST_IN_BATCH, counts.argmax(), labels)


def _by_row(values: Any, table: pd.DataFrame) -> pd.Series:
    series = pd.Series(values)
    if len(series) != len(table):
        raise InputError(f"The table has {len(table)} rows, but interventions has {len(series)}.")
    if isinstance(values, pd.Series) and not series.index.equals(table.index):
        raise InputError("interventions has another index than the table. Align the two.")
    return series
