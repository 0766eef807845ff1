"""The border between a user's tables and a model's states."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from ..data.codes import could_be_a_numbering, has_no_order, is_named_as_codes, is_numbered
from ..data.tables import Table, as_frame, check_frame
from ..errors import InputError, check_names, listed
from .columns import Column
from .declaring import MAX_LABELS, CannotModel, Declared, category, column_of, with_aliases
from .percentages import as_in_table, with_percent

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 2_000_000, 200, 50_000_000
# Whether codes have an order is tested on at most this many rows.
ORDER_ROWS = 100_000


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
    """The variables of a model.

    Attributes:
        columns: Those that it has.
        reasons: For each node of the graph that it cannot have, why, and the way out.
        remarks: For each column whose kind is a guess that matters, what was guessed.
    """

    columns: list[Column]
    reasons: dict[Hashable, str] = field(default_factory=dict)
    remarks: dict[Hashable, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: pd.DataFrame, dag: nx.DiGraph, kinds: Mapping[Hashable, Declared]) -> Self:
        """Give each column the kind in `kinds`, or else the one that its values show."""
        check_names(kinds, table.columns, "variable")
        columns, reasons, remarks = list[Column](), {}, dict[Hashable, str]()
        for name, cells in table.items():
            try:
                column = column_of(name, len(columns), cells, kinds.get(name))
                columns.append(with_percent(column, cells))
            except CannotModel as reason:
                reasons[name] = str(reason)
        if not columns:
            name, why = next(iter(reasons.items()))
            raise InputError(f"No column is left to model. Take {name!r}: {why}")
        for column in [column for column in columns if column.name not in kinds]:
            children = [child for child in columns if dag.has_edge(column.name, child.name)]
            coded, remark = _as_codes(column, children, table)
            columns[column.position] = coded
            remarks |= {column.name: remark} if remark else {}
        return cls([with_aliases(c, table[c.name]) for c in columns], reasons, remarks)

    @property
    def left_out(self) -> list[Hashable]:
        return list(self.reasons)

    @property
    def names(self) -> pd.Index:
        return pd.Index([column.name for column in self.columns])

    def __getitem__(self, name: Hashable) -> Column:
        if name in self.left_out:
            raise InputError(f"{name!r} was left out. {self.reasons[name]}")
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
            value = as_in_table(column, value)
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


def _as_codes(column: Column, children: list[Column], table: pd.DataFrame) -> tuple[Column, str]:
    """Return whole numbers as a category if their name, run or children say so, and a remark."""
    name = column.name
    if not (column.is_number and column.whole) or column.dates:
        return column, ""
    codes = column.encode(table[name])
    values = pd.Series(codes).dropna()
    if (labels := values.nunique()) > min(MAX_LABELS, len(values) / 2):
        return column, ""
    some = slice(None, None, -(-len(table) // ORDER_ROWS))
    if is_named_as_codes(name, labels):
        sign = "its name says so"
    elif children and is_numbered(values.to_numpy()):
        sign = "they run without a gap, although many are rare"
    else:
        responses = {c.name: c.encode(table[c.name].iloc[some]) for c in children}
        rough = [child for child, y in responses.items() if has_no_order(codes[some], y)]
        if not rough:
            return column, ""
        sign = f"{rough[0]!r} differs between its values in no order"
        if not could_be_a_numbering(values.to_numpy()):
            return column, (
                f"{name!r} is fitted as a quantity, but {sign}. If they are codes, pass "
                f"kinds={{{name!r}: 'category'}}. If they mark groups of rows, fit with `cluster`."
            )
    return category(name, column.position, values), (
        f"The numbers in {name!r} are taken for the codes of {labels:,} labels, since {sign}. If "
        f"it is a quantity, pass kinds={{{name!r}: 'continuous'}}."
    )
