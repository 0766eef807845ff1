"""From a way to identify an effect to its estimate."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from ..scm.fitting import Fit
from .adjustment import Adjustment
from .estimates import Contrast, Effect


@dataclass(frozen=True)
class Estimator:
    """Estimates of one `contrast` in the subgroup `given`, whose rows are `facts`."""

    fit: Fit
    contrast: Contrast
    given: Mapping[Any, Any]
    facts: np.ndarray
    form: str

    def adjusted(self, covariates: Collection[Hashable]) -> Effect:
        """Return the effect if `covariates` close every back door."""
        adjustment = Adjustment.of(self.fit, self.contrast, self.facts, self.form)
        names = frozenset(covariates)
        effect = self._effect(adjustment.value(names), adjustment.half_interval(names))
        ordered = tuple(name for name in self.fit.schema.names if name in names)
        return replace(effect, method="adjustment", adjusted_for=ordered)

    def identified(self, dag: nx.DiGraph) -> Effect:
        """Return the effect if `dag` is right."""
        if not (between := self.contrast.between(dag)):
            return self.no_effect()
        path = [equation for equation in self.fit.equations if equation.column.name in between]
        effects = self.contrast.of_rows(path, self.facts)
        half = self.contrast.half_interval(self.fit, path, self.facts, effects)
        return self._effect(float(effects.mean()), half)

    def no_effect(self, *notes: str) -> Effect:
        """Return the answer where there is no directed path."""
        contrast, null = self.contrast, self.contrast.null
        label = contrast.outcome.labels[contrast.label] if contrast.outcome.labels else None
        return Effect(
            *(null, null, null, (null, null), (), *contrast.shown, label, notes),
            treatment=contrast.treatment.name,
            outcome=contrast.outcome.name,
        )

    def _effect(self, value: float, half: float) -> Effect:
        return replace(
            self.no_effect(*self.contrast.overlap(self.fit, self.facts)),
            value=value,
            low=value - half,
            high=value + half,
            range=(value, value),
            se=half / 1.96,
        )
