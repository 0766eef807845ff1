"""The border between a user's tables and a model's states."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype

from ..data.tables import Table, as_frame, check_frame
from ..data.variables import Variables
from ..errors import InputError, check_names, listed
from .columns import Column

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 2_000_000, 200, 50_000_000


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"A model takes at most {MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} "
            f"cells, not {rows:,} rows of {columns} columns. Take a part of them."
        )


def named_columns(table: Table, dag: nx.DiGraph) -> pd.DataFrame:
    """Return the graph's columns, in the table's order."""
    frame = as_frame(table)
    check_size(len(frame), len(dag))
    check_names(dag, frame.columns, "column")
    check_frame(frame := frame.loc[:, [name in dag for name in frame.columns]])
    return frame


@dataclass(frozen=True)
class Schema:
    """The `columns` of a model, and the names of the graph's nodes that were `left_out`."""

    columns: list[Column]
    left_out: list[Hashable] = field(default_factory=list)

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        variables, columns = Variables.of(table), list[Column]()
        for name in table.columns.drop(variables.left_out):
            values = table[name]
            if name in variables.levels or is_bool_dtype(values):
                column = Column.of_labels(name, len(columns), _labels(values))
            else:
                numbers = Column(name, 0, 0, 0).encode(values)
                column = Column.of_numbers(name, len(columns), numbers[~np.isnan(numbers)])
            columns.append(column)
        if not columns:
            raise InputError(f"No column is left to model. {' '.join(variables.notes)}")
        return cls(columns, variables.left_out)

    @property
    def names(self) -> pd.Index:
        return pd.Index([column.name for column in self.columns])

    def __getitem__(self, name: Hashable) -> Column:
        if name in self.left_out:
            raise InputError(f"{name!r} is an identifier, a date or free text, and was left out.")
        check_names([name], self.names, "variable")
        return self.columns[self.names.get_loc(name)]

    def encode(self, table: Table) -> np.ndarray:
        """Return a state, (rows, variables), with NaN in empty cells."""
        frame = as_frame(table)
        check_size(len(frame), len(self.columns))
        check_names(self.names, frame.columns, "column")
        check_frame(frame := frame[self.names])
        return np.array([column.encode(frame[column.name]) for column in self.columns]).T

    def settings(
        self, values: Mapping[Any, Any] | None, role: str, index: pd.Index | None = None
    ) -> dict[int, np.ndarray]:
        """Return each position that `do` or `given` sets, and its value: one, or one a row."""
        if not isinstance(values := {} if values is None else values, Mapping):
            raise InputError(f"Write {role} as a dictionary, such as {{{self.names[0]!r}: 1}}.")
        found = {}
        for name, value in values.items():
            column, subject = self[name], f"{role}[{name!r}]"
            if isinstance(value, pd.Series) and not value.index.equals(index):
                raise InputError(f"{subject} has another index than the rows. Pass an array.")
            if np.shape(value) not in ((), (1,), () if index is None else (len(index),)):
                each = "" if index is None else f", or one for each of {len(index)} rows"
                raise InputError(f"{subject} must be one value{each}.")
            codes = column.encode(pd.Series(np.atleast_1d(value)), between=role == "do")
            if np.isnan(codes).any():
                raise InputError(f"{subject} must be a finite number or a label, not empty.")
            found[column.position] = codes
        return found

    def cautions(self, settings: Mapping[int, np.ndarray]) -> list[str]:
        return [note for j, values in settings.items() for note in self.columns[j].caution(values)]

    def note_on_empty(self, state: np.ndarray) -> str:
        where = listed(self.names[(empty := np.isnan(state)).any(axis=0)])
        return f"{empty.sum()} empty cell(s) in {where} were drawn from the rest of their rows."


def _labels(values: pd.Series) -> list[Any]:
    """Return a category's labels: in its own order if it has one, and else sorted."""
    distinct = values.dropna().drop_duplicates()
    if not isinstance(values.dtype, pd.CategoricalDtype):
        distinct = distinct.sort_values(key=lambda labels: labels.astype(str))
    else:
        distinct = distinct.sort_values()
    labels = [x if isinstance(x, str | int | float) else str(x) for x in distinct.tolist()]
    return list({str(label): label for label in labels if str(label).strip()}.values())
