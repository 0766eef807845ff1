"""A number that piles up at a floor or a ceiling."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special, stats

from ..columns import Column
from .base import LEAST_CURVATURE, Kind, Loss, in_a_tail, moments
from .normal import OPEN, Interval

# As shares of the column's deviation: half the interval for which a real number stands, so that
# one formula serves masses and densities, and the least deviation of the noise.
HALF_WIDTH, FINEST = 1e-6, 1e-3


@dataclass(frozen=True, eq=False)
class Bounded(Kind):
    r"""x = clip(η + σu, floor, ceiling), with a standard normal u: the Tobit model (Tobin 1958).

    A counterfactual keeps u. For a row at a bound, u is drawn among those that lead there.

    Attributes:
        sd: σ.
    """

    name: ClassVar[str] = "bounded"
    longest_step: ClassVar[float] = np.inf
    ridge: ClassVar[float] = 1e-3

    sd: float = 1.0

    @classmethod
    def allows(cls, column: Column) -> bool:
        return column.is_number and (column.floor is not None or column.ceiling is not None)

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        return not column.grid and any(column.piles(x))

    @property
    def unit(self) -> float:
        return self.column.scale

    @property
    def parameters(self) -> np.ndarray:
        return np.log([self.sd])

    @property
    def noise_name(self) -> str:
        return "Gaussian"

    def with_parameters(self, parameters: np.ndarray) -> Self:
        least = np.log(FINEST * self.column.scale)
        return replace(
            self, sd=float(np.exp(parameters[0].clip(least, least - 2 * np.log(FINEST))))
        )

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        return replace(self, sd=self.column.scale), np.array(moments(x, counts)[:1])

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        interval = self._interval(x, eta)
        log_mass, at_low, at_high = interval.densities()
        in_log_sd = counts @ (interval.high * at_high - interval.low * at_low)
        errors = (at_low - at_high)[:, None] / self.sd
        return Loss(-counts @ log_mass, errors, np.array([in_log_sd]))

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return (self._interval(x, eta).information()[:, None] + LEAST_CURVATURE) / self.sd**2

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        width = np.where(self.column.at_a_bound(x), 1, 2 * self._half)
        return np.log(width) - self._interval(x, eta).log_mass()

    def expected(self, eta: np.ndarray) -> np.ndarray:
        def excess(distance: np.ndarray) -> np.ndarray:
            z = distance / self.sd
            return self.sd * (z * special.ndtr(z) + stats.norm.pdf(z))

        floor, ceiling = self.column.floor, self.column.ceiling
        raised = 0 if floor is None else excess(floor - eta)
        return eta + raised - (0 if ceiling is None else excess(eta - ceiling))

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return rng.standard_normal(rows)

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        drawn = self.column.whole | self.column.at_a_bound(x)
        return np.where(drawn, self._interval(x, eta).draw(rng), (x - eta[:, 0]) / self.sd)

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return self.column.nearest(eta[:, 0] + self.sd * noise)

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        return np.full(len(eta), self.sd)

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        low, high = self._interval(x, eta)
        return in_a_tail(special.ndtr(high), special.ndtr(-low))

    def surprise(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        low, high = self._interval(x, eta)
        return np.clip(0, low, high) ** 2 / 2  # The least noise that could lead to x.

    @property
    def _half(self) -> float:
        return 0.5 if self.column.whole else HALF_WIDTH * self.column.scale

    def _interval(self, x: np.ndarray, eta: np.ndarray) -> Interval:
        low, high = ((x + s - eta[:, 0]) / self.sd for s in (-self._half, self._half))
        return Interval(
            np.where(x == self.column.floor, -OPEN, low),
            np.where(x == self.column.ceiling, OPEN, high),
        )
