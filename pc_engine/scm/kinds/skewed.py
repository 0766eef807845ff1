"""A positive amount that its causes and its noise multiply."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..columns import Column
from .continuous import Continuous

# Amounts that are less skewed than this are close to their own logarithms, up to a line.
LEAST_SKEWNESS = 0.75
# What stands for 0 and below, which it never gives, under the logarithm.
SMALLEST = 1e-100


@dataclass(frozen=True, eq=False)
class Skewed(Continuous):
    r"""x = exp(η + u). A counterfactual keeps u, and so the row's ratio to its prediction.

    Above the largest value in the data, exp goes on as a straight line in η.

    Attributes:
        smearing: E[x] / exp η, which is more than 1 (Duan 1983).
    """

    name: ClassVar[str] = "skewed"
    logarithmic: ClassVar[bool] = True

    smearing: float = 1.0

    @classmethod
    def allows(cls, column: Column) -> bool:
        return column.is_number and column.low > 0

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        z = (x - x.mean()) / (x.std() or 1)
        return super().suits(column, x) and bool((z**3).mean() > LEAST_SKEWNESS)

    def latent(self, x: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(x, SMALLEST))

    def observed(self, latent: np.ndarray) -> np.ndarray:
        return np.maximum(np.exp(latent), self.column.whole)

    def located(self, eta: np.ndarray) -> np.ndarray:
        top = np.log(self.column.high)
        return np.minimum(eta[:, 0], top) + np.log1p((eta[:, 0] - top).clip(0))

    def fitted(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray, spent: float = 0) -> Self:
        smearing = counts @ x / (counts @ np.exp(self.located(eta)))
        return replace(super().fitted(x, eta, counts, spent), smearing=float(smearing))

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        if self.column.whole:  # All that lies below 1.5 becomes 1.
            low = self._score(np.where(x == 1, 0, x - 0.5), eta)
            return self.shape.energy_between(low, self._score(x + 0.5, eta))
        return super().energy(x, eta) + self.latent(x)  # The logarithm's Jacobian.

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return self.smearing * np.exp(self.located(eta))[:, None]

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        return self.sd * np.exp(self.located(eta))
