"""An amount that is often exactly zero."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..columns import Column
from .base import LEAST_CURVATURE, RARE_TAIL, Kind, Loss, moments
from .binary import Binary
from .skewed import Skewed

# The amounts cannot be modelled from fewer positive values than this.
FEWEST_AMOUNTS = 10


@dataclass(frozen=True, eq=False)
class MostlyZero(Kind):
    r"""x = b · a, where a binary b follows η₁ and a skewed amount a follows η₂ (Cragg 1971).

    A counterfactual keeps the noise of both. A row at 0 says nothing of its amount, so that noise
    is drawn afresh.

    Attributes:
        amount_noise: What the amount has learnt, as `Skewed` saves it.
    """

    name: ClassVar[str] = "mostly zero"
    logarithmic: ClassVar[bool] = True

    amount_noise: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def allows(cls, column: Column) -> bool:
        return column.is_number and column.low == 0

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        only_at_zero = column.piles(x) == (True, False)
        return not column.grid and only_at_zero and bool((x > 0).sum() >= FEWEST_AMOUNTS)

    @property
    def gate(self) -> Binary:
        return Binary(self.column)

    @property
    def amount(self) -> Skewed:
        if not self.amount_noise:
            return Skewed(self.column)
        return Skewed.loaded(self.column, self.amount_noise)

    @property
    def width(self) -> int:
        return 2

    @property
    def noise_name(self) -> str:
        return self.amount.noise_name

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        some = (x > 0) & (counts > 0)
        mean, variance = moments(np.log(x[some]), counts[some]) if some.any() else (0.0, 1.0)
        started = self._with(Skewed(self.column, sd=variance**0.5 or 1))
        return started, np.append(self.gate.start(1.0 * some, counts)[1], mean)

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        gate, sd = self.gate.loss(1.0 * (x > 0), eta[:, :1], counts), self.amount.sd
        z = (x > 0) * (self.amount.latent(x) - eta[:, 1]) / sd
        return Loss(gate.total + counts @ z**2 / 2, np.column_stack([gate.errors, z / sd]))

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        amount = ((x > 0) + LEAST_CURVATURE) / self.amount.sd**2
        return np.column_stack([self.gate.curvature(x, eta[:, :1]), amount])

    def fitted(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray, spent: float = 0) -> Self:
        if not (some := (x > 0) & (counts > 0)).any():
            return self
        spent = min(spent, some.sum() / 2)  # It was counted among all the rows.
        return self._with(self.amount.fitted(x[some], eta[some, 1:], counts[some], spent))

    def shaped(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Self:
        if not (some := x > 0).any():
            return self
        return self._with(self.amount.shaped(x[some], eta[some, 1:], counts[some]))

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        amount = self.amount.energy(np.where(x > 0, x, 1), eta[:, 1:])
        return self.gate.energy(1.0 * (x > 0), eta[:, :1]) + (x > 0) * amount

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return self.gate.expected(eta[:, :1])[:, 1:] * self.amount.expected(eta[:, 1:])

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return np.column_stack([self.gate.noise(rows, rng), self.amount.noise(rows, rng)])

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        gate = self.gate.abduce(1.0 * (x > 0), eta[:, :1], rng)
        seen, unseen = self.amount.abduce(x, eta[:, 1:], rng), self.amount.noise(len(x), rng)
        return np.column_stack([gate, np.where(x > 0, seen, unseen)])

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return self.gate.value(eta[:, :1], noise[:, 0]) * self.amount.value(eta[:, 1:], noise[:, 1])

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        return self.amount.spread(eta[:, 1:])

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        side = self.gate.energy(1.0 * (x > 0), eta[:, :1]) > -np.log(RARE_TAIL)
        return side | (x > 0) & self.amount.rare(x, eta[:, 1:])

    def surprise(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        gate = self.gate.energy(1.0 * (x > 0), eta[:, :1])
        return gate + (x > 0) * self.amount.surprise(x, eta[:, 1:])

    def _with(self, amount: Skewed) -> Self:
        return replace(self, amount_noise=amount.saved())
