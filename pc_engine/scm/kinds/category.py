"""One of several labels, in no order."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import special

from ..columns import Column
from .base import LEAST_CURVATURE, Kind, Loss


@dataclass(frozen=True, eq=False)
class Category(Kind):
    r"""x = argmaxₖ (ηₖ + uₖ), with Gumbel noise u: the softmax of η.

    A counterfactual keeps u, drawn given the label (Oberst and Sontag 2019). A row then moves only
    to a label that has gained on its own, which is an assumption that data cannot confirm.
    """

    name: ClassVar[str] = "categorical"

    @classmethod
    def allows(cls, column: Column) -> bool:
        return len(column.labels) not in (0, 2) and not column.many

    @property
    def width(self) -> int:
        return len(self.column.labels)

    def classes(self, x: np.ndarray) -> np.ndarray:
        """Return the column of η to which each value belongs."""
        return x.astype(int)

    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        shares = np.bincount(self.classes(x), counts, self.width) / counts.sum()
        return self, np.log(shares + LEAST_CURVATURE)

    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss:
        errors, own = -_softmax(eta), (np.arange(len(x)), self.classes(x))
        total = -counts @ np.log(1e-300 - errors[own])
        errors[own] += 1
        return Loss(total, errors)

    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        chances = _softmax(eta)
        return chances * (1 - chances) + LEAST_CURVATURE

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        logs = special.log_softmax(np.asfortranarray(eta), axis=1)
        return -logs[np.arange(len(x)), self.classes(x)]

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return _softmax(eta)

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        return rng.gumbel(size=(rows, self.width))

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        # As a race: label k arrives at an exponential time of rate pₖ, and x came first.
        chances = _softmax(eta) + 1e-300
        first = rng.standard_exponential((len(x), 1))
        later = rng.standard_exponential(eta.shape)
        later[np.arange(len(x)), self.classes(x)] = 0
        return -np.log(first * chances + later)

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return (eta + noise).argmax(axis=1).astype(float)


def _softmax(eta: np.ndarray) -> np.ndarray:
    return special.softmax(np.asfortranarray(eta), axis=1)  # Short rows are slow to sum.
