"""The function that leads from a variable's parents to its prediction η."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..data.splines import natural_spline
from .columns import Column

FORMS = ("linear", "polynomial", "spline", "mlp")
# Rows that go through at once, so that memory follows the table and not the features.
CHUNK = 2**14


class Term(NamedTuple):
    """A product of two parents, a power of one, or a spline. `factors` count along the parents.

    Past its outer `knots` a power or a spline runs straight, so that it cannot soar off the data.
    With `within`, a parent and the index of one of its labels, it is 0 under the other labels.
    With a `direction` and no factors, it is a spline in that weighted sum of all the inputs.
    """

    factors: tuple[int, ...]
    knots: tuple[float, ...] = ()
    within: tuple[int, ...] = ()
    direction: tuple[float, ...] = ()

    def features(self, inputs: list[np.ndarray]) -> np.ndarray:
        if self.within:
            parent, label = self.within
            share = indicators(inputs[parent])[:, [label]]
            return share * self._replace(within=()).features(inputs)
        if self.direction:
            index = np.hstack(inputs) @ np.array(self.direction)[:, None]
            return Term((0,), self.knots).features([index])
        first, last = inputs[self.factors[0]], inputs[self.factors[-1]]
        if not self.knots:
            return (first[:, :, None] * last[:, None]).reshape(len(first), -1)
        if (power := len(self.factors)) > 1:
            inside = first.clip(self.knots[0], self.knots[-1])
            return inside ** (power - 1) * (inside + power * (first - inside))
        return natural_spline(first[:, 0], self.knots)

    @property
    def is_spline(self) -> bool:
        return len(self.factors) < 2


@dataclass(frozen=True, eq=False)
class Mechanism:
    r"""η = φ(parents) W. The features φ are 1, the inputs, the `terms`, and hidden units.

    Attributes:
        weights: W, (features, the energy's width).
        layers: Each hidden layer's weights, with its constants in the last row.
    """

    parents: list[Column]
    weights: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    terms: list[Term] = field(default_factory=list)
    layers: list[np.ndarray] = field(default_factory=list)
    activation: str = "tanh"

    @property
    def form(self) -> str:
        if self.layers:
            return "mlp"
        if any(term.is_spline for term in self.terms):
            return "spline"
        return "polynomial" if self.terms else "linear"

    @property
    def constant(self) -> float:
        """The part of η that counts as the noise's mean: the intercept in the table's units."""
        origin = np.zeros((1, 1 + max((p.position for p in self.parents), default=0)))
        line = Mechanism(self.parents).features(origin)[0]
        return float(line @ self.weights[: len(line), 0])

    def features(self, state: np.ndarray) -> np.ndarray:
        inputs = [parent.inputs(state) for parent in self.parents]
        blocks = [np.ones((len(state), 1)), *inputs, *(t.features(inputs) for t in self.terms)]
        if self.layers:
            hidden = np.hstack(inputs)
            for layer in self.layers:
                hidden = ACTIVATIONS[self.activation](hidden @ layer[:-1] + layer[-1])
            blocks.append(hidden)
        return np.hstack(blocks)

    def __call__(self, state: np.ndarray) -> np.ndarray:
        return np.vstack([self.features(state[rows]) @ self.weights for rows in chunks(state)])


def indicators(inputs: np.ndarray) -> np.ndarray:
    """Return a category's inputs with the first label's put back."""
    return np.hstack([1 - inputs.sum(axis=1, keepdims=True), inputs])


def chunks(state: np.ndarray) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, len(state), CHUNK)]


def _elu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, np.expm1(np.minimum(x, 0)))


ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"tanh": np.tanh, "elu": _elu}
