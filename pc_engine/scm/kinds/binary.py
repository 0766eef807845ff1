"""One of two labels."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import special

from ...regression.ridge import softplus
from ..columns import Column
from .base import LEAST_CURVATURE, Kind, Loss


@dataclass(frozen=True, eq=False)
class Binary(Kind):
    r"""x = 1 if η + u > 0, with logistic noise u: logistic regression.

    A counterfactual keeps u, drawn given the label. A row then moves only to a label that has
    gained, which is an assumption that data cannot confirm.
    """

    name: ClassVar[str] = "binary"
    ridge: ClassVar[float] = Kind.ridge / 2  # η is the difference of a category's two.

    @classmethod
    def allows(cls, column: Column) -> bool:
        return len(column.labels) == 2

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        return self, special.logit([np.average(x, weights=counts)]).clip(-10, 10)

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        return Loss(counts @ self.energy(x, eta), x[:, None] - special.expit(eta))

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        chance = special.expit(eta)
        return chance * (1 - chance) + LEAST_CURVATURE

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return softplus(eta[:, 0]) - x * eta[:, 0]

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return special.expit(np.hstack([-eta, eta]))

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return rng.logistic(size=rows)

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        sign = 2 * x - 1
        log_tail = special.log_expit(sign * eta[:, 0]) - rng.standard_exponential(len(x))
        return sign * (np.log(-np.expm1(log_tail)) - log_tail)

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return 1.0 * (eta[:, 0] + noise > 0)

    def residual(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self.errors(x, eta)[:, 0]
