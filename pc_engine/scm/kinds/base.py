"""What every kind of variable provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..columns import Column

# A label is out of a row's reach if it is less likely than this, and a number if its tail is.
RARE_LABEL, RARE_TAIL = 0.01, 0.001
# Added to a curvature, so that a row that is predicted with certainty still has some.
LEAST_CURVATURE = 1e-4


class Loss(NamedTuple):
    """What the weights learn from.

    Attributes:
        total: The sum over the rows.
        errors: Minus each row's gradient in η, (rows, width): its prediction error.
        gradient: The gradient of `total` in the kind's own `parameters`.
    """

    total: float
    errors: np.ndarray
    gradient: np.ndarray = np.empty(0)


@dataclass(frozen=True, eq=False)
class Kind(ABC):
    r"""x = g(η, u): how a value follows from its parents' prediction η and its own noise u.

    g gives only values that the column can take, so a child sees what the user sees. A sample is
    `value(η, noise(...))`, and a counterfactual is `value(new η, abduce(x, old η))`. In every
    method x is (rows,), η is (rows, `width`), and `counts` are the rows' weights.

    Attributes:
        column: The variable, with the values that it can take.
        name: What `kinds=`, `check` and a saved model call it.
        logarithmic: Whether causes multiply its size, so that a line in η is a curve in x.
        longest_step: How far one Newton step may move η.
        ridge: The precision of a normal prior on each weight. It keeps separable labels finite.
    """

    name: ClassVar[str]
    logarithmic: ClassVar[bool] = False
    longest_step: ClassVar[float] = 2.0
    ridge: ClassVar[float] = 0.1

    column: Column

    # Choosing and saving

    @classmethod
    @abstractmethod
    def allows(cls, column: Column) -> bool:
        """Whether it can describe the column at all."""

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        """Whether it is worth trying on a column that it allows, and whose kind nobody named."""
        return True

    @classmethod
    def of(cls, column: Column, parents: Sequence[Column], state: np.ndarray) -> Self:
        """Return it ready to learn from the rows of `state`."""
        return cls(column)

    def saved(self) -> dict[str, Any]:
        """Return what it has learnt, as plain values."""
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "column"}
        return {
            key: asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
            for key, value in own.items()
        }

    @classmethod
    def loaded(cls, column: Column, saved: dict[str, Any]) -> Self:
        """The inverse of `saved`."""
        own: dict[str, Any] = {
            key: np.array(value) if isinstance(value, list) else value
            for key, value in saved.items()
        }
        return cls(column, **own)

    # Learning

    @property
    def width(self) -> int:
        """The number of columns of η."""
        return 1

    @property
    def unit(self) -> float:
        """The size of η in which `ridge` is stated."""
        return 1.0

    @property
    def parameters(self) -> np.ndarray:
        """Its own unconstrained numbers that must be learnt together with the weights."""
        return np.empty(0)

    def with_parameters(self, parameters: np.ndarray) -> Self:
        return self

    @abstractmethod
    def start(self, x: np.ndarray, counts: np.ndarray) -> tuple[Self, np.ndarray]:
        """Return it as it would be with no parents, and that constant η, (`width`,)."""

    @abstractmethod
    def loss(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Loss: ...

    @abstractmethod
    def curvature(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return the loss's second derivative in each column of η, (rows, `width`)."""

    def errors(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return self.loss(x, eta, np.ones(len(x))).errors

    def fitted(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray, spent: float = 0) -> Self:
        """Fit the noise's size, given that η has `spent` so many degrees of freedom."""
        return self

    def shaped(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray) -> Self:
        """Fit the noise's shape, which is slower."""
        return self

    # Values

    @property
    def exact(self) -> bool:
        """Whether a value determines its noise, so that a counterfactual is no draw."""
        return False

    @abstractmethod
    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return −log p(x | η): of a mass where a value has one, and else of a density."""

    @abstractmethod
    def expected(self, eta: np.ndarray) -> np.ndarray:
        """Return the mean, (rows, 1), or the chance of each label, (rows, labels)."""

    @abstractmethod
    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        """Draw u, with one row for each."""

    @abstractmethod
    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw u given that it led to x."""

    @abstractmethod
    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Return g(η, u)."""

    def spread(self, eta: np.ndarray) -> np.ndarray | None:
        """Return the size of a small random step in x, or None if values have no neighbours."""
        return None

    # Reporting

    @property
    def noise_name(self) -> str:
        return ""

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return whether each row could hardly have had the value x."""
        nearest = x.round().clip(0, len(self.column.labels) - 1) if self.column.labels else x
        return self.energy(nearest, eta) > -np.log(RARE_LABEL)

    def residual(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return x less its mean, or 1 less the chance of its label."""
        if self.column.labels:
            return 1 - np.exp(-self.energy(x, eta))
        return x - self.expected(eta)[:, 0]

    def surprise(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Return an energy that has no units, so that variables can be compared."""
        return self.energy(x, eta)

    def explained(self, x: np.ndarray, eta: np.ndarray) -> float | None:
        """Return the share of the variance of x, or of its labels' indicators, that η explains."""
        labels = np.arange(len(self.column.labels))
        return explained(x[:, None] == labels if len(labels) else x[:, None], self.expected(eta))


def explained(target: np.ndarray, expected: np.ndarray) -> float | None:
    variance = target.var(axis=0).sum()
    return (
        float(1 - np.square(target - expected).sum(axis=1).mean() / variance) if variance else None
    )


def moments(values: np.ndarray, counts: np.ndarray, spent: float = 0) -> tuple[float, float]:
    """Return the weighted mean and variance, with `spent` degrees of freedom taken off."""
    total, rows = counts.sum(), np.count_nonzero(counts)
    mean = counts @ values / total
    variance = counts @ np.square(values - mean) / total
    return float(mean), float(variance * rows / max(rows - spent, 1))


def in_a_tail(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """`below` is P(X ≤ x), and `above` is P(X ≥ x)."""
    return np.minimum(below, above) < RARE_TAIL
