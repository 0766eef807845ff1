"""What was done to a table, and what in it could make an answer wrong."""

from collections.abc import Collection, Iterator

import networkx as nx
import numpy as np
import pandas as pd

from ..data.anomalies import odd_cells
from ..data.codes import repeated_identifiers
from ..data.tables import dependent_columns
from ..errors import listed
from .fitting import Fit, Note
from .kinds.many_labels import MOST_GROUPS
from .schema import Schema

# Dependent parents and serial errors are sought in at most this many rows.
ROWS = 10_000
# Errors follow each other if their correlation from row to row is above this, and above this many
# of its standard errors, 1/√rows. At 0.3, the interval of a mean is about a quarter too narrow.
SERIAL, SERIAL_ERRORS = 0.3, 4


def notes(dag: nx.DiGraph, fit: Fit, table: pd.DataFrame) -> list[Note]:
    """`table` is the user's, with the columns that the graph does not name."""
    on_cells = _on_cells(fit, table)
    return [*_on_columns(dag, fit), *on_cells, *_on_parents(fit), *_on_rows(fit, table)]


def on_left_out(dag: nx.DiGraph, schema: Schema, positions: Collection[int]) -> list[str]:
    """Return a note on each left-out column that edges join to one of these variables."""
    names, edges = set(schema.names[list(positions)]), dag.to_undirected(as_view=True)
    return [
        f"The answer ignores {name!r} and its edges, and may be wrong. {schema.reasons[name]}"
        for name in schema.left_out
        if not names.isdisjoint(nx.node_connected_component(edges, name))
    ]


def on_aliases(schema: Schema, chosen: Collection[int]) -> list[str]:
    """Return a note on the columns of a sample that may show an alias in place of a label."""
    names = [c.name for c in schema.columns if c.aliases and c.position not in chosen]
    if not names:
        return []
    return [
        f"In {listed(names)}, each label that may be one person's appears under an alias: "
        "'unnamed 1' and so on, or a negative number in place of a code."
    ]


def _on_columns(dag: nx.DiGraph, fit: Fit) -> Iterator[Note]:
    schema = fit.schema
    for name in schema.left_out:
        edges = " Effects that need it are refused." if dag.degree[name] else ""
        yield Note(f"Left out {name!r}. {schema.reasons[name]}{edges}", (name,))
    for name, remark in schema.remarks.items():
        yield Note(remark, (name,))
    if constant := [column.name for column in schema.columns if column.low == column.high]:
        yield Note(f"Constant, and so without any effect: {listed(constant)}.", (*constant,))
    for equation in fit.equations:
        if equation.column.many and equation.kind.width == MOST_GROUPS:
            name = equation.column.name
            text = f"The causes of {name!r} choose only among {MOST_GROUPS} groups of its labels."
            yield Note(text, (name,))


def _on_cells(fit: Fit, table: pd.DataFrame) -> Iterator[Note]:
    for column in fit.schema.columns:
        if column.is_number:
            for text in odd_cells(column.name, column.encode(table[column.name]))[1]:
                yield Note(text, (column.name,))
    if fit.draws.size:
        holed = fit.schema.names[np.isnan(fit.rows).any(axis=0)]
        yield Note(fit.schema.note_on_empty(fit.rows), (*holed,))


def _on_parents(fit: Fit) -> Iterator[Note]:
    for equation in (equation for equation in fit.equations if len(equation.parents) > 1):
        whole = np.flatnonzero(~np.isnan(fit.rows[:, equation.parents]).any(axis=1))
        inputs = equation.mechanism.inputs(fit.rows[whole[:ROWS]])
        names = [p.name for p in equation.mechanism.encoded for _ in range(p.width)]
        if len(inputs) > len(names) and (
            tied := dependent_columns(pd.DataFrame(inputs, None, names))
        ):
            yield Note(
                f"One of {listed(tied)} is a copy or a weighted sum of the others, so their "
                f"effects on {equation.column.name!r} cannot be told apart.",
                (*tied,),
            )


def _on_rows(fit: Fit, table: pd.DataFrame) -> Iterator[Note]:
    if fit.clusters is None:
        for name, labels in repeated_identifiers(table).items():
            yield Note(
                f"{name!r} looks like an identifier, and its {labels:,} values repeat. If rows "
                f"that share one are alike, an interval may be too narrow: fit with "
                f"cluster={name!r}."
            )
        yield from _on_series(fit)


def _on_series(fit: Fit) -> Iterator[Note]:
    state = fit.completed()[:ROWS]
    for equation in (e for e in fit.equations if e.parents and e.column.is_number):
        steps = np.diff(state[:, equation.position])
        if (steps >= 0).all() or (steps <= 0).all():  # The table is sorted by it.
            continue
        errors = equation.errors(state)[:, 0]
        errors = errors - errors.mean()
        correlation = errors[1:] @ errors[:-1] / (errors @ errors + 1e-300)
        if correlation > max(SERIAL, SERIAL_ERRORS / np.sqrt(len(errors))):
            name = equation.column.name
            yield Note(
                f"The errors of {name!r} follow each other from row to row (correlation "
                f"{correlation:.2f}), as in a time series or in groups of rows. An interval may "
                "then be too narrow: fit with `cluster`, such as by month or by group.",
                (name,),
            )
