"""A score: a few values in order, at unknown distances."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special

from ...regression.terms import MOST_INDICATORS
from ..columns import Column
from .base import LEAST_CURVATURE, Kind, Loss
from .normal import OPEN, Interval

# Numbers are tried as a score up to this many values, as for marks from 0 to 20.
LONGEST_SCALE = 21
# The range of the gaps between cuts, in deviations of the noise.
GAPS = 1e-3, 1e3


@dataclass(frozen=True, eq=False)
class Ordinal(Kind):
    r"""x is the k-th value if cₖ < η + u ≤ cₖ₊₁, with a standard normal u: the ordered probit.

    McKelvey and Zavoina (1975). A counterfactual keeps u, drawn given the score.

    Attributes:
        cuts: c, (values − 1,). The first is 0.
    """

    name: ClassVar[str] = "ordinal"

    cuts: np.ndarray = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def allows(cls, column: Column) -> bool:
        in_order = column.ordered if column.labels else column.is_number
        return in_order and 2 < len(_values(column)) <= MOST_INDICATORS

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        return bool(column.labels) or len(_values(column)) <= LONGEST_SCALE

    @property
    def values(self) -> np.ndarray:
        return _values(self.column)

    @property
    def parameters(self) -> np.ndarray:
        return np.log(np.diff(self.cuts))

    def with_parameters(self, parameters: np.ndarray) -> Self:
        return replace(self, cuts=np.append(0, np.exp(parameters.clip(*np.log(GAPS))).cumsum()))

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        sizes = np.bincount(self._places(x), counts, len(self.values)) + 0.5
        cuts = special.ndtri(sizes.cumsum()[:-1] / sizes.sum())
        return replace(self, cuts=cuts - cuts[0]), -cuts[:1]

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        places, size = self._places(x), len(self.cuts) + 1
        log_mass, at_low, at_high = self._interval(x, eta).densities()
        below, above = (np.bincount(places, counts * at, size) for at in (at_high, at_low))
        in_cuts = above[1:] - below[:-1]
        in_gaps = in_cuts[::-1].cumsum()[::-1][1:] * np.diff(self.cuts)
        return Loss(-counts @ log_mass, (at_low - at_high)[:, None], in_gaps)

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self._interval(x, eta).information()[:, None] + LEAST_CURVATURE

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return -self._interval(x, eta).log_mass()

    def expected(self, eta: np.ndarray) -> np.ndarray:
        chances = np.diff(special.ndtr(self.cuts - eta), prepend=0, append=1)
        return chances if self.column.labels else chances @ self.values[:, None]

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return rng.standard_normal(rows)

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._interval(x, eta).draw(rng)

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return self.values[self.cuts.searchsorted(eta[:, 0] + noise)]

    def _places(self, x: np.ndarray) -> np.ndarray:
        values = self.values
        return ((values[1:] + values[:-1]) / 2).searchsorted(x)

    def _interval(self, x: np.ndarray, eta: np.ndarray) -> Interval:
        ends, places = np.r_[-OPEN, self.cuts, OPEN], self._places(x)
        return Interval(ends[places] - eta[:, 0], ends[places + 1] - eta[:, 0])


def _values(column: Column) -> np.ndarray:
    """Return the state's values in order, or none if they are too many to be a score."""
    if column.grid:
        return np.array(column.grid, float)
    few = (column.labels or column.whole) and column.high - column.low < MOST_INDICATORS
    return np.arange(column.low, column.high + 1, dtype=float) if few else np.empty(0)
