"""From a user's question about an effect to its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, listed
from ..graphs.graph import CausalGraph
from ..scm.columns import Column
from ..scm.fitting import Fit
from ..scm.sampling import PARTICLES, sample
from . import unsettled
from .alternatives import Doubts
from .estimates import Contrast, Effect
from .estimator import Estimator

# A subgroup with fewer rows than this is drawn from the model instead.
FEWEST_ROWS = 30
UNRECORDED = (
    "This model's file does not say whether the graph is your own. If `discover` found it, its "
    "arrows may be guesses: fit the model again."
)


@dataclass(frozen=True)
class Analysis:
    """A `fit` of `graph.dag`. New mechanisms have `form`."""

    fit: Fit
    graph: CausalGraph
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
        place = _label(outcome, label)
        contrast = Contrast(
            treatment, outcome, (first, second), place, self.seed, (control, treated)
        )
        estimator = Estimator(fit, contrast, given, self._subgroup(given), self.form)
        doubts = Doubts(self.graph.among(schema.names))
        if doubts.rule_out_path(*contrast.names):
            if not Doubts(self.graph).rule_out_path(*contrast.names):
                raise InputError(
                    f"Every path from {treatment.name!r} to {outcome.name!r} runs through a column "
                    f"that was left out: {listed(schema.left_out)}. Recode it, and fit again."
                )
            subject = "Your knowledge allows" if self.graph.found else "The graph has"
            notes = [f"{subject} no directed path from {treatment.name!r} to {outcome.name!r}."]
            notes += [UNRECORDED] if self.graph.found is None else []
            return estimator.no_effect(*notes)
        if self.graph.found or doubts.open_edges:
            effect = unsettled.answer(estimator, doubts.graph)
        else:
            effect = estimator.identified(doubts.graph.dag)
        return replace(effect, notes=(*effect.notes, *treatment.caution(np.append(first, second))))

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


def _usual_values(column: Column, values: np.ndarray) -> list[Any]:
    """Return the two commonest labels, in the column's order, or the quartiles."""
    if column.labels:
        commonest = np.argsort(-np.bincount(values.astype(int)), kind="stable")
        return column.decode(np.sort(np.resize(commonest, 2))).tolist()
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    return column.decode(np.array([low, high] if low < high else [low, column.high])).tolist()


def _label(outcome: Column, label: Any) -> int:
    """Return the index of the label whose probability is compared."""
    if label is not None and not outcome.labels:
        raise InputError(f"{outcome.name!r} is a number, so it takes no label.")
    return -1 if label is None else int(outcome.encode(pd.Series([label]))[0])
