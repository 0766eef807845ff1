"""Users' tables, checked and turned into numbers. The caller's table is never changed."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from ..errors import InputError, check_names, listed
from .dates import DURATION, as_days, is_duration

Table: TypeAlias = pd.DataFrame | np.ndarray

# Columns are dependent if a unit-length sum of their z-scores has less variance than this: they
# agree to five digits. A copy that was rounded to float32 is within that.
DEPENDENT_VARIANCE = 1e-10
# A column is part of that sum if its weight is above this. A bystander's weight is at most about
# the sum's deviation, 1e-5.
DEPENDENT_WEIGHT = 1e-3
# A smaller table may be symmetric by chance.
SMALLEST_MATRIX = 3


def as_frame(table: Table) -> pd.DataFrame:
    if isinstance(table, np.ndarray) and table.ndim == 2:
        table = pd.DataFrame(table, copy=False).infer_objects()
    if not isinstance(table := from_arrow(table), pd.DataFrame):
        lazy = " Call its `collect()` first." if hasattr(table, "collect") else ""
        kind = type(table).__name__
        raise InputError(f"Pass a pandas or polars DataFrame, or a 2-D array, not {kind}.{lazy}")
    if not is_numeric_dtype(table.index) and table.index.equals(table.columns):
        refuse_covariances(np.array([as_numbers(column) for _, column in table.items()]))
    return table


def from_arrow(table: Any) -> Any:
    """Return another library's table, such as polars', as a DataFrame, and all else as it is."""
    is_table = hasattr(table, "__arrow_c_stream__") and len(getattr(table, "shape", ())) != 1
    return (
        pa.table(table).to_pandas() if is_table and not isinstance(table, pd.DataFrame) else table
    )


def refuse_covariances(matrix: np.ndarray) -> None:
    """Refuse a square matrix that is symmetric, with no correlation past 1, up to rounding."""
    if len(matrix) < SMALLEST_MATRIX or not (matrix.diagonal() > 0).all():
        return
    deviations = np.sqrt(matrix.diagonal())
    correlations = np.nan_to_num(matrix / deviations / deviations[:, None])
    if np.abs(correlations).max() < 1.01 and np.allclose(correlations, correlations.T, atol=1e-3):
        raise InputError(
            "It is a matrix of covariances or correlations, and no table of observations. Give "
            "the rows that it was computed from."
        )


def check_frame(table: pd.DataFrame) -> None:
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"More than one column is called {listed(repeated)}. Rename them.")
    if table.empty:
        raise InputError(f"The table has {len(table)} rows and {table.shape[1]} columns: no data.")


def numeric_table(
    table: Table, columns: Sequence[Hashable] | None = None, allow_empty: bool = False
) -> pd.DataFrame:
    """Return `columns` (all, by default) as floats. Empty cells stay NaN."""
    table = as_frame(table)
    if columns is not None:
        check_names(columns, table.columns, "column")
        table = table[list(columns)]
    check_frame(table)
    for name, column in table.items():
        if column.dtype == float and np.isfinite(column.to_numpy()).all():
            continue
        if column.notna().any():
            _check_column(name, column)
        elif not allow_empty:
            raise InputError(f"Column {name!r} is empty. Fill it or leave it out.")
    return table.astype(float)


def _check_column(name: Hashable, column: pd.Series) -> None:
    if not is_numeric_dtype(column) or is_complex_dtype(column):
        cells = column.dropna()
        words = cells[pd.to_numeric(cells.astype(str), errors="coerce").isna()]
        row, value = next(iter((words if len(words) else cells).items()))
        raise InputError(
            f"Column {name!r} is not numeric: row {row!r} holds {value!r}. "
            "Convert it to numbers or leave it out."
        )
    if (infinite := np.isinf(column.astype(float))).any():
        raise InputError(
            f"Column {name!r} is infinite in row {infinite.idxmax()}. Correct the cell or empty it."
        )


def without_blanks(column: pd.Series) -> pd.Series:
    """Return the column with text that is only white space as an empty cell."""
    return column if is_numeric_dtype(column) else column.mask(column.astype(str).str.strip() == "")


def present(column: pd.Series) -> pd.Series:
    """Return the cells that are not empty. Most columns have no other, and are not copied."""
    column = without_blanks(column)
    return column.dropna() if pd.isna(column.array).any() else column


def as_numbers(column: pd.Series) -> np.ndarray:
    """Return the cells as floats, with NaN for those that are no number. A duration is days."""
    if is_duration(column):
        return as_days(column, DURATION)
    if not is_numeric_dtype(column):
        column = pd.to_numeric(column.astype(object), errors="coerce")
    return column.to_numpy(float, na_value=np.nan)


def label_codes(labels: pd.Index, values: pd.Series | np.ndarray) -> np.ndarray:
    """Return each value's index in `labels`, with NaN for those that are not there."""
    codes = labels.get_indexer(values)
    return np.where(codes < 0, np.nan, codes)


def empty_cells(table: pd.DataFrame) -> str:
    """Return the subject of a note, such as "3 empty cell(s) in 'age'", or "" if there are none."""
    counts = table.isna().sum()
    where = listed(counts.index[counts > 0])
    return f"{counts.sum()} empty cell(s) in {where}" if counts.any() else ""


def complete_rows(table: pd.DataFrame, least: int) -> tuple[pd.DataFrame, str]:
    """Return the rows with no empty cell, at least `least` of them, and a note if any were left."""
    complete = table.dropna()
    note = ""
    if cells := empty_cells(table):
        note = f"{cells}: left out {len(table) - len(complete)} of {len(table)} rows."
    if len(complete) < least:
        raise InputError(
            f"At least {least} complete rows are needed, not {len(complete)}. {note}".strip()
        )
    return complete, note


def constant_columns(table: pd.DataFrame) -> list[Hashable]:
    cells = table.to_numpy(float)
    return list(table.columns[np.fmin.reduce(cells) == np.fmax.reduce(cells)])


def dependent_columns(table: pd.DataFrame) -> list[Hashable]:
    """Return columns of which one is a copy or a weighted sum of the others, or nearly."""
    if table.shape[1] < 2:
        return []
    with np.errstate(invalid="ignore"):  # A constant column depends on no other.
        correlations = np.nan_to_num(np.corrcoef(table.to_numpy(), rowvar=False))
    np.fill_diagonal(correlations, 1)
    variances, directions = np.linalg.eigh(correlations)
    involved = (np.abs(directions[:, 0]) > DEPENDENT_WEIGHT) & (variances[0] < DEPENDENT_VARIANCE)
    return list(table.columns[involved].unique())


def check_independent(table: pd.DataFrame) -> None:
    """Refuse dependent columns: one of them has no noise."""
    if involved := dependent_columns(table):
        raise InputError(
            f"One of the columns {listed(involved)} is a copy or a weighted sum of the others, "
            "or nearly. Leave one out."
        )
