"""A number of events."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import stats

from ..columns import Column
from .base import LEAST_CURVATURE, Kind, Loss, in_a_tail

# Larger counts are as good as continuous.
LARGEST = 1000
# The dispersion that stands for none.
POISSON = 1e-6
# exp η is held at this η, far above any count.
LARGEST_ETA = 20
# Floats hold no rank that is nearer to 0 or 1 than this.
FINEST_RANK = 1e-12


@dataclass(frozen=True, eq=False)
class Count(Kind):
    r"""x is negative binomial, with mean μ = exp η and variance μ + αμ².

    The weights learn by Poisson regression, which finds μ whatever α is. A counterfactual keeps
    the row's rank, which is an assumption that data cannot confirm.

    Attributes:
        dispersion: α.
    """

    name: ClassVar[str] = "count"

    dispersion: float = POISSON

    @classmethod
    def allows(cls, column: Column) -> bool:
        return column.is_number and column.whole and column.low >= 0

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        return not column.grid and column.high <= LARGEST

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        mean = np.average(x, weights=counts)
        return replace(self, dispersion=POISSON), np.log([mean + LEAST_CURVATURE])

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        mean, size = self.expected(eta)[:, 0], 1 / self.dispersion
        each = (x + size) * np.log1p(mean / size) - x * np.minimum(eta[:, 0], LARGEST_ETA)
        errors = (x - mean) / (1 + mean / size)
        return Loss(counts @ (each - errors * (eta[:, 0] - LARGEST_ETA).clip(0)), errors[:, None])

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        mean = self.expected(eta)
        return mean / (1 + self.dispersion * mean) + LEAST_CURVATURE

    def fitted(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray, spent: float = 0) -> Self:
        mean = self.expected(eta)[:, 0]
        excess = counts @ ((x - mean) ** 2 - mean) / (counts @ mean**2)
        return replace(self, dispersion=float(max(excess, POISSON)))

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return -stats.nbinom.logpmf(x, *self._arguments(eta))

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return np.exp(eta.clip(-LARGEST_ETA, LARGEST_ETA))

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        """The columns are a rank, and a ratio to the mean where floats cannot hold the rank."""
        return np.column_stack([rng.random(rows), np.full(rows, np.nan)])

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        low, high = stats.nbinom.cdf([x - 1, x], *self._arguments(eta))
        ratio = np.where(high - low > 100 * FINEST_RANK, np.nan, x / self.expected(eta)[:, 0])
        return np.column_stack([low + rng.random(len(x)) * (high - low), ratio])

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        rank, ratio = noise.T
        ranked = stats.nbinom.ppf(rank.clip(FINEST_RANK, 1 - FINEST_RANK), *self._arguments(eta))
        scaled = ratio * self.expected(eta)[:, 0]
        return self.column.nearest(np.where(np.isnan(ratio), ranked, scaled))

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        return stats.nbinom.std(*self._arguments(eta))

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        low, high = stats.nbinom.cdf([x - 1, x], *self._arguments(eta))
        return in_a_tail(high, 1 - low)

    def _arguments(self, eta: np.ndarray) -> tuple[float, np.ndarray]:
        return 1 / self.dispersion, 1 / (1 + self.dispersion * self.expected(eta)[:, 0])
