"""What was done to a table, and what in it could make an answer wrong."""

from collections.abc import Collection, Iterator

import networkx as nx
import numpy as np
import pandas as pd

from ..data.anomalies import wild_cells
from ..data.tables import dependent_columns
from ..errors import listed
from .fitting import Fit, Note
from .kinds.many_labels import MOST_GROUPS
from .schema import Schema

# Dependent parents are sought in at most this many rows.
ROWS = 10_000
TIED = "is a copy or a weighted sum of the others"


def notes(dag: nx.DiGraph, fit: Fit) -> list[Note]:
    return [*_on_columns(dag, fit), *_on_cells(fit), *_on_parents(fit)]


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
        edges = " Answers that need it are refused." if dag.degree[name] else ""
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


def _on_cells(fit: Fit) -> Iterator[Note]:
    for column in fit.schema.columns:
        if column.is_number:
            for text in wild_cells(column.name, fit.rows[:, column.position])[1]:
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
                f"One of {listed(tied)} {TIED}, so their "
                f"effects on {equation.column.name!r} cannot be told apart.",
                (*tied,),
            )
