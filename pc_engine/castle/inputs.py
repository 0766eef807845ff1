"""What `fit` and `predict` are given, checked."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from ..data.missing import Codes, is_coded
from ..errors import InputError, as_input_error, listed
from .splitting import repeats
from .training import checked_weights

# Every variable has a sub-network that reads every column, so the cost grows as their square.
MAX_COLUMNS = 200
MIN_ROWS = 5


def training_rows(
    table: pd.DataFrame, y: Any, name: Hashable, sample_weight: Any, codes: Codes
) -> tuple[pd.DataFrame, pd.Series, np.ndarray | None]:
    """Return the rows that count, their targets, and their weights unless all are equal."""
    if table.shape[1] > MAX_COLUMNS:
        raise InputError(f"X may have at most {MAX_COLUMNS} columns, not {table.shape[1]}.")
    with as_input_error():
        values = column_or_1d(y, warn=True)
    if len(values) != len(table):
        raise InputError(f"X has {len(table)} rows, but the target {name!r} has {len(values)}.")
    target = pd.Series(values, y.index if isinstance(y, pd.Series) else None, name=name)
    if (weights := checked_weights("sample_weight", sample_weight, len(table))) is not None:
        rows = np.repeat(np.arange(len(table)), copies := repeats(table, values, weights))
        table, target, weights = table.iloc[rows], target.iloc[rows], weights[rows] / copies[rows]
        weights = weights / weights.max() if np.ptp(weights) else None
    _refuse_rows(target, target.isna() | target.isin([np.inf, -np.inf]), "is NaN or infinity")
    if codes.get(name):
        _refuse_rows(target, is_coded(target, codes), "holds a code that `missing` gives for it")
    return table, target, weights


def check_rows(table: pd.DataFrame, weighted: bool) -> None:
    if len(table) < (least := max(MIN_ROWS, table.shape[1] + 1)):
        counted = " with a weight" if weighted else ""
        raise InputError(f"At least {least} rows{counted} are needed, not n_samples={len(table)}.")


def with_names(table: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    """Give the columns the `names` that `fit` had. scikit-learn checks the order only of text."""
    if list(table) == names:
        return table
    if set(table) == set(names):
        raise InputError(f"The columns must be in the order that fit had: {listed(names)}.")
    return table.set_axis(pd.Index(names, tupleize_cols=False), axis=1)


def _refuse_rows(target: pd.Series, faulty: Any, fault: str) -> None:
    if rows := target.index[faulty].tolist():
        raise InputError(
            f"The target {target.name!r} {fault} in row {rows[0]!r}, and {len(rows) - 1} more. "
            "Leave those rows out."
        )
