"""An effect from one regression of the outcome on the treatment and its parents.

It needs no other part of the graph, so it answers where the graph's arrows cannot be trusted.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from typing import Self

import numpy as np

from ..errors import InputError
from ..scm.columns import Column
from ..scm.equations import Equation
from ..scm.fitting import Fit
from ..scm.solvers.regression.selection import ROWS, choose
from .alternatives import MAX_OPEN
from .estimates import Contrast

Covariates = frozenset[Hashable]


@dataclass(frozen=True)
class Adjustment:
    """Estimates of a `contrast` in the rows `facts`, with mechanisms of a `form`."""

    fit: Fit
    contrast: Contrast
    facts: np.ndarray
    form: str
    equations: dict[Covariates, Equation] = field(default_factory=dict)

    @classmethod
    def of(cls, fit: Fit, contrast: Contrast, facts: np.ndarray, form: str) -> Self:
        """Leave out rows that lack the treatment or outcome: those were drawn from the graph."""
        ends, empty = (contrast.treatment, contrast.outcome), np.isnan(fit.rows)
        kept = ~empty[:, [column.position for column in ends]].any(axis=1)
        fit = replace(fit, rows=fit.rows[kept], draws=fit.draws[:, kept[np.nonzero(empty)[0]]])
        for column in ends:
            if len(np.unique(fit.rows[:, column.position])) < 2:
                raise InputError(
                    f"{column.name!r} does not vary in the rows that have both {ends[0].name!r} "
                    f"and {ends[1].name!r}, so the data say nothing of this effect."
                )
        return cls(fit, contrast, facts, form)

    def value(self, covariates: Covariates) -> float:
        return float(self.contrast.of_rows([self._equation(covariates)], self.facts).mean())

    def half_interval(self, covariates: Covariates) -> float:
        path = [self._equation(covariates)]
        effects = self.contrast.of_rows(path, self.facts)
        return self.contrast.half_interval(self.fit, path, self.facts, effects)

    def extremes(self, always: Covariates, optional: Sequence[Hashable]) -> list[Covariates]:
        """Return the covariates that give the least effect, and the greatest, by a linear fit.

        Every subset of `MAX_OPEN` of the `optional` ones is tried, and then of the next so many.
        """
        treatment, outcome = self.contrast.treatment, self.contrast.outcome
        rows = np.random.default_rng(self.contrast.seed).permutation(self.fit.completed())[:ROWS]
        columns = [treatment, *self._columns({*always, *optional})]
        owners = [column.name for column in columns for _ in range(column.width)]
        inputs = np.hstack([column.inputs(rows) for column in columns])
        inputs -= inputs.mean(axis=0)
        y = rows[:, outcome.position]
        y = y == self.contrast.label % len(outcome.labels) if outcome.labels else y
        gram, moments = inputs.T @ inputs, inputs.T @ y
        arms = rows[:2].copy()
        arms[:, treatment.position] = np.concatenate(self.contrast.values)
        (step,) = np.diff(treatment.inputs(arms), axis=0)

        def linear_effect(covariates: Covariates) -> float:
            used = [name == treatment.name or name in covariates for name in owners]
            return step @ np.linalg.lstsq(gram[np.ix_(used, used)], moments[used])[0][: len(step)]

        def search(sign: int) -> Covariates:
            best = always
            for start in range(0, len(optional), MAX_OPEN):
                batch = optional[start : start + MAX_OPEN]
                subsets = chain(*(combinations(batch, size) for size in range(len(batch) + 1)))
                best = max(map(best.union, subsets), key=lambda c: sign * linear_effect(c))
            return best

        return [search(-1), search(1)]

    def _columns(self, names: Collection[Hashable]) -> list[Column]:
        return [column for column in self.fit.schema.columns if column.name in names]

    def _equation(self, covariates: Covariates) -> Equation:
        if covariates not in self.equations:
            parents = self._columns({self.contrast.treatment.name, *covariates})
            self.equations[covariates] = choose(
                self.contrast.outcome, parents, self.fit.completed(), self.form, self.contrast.seed
            )
        return self.equations[covariates]
