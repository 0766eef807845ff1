"""From a user's question about an effect to its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..errors import InputError
from ..scm.columns import Column
from ..scm.equations import Equation
from ..scm.fitting import Fit, families
from ..scm.sampling import PARTICLES, sample
from ..scm.selection import choose
from .alternatives import Edge, edges_that_matter, graphs_that_fit
from .estimates import Contrast, Effect

# A subgroup with fewer rows than this is drawn from the model instead.
FEWEST_ROWS = 30


@dataclass(frozen=True)
class Analysis:
    """A `fit` of `dag`, some of whose edges may not be `directed`. New mechanisms have `form`."""

    fit: Fit
    dag: nx.DiGraph
    form: str
    seed: int

    def effect(
        self,
        treatment: Column,
        outcome: Column,
        values: tuple[Any, Any],
        given: Mapping[Any, Any],
        label: Any,
    ) -> Effect:
        if treatment is outcome or outcome.name in given:
            raise InputError(f"The outcome {outcome.name!r} cannot also be set or given.")
        fit, schema = self.fit, self.fit.schema
        usual = _usual_values(treatment, fit.completed()[:, treatment.position])
        control, treated = (u if v is None else v for v, u in zip(values, usual, strict=True))
        first, second = (
            schema.settings({treatment.name: value}, "do")[treatment.position]
            for value in (control, treated)
        )
        label, place = _label(outcome, label)
        contrast = Contrast(treatment, outcome, (first, second), place, self.seed)
        facts, between = self._subgroup(given), contrast.between(self.dag)
        path = [equation for equation in fit.equations if equation.column.name in between]
        effects = contrast.of_rows(path, facts)
        value, half = float(effects.mean()), contrast.half_interval(fit, path, facts, effects)

        notes = treatment.caution(np.append(first, second)) + contrast.overlap(fit, facts)
        if not path:
            notes = [f"The graph has no directed path from {treatment.name!r} to {outcome.name!r}."]
        edges = edges_that_matter(self.dag, treatment.name, outcome.name)
        ends = [value, *self._other_effects(contrast, edges, facts)]
        if edges := edges if min(ends) < max(ends) else []:
            notes.append(
                f"The data leave open the direction of "
                f"{', '.join(f'{one!r} – {other!r}' for one, other in edges)}. Over the graphs "
                f"that fit, the effect runs from {min(ends):.4g} to {max(ends):.4g}."
            )
        extent = min(ends), max(ends)
        return Effect(
            value, value - half, value + half, extent, (*edges,), control, treated, label, (*notes,)
        )

    def _subgroup(self, given: Mapping[Any, Any]) -> np.ndarray:
        """Return the training rows that meet `given`, or rows like them from the model."""
        schema = self.fit.schema
        ranges = {name: ends for name, ends in given.items() if isinstance(ends, tuple)}
        points = schema.settings({n: x for n, x in given.items() if n not in ranges}, "given")
        rows = self.fit.completed()
        for position, value in points.items():
            rows = rows[rows[:, position] == value]
        if points and len(rows) < FEWEST_ROWS:
            rows = sample(
                self.fit.equations, PARTICLES, points, {}, np.random.default_rng(self.seed)
            )
        for name, ends in ranges.items():
            if (column := schema[name]).labels or len(ends) != 2:
                raise InputError(
                    f"given[{name!r}] must be one value, or (least, most) of a number."
                )
            least, most = column.encode(pd.Series(ends))
            values = rows[:, column.position]
            rows = rows[~(values < least) & ~(values > most)]
        if len(rows) < 2:
            raise InputError(f"Fewer than 2 rows meet {dict(given)}. Widen the subgroup.")
        return rows

    def _other_effects(
        self, contrast: Contrast, edges: list[Edge], facts: np.ndarray
    ) -> list[float]:
        fit, state, effects = self.fit, self.fit.completed(), []
        known: dict[tuple[int, ...], Equation] = {
            (e.position, *e.parents): e for e in fit.equations
        }
        for dag in graphs_that_fit(self.dag, edges) if edges else ():
            if all(dag.has_edge(*edge) for edge in edges):
                continue
            between = contrast.between(dag)
            path = []
            for column, parents in families(dag, fit.schema):
                if column.name in between:
                    if (key := tuple(c.position for c in [column, *parents])) not in known:
                        known[key] = choose(column, parents, state, self.form, self.seed)
                    path.append(known[key])
            effects.append(float(contrast.of_rows(path, facts).mean()))
        return effects


def _usual_values(column: Column, values: np.ndarray) -> list[Any]:
    """Return the two commonest labels, in the column's order, or the quartiles."""
    if column.labels:
        commonest = np.argsort(-np.bincount(values.astype(int)), kind="stable")
        return column.decode(np.sort(np.resize(commonest, 2))).tolist()
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    return column.decode(np.array([low, high] if low < high else [low, column.high])).tolist()


def _label(outcome: Column, label: Any) -> tuple[Any, int]:
    """Return the label whose probability is compared, and its index."""
    if not outcome.labels:
        if label is not None:
            raise InputError(f"{outcome.name!r} is a number, so it takes no label.")
        return None, 0
    place = -1 if label is None else int(outcome.encode(pd.Series([label]))[0])
    return outcome.labels[place], place
