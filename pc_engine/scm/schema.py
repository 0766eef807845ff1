"""The border between a user's tables and a model's states."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from ..data.missing import Codes, emptied, refuse_new_codes, refuse_undeclared
from ..data.roles import Role, readings
from ..data.tables import Table, as_frame, check_frame
from ..errors import InputError, check_names, listed
from .columns import Column
from .declaring import Declared, column_of, with_aliases
from .percentages import as_in_table, with_percent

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
    def of(
        cls,
        table: pd.DataFrame,
        dag: nx.DiGraph,
        kinds: Mapping[Hashable, Declared],
        codes: Codes,
        units: Collection[Hashable] = (),
    ) -> Self:
        """Give each column the kind in `kinds`, or else the one that its values show.

        Arguments:
            codes: What the user said of the cells that stand for "missing".
            units: Columns that mark the rows that belong together.
        """
        check_names(kinds, table.columns, "variable")
        table, leaves = emptied(table, codes), [name for name in table if not dag.succ.get(name)]
        columns, reasons, remarks = list[Column](), {}, {}
        for name, (role, why, groups) in readings(table, units, leaves).items():
            if role is Role.UNUSABLE and name not in kinds:
                reasons[name] = f"{why} To use it as it is, name its kind in `kinds`."
                continue
            column = column_of(name, len(columns), cells := table[name], kinds.get(name, role))
            if name not in kinds and why:
                remarks[name], column = _remark(column, why), replace(column, groups=groups)
            column = with_aliases(with_percent(column, cells), cells)
            columns.append(replace(column, missing=codes.get(name)))
        if not columns:
            name, why = next(iter(reasons.items()))
            raise InputError(f"No column is left to model. Take {name!r}: {why}")
        refuse_undeclared({c.name: c.encode(table[c.name]) for c in columns if c.is_number}, codes)
        return cls(columns, reasons, remarks)

    @property
    def codes(self) -> Codes:
        return {c.name: c.missing for c in self.columns if c.missing is not None}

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
        frame = emptied(frame, self.codes)
        cells = {column.name: column.encode(frame[column.name]) for column in self.columns}
        extents = {c.name: (c.low, c.high) for c in self.columns if c.is_number}
        refuse_new_codes({name: cells[name] for name in extents}, extents, self.codes)
        return np.array(list(cells.values())).T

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


def _remark(column: Column, why: str) -> str:
    name = column.name
    if column.labels:
        return (
            f"The numbers in {name!r} are taken for the codes of {len(column.labels):,} labels, "
            f"since {why}. If it is a quantity, pass kinds={{{name!r}: 'continuous'}}."
        )
    return (
        f"{name!r} is fitted as a quantity, but {why}. So an effect takes the rows that share a "
        f"value for a group. If they are codes, pass kinds={{{name!r}: 'category'}}."
    )
