"""The default recipe: fit every equation, with empty cells as free variables."""

from dataclasses import dataclass, field

import networkx as nx
import numpy as np
import pandas as pd

from ..data.imputation import impute
from ..data.tables import dependent_columns
from ..errors import InputError, listed
from .columns import Column
from .equations import Equation
from .learning import learn
from .mechanisms import Mechanism
from .sampling import Chain
from .schema import Schema
from .selection import ROWS, choose

# The rounds before which the mechanisms are chosen again, and those whose draws are kept. The
# draws forget their start fast if no column has more than a few empty cells.
LONG, SHORT, FEW_EMPTY = ((15, 35), range(50, 80, 3)), ((3,), range(7, 13)), 0.1
MAX_WEIGHTS = 10_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model.

    Attributes:
        equations: Parents first.
        rows: The training state, with NaN in empty cells.
        draws: Several draws of those cells, (draws, empty cells).
    """

    schema: Schema
    equations: list[Equation]
    rows: np.ndarray
    draws: np.ndarray = field(default_factory=lambda: np.empty((1, 0)))

    def completed(self, draw: int = 0) -> np.ndarray:
        if not self.draws.size:
            return self.rows
        state = self.rows.copy()
        state[np.isnan(state)] = self.draws[draw]
        return state

    def equation(self, column: Column) -> Equation:
        return next(e for e in self.equations if e.position == column.position)


def families(dag: nx.DiGraph, schema: Schema) -> list[tuple[Column, list[Column]]]:
    """Return each column with its parents, parents first, in an order that the table fixes."""
    by_name = {column.name: column for column in schema.columns}
    order = nx.lexicographical_topological_sort(
        dag.subgraph(by_name), lambda n: by_name[n].position
    )
    return [(by_name[n], [c for c in schema.columns if dag.has_edge(c.name, n)]) for n in order]


def fit(dag: nx.DiGraph, schema: Schema, rows: np.ndarray, form: str, seed: int) -> Fit:
    plan, empty = families(dag, schema), np.isnan(rows)
    for column, parents in plan:
        _check_family(column, parents, int((~empty[:, column.position]).sum()))

    if not empty.any():
        return Fit(schema, [choose(*family, rows, form, seed) for family in plan], rows)
    return _fit_by_data_augmentation(plan, schema, rows, form, seed)


def _fit_by_data_augmentation(
    plan: list[tuple[Column, list[Column]]], schema: Schema, rows: np.ndarray, form: str, seed: int
) -> Fit:
    """Draw the empty cells from the model's posterior, draw the weights, and repeat.

    Tanner and Wong (1987). Relaxing to the mode would fit cells that agree with the model too
    well, and steepen slopes.
    """
    rng, empty, draws = np.random.default_rng(seed), np.isnan(rows), []
    state = np.ascontiguousarray(impute(rows, rng))  # The chain reads it by rows.
    touched = [empty[:, [c.position for c in [column, *parents]]].any() for column, parents in plan]
    equations = [
        choose(*family, state, "linear" if moved else form, seed)
        for family, moved in zip(plan, touched, strict=True)
    ]
    choices, kept = LONG if empty.mean(axis=0).max() > FEW_EMPTY else SHORT
    for turn in range(kept.stop):
        counts = rng.standard_exponential(len(state))
        for i in np.flatnonzero(touched):
            if turn in choices:
                equations[i] = choose(*plan[i], state, form, seed)
            else:
                equations[i] = equations[i].refitted(state, counts)
        chain = Chain(equations, ~empty, rng)
        for _ in range(3):
            chain.sweep(state)
        chain.draw(state, ~chain.counted)
        if turn in kept:
            draws.append(state[empty])
    drawn = Fit(schema, equations, rows, np.array(draws))
    pairs = zip(equations, touched, strict=True)
    return Fit(schema, [_pooled(e, drawn) if moved else e for e, moved in pairs], rows, drawn.draws)


def notes(dag: nx.DiGraph, fit: Fit) -> list[str]:
    """Say what was done to the table, and what its columns cannot tell apart."""
    schema, found = fit.schema, []
    if schema.left_out:
        edges = ", with their edges" if any(dag.degree[n] for n in schema.left_out) else ""
        found.append(
            f"Left out as identifiers, dates, or text with too many labels{edges}: "
            f"{listed(schema.left_out)}."
        )
    if constant := [column.name for column in schema.columns if column.low == column.high]:
        found.append(f"Constant, and so without any effect: {listed(constant)}.")
    if fit.draws.size:
        found.append(schema.note_on_empty(fit.rows))
    for equation in fit.equations:
        parents = equation.mechanism.parents
        rows = fit.rows[~np.isnan(fit.rows[:, equation.parents]).any(axis=1)][:ROWS]
        inputs = Mechanism(parents).features(rows)[:, 1:]
        names = [parent.name for parent in parents for _ in range(parent.width)]
        if len(rows) > len(names) and (
            tied := dependent_columns(pd.DataFrame(inputs, None, names))
        ):
            found.append(
                f"One of {listed(tied)} is a copy or a weighted sum of the others, so their "
                f"effects on {equation.column.name!r} cannot be told apart."
            )
    return found


def _pooled(equation: Equation, drawn: Fit) -> Equation:
    states = map(drawn.completed, range(len(drawn.draws)))
    weights = [
        learn(equation.mechanism, equation.energy, s, s[:, equation.position]) for s in states
    ]
    return equation.with_weights(np.mean(weights, axis=0), drawn.completed())


def _check_family(column: Column, parents: list[Column], rows: int) -> None:
    inputs = sum(parent.width for parent in parents)
    if rows < inputs + 2:
        raise InputError(
            f"At least {inputs + 2} rows are needed to fit {column.name!r}, not {rows}. "
            "Add rows, or remove some of its parents."
        )
    if inputs * column.width > MAX_WEIGHTS:
        raise InputError(
            f"{column.name!r} would need {inputs * column.width:,} weights, and may have "
            f"{MAX_WEIGHTS:,}. Merge rare labels, or remove some of its parents."
        )
