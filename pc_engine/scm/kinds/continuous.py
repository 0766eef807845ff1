"""A number to which its noise adds."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..columns import Column
from .base import Kind, Loss, in_a_tail, moments
from .noise import Mixture
from .normal import OPEN

# The least deviation of the noise, so that an exact function still has a density: as a share of
# the column's deviation, and as a share of the step between whole numbers, which it then keeps.
FINEST, FINEST_WHOLE = 1e-6, 0.1
# Rounding to whole numbers adds this variance (Sheppard's correction).
ROUNDING_VARIANCE = 1 / 12


@dataclass(frozen=True, eq=False)
class Continuous(Kind):
    r"""x = η + u, at the nearest value that the column can take. A counterfactual keeps u.

    The weights learn by least squares. A whole number stands for any that rounds to it, so that a
    small change survives on average.

    Attributes:
        mean: The mean of u.
        sd: Its deviation.
        shape: Its distribution, standardised.
    """

    name: ClassVar[str] = "continuous"
    longest_step: ClassVar[float] = np.inf
    ridge: ClassVar[float] = 1e-6

    mean: float = 0.0
    sd: float = 1.0
    shape: Mixture = field(default_factory=Mixture)

    @classmethod
    def allows(cls, column: Column) -> bool:
        return not column.labels

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        plain = not column.is_date and not column.grid and not any(column.piles(x))
        return plain or column.low == column.high

    @classmethod
    def loaded(cls, column: Column, saved: dict[str, Any]) -> Self:
        shape = Mixture(**{key: tuple(part) for key, part in saved["shape"].items()})
        return super().loaded(column, saved | {"shape": shape})

    def latent(self, x: np.ndarray) -> np.ndarray:
        """Return x on the scale on which the noise adds."""
        return x

    def observed(self, latent: np.ndarray) -> np.ndarray:
        """The inverse of `latent`."""
        return latent

    def located(self, eta: np.ndarray) -> np.ndarray:
        """Return what the noise is added to, (rows,)."""
        return eta[:, 0]

    @property
    def exact(self) -> bool:
        return not (self.column.whole or self.column.grid)

    @property
    def quadratic(self) -> bool:
        """Whether its energy is (x − η − `mean`)² / 2 `sd`², and a constant."""
        return type(self) is Continuous and self.exact and self.shape.gaussian

    @property
    def noise_name(self) -> str:
        return "Gaussian" if self.shape.gaussian else "mixture"

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        return self, np.array([counts @ self.latent(x) / counts.sum()])

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        z = self.residual(x, eta) / self.sd
        return Loss(counts @ z**2 / 2, z[:, None] / self.sd)

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return np.full(eta.shape, self.sd**-2)

    def fitted(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray, spent: float = 0) -> Self:
        mean, variance = moments(self.residual(x, eta), counts, spent)
        variance -= ROUNDING_VARIANCE * self._step(x) ** 2
        return replace(self, mean=mean, sd=max(max(variance, 0) ** 0.5, self._finest(x)))

    def shaped(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Self:
        if self.sd <= (step := self._step(x)):  # Rounding hides the shape of so small a noise.
            return replace(self, shape=Mixture())
        narrowest = max(step * ROUNDING_VARIANCE**0.5, self._finest(x)) / self.sd
        return replace(self, shape=Mixture.of(self._score(x, eta), counts, narrowest))

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        if not self.column.whole:
            return self.shape.energy(self._score(x, eta)) + np.log(self.sd)
        low = np.where(x == self.column.floor, -OPEN, self._score(x - 0.5, eta))
        high = np.where(x == self.column.ceiling, OPEN, self._score(x + 0.5, eta))
        return self.shape.energy_between(low, high)

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return eta

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return self.mean + self.sd * self.shape.draw(rows, rng)

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.residual(x if self.exact else self.column.unrounded(x, rng), eta)

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return self.column.nearest(self.observed(self.located(eta) + noise))

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        return None if self.column.grid else np.full(len(eta), self.sd)

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        half = self.column.whole / 2
        below, under = (self.shape.below(self._score(x + s, eta)) for s in (half, -half))
        return in_a_tail(below, 1 - under)

    def residual(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self.latent(x) - self.located(eta)

    def surprise(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self._score(x, eta) ** 2 / 2

    def _score(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return (self.residual(x, eta) - self.mean) / self.sd

    def _step(self, x: np.ndarray) -> float:
        """Return the usual distance between whole numbers, on the latent scale."""
        if not self.column.whole:
            return 0.0
        return float(np.median(self.latent(x + 0.5) - self.latent(x - 0.5)))

    def _finest(self, x: np.ndarray) -> float:
        return max(FINEST_WHOLE * self._step(x), FINEST * float(self.latent(x).std())) or 1e-12
