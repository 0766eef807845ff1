"""What a regression reads: each variable's inputs, and curves and products of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..data.dates import Cycle
from ..data.splines import natural_spline


@dataclass(frozen=True, eq=False)
class Inputs:
    """Some variables side by side: a z-score for a number, and indicators for labels.

    Attributes:
        x: (rows, Σ `widths`).
        widths: Each variable's number of columns.
        labelled: Whether each has labels.
    """

    x: np.ndarray
    widths: tuple[int, ...] = ()
    labelled: tuple[bool, ...] = ()

    @property
    def blocks(self) -> list[np.ndarray]:
        return np.split(self.x, np.cumsum(self.widths, dtype=int), axis=1)[:-1]

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, x=self.x[rows])

    def __add__(self, other: "Inputs") -> "Inputs":
        x = np.hstack([self.x, other.x])
        return Inputs(x, self.widths + other.widths, self.labelled + other.labelled)

    def features(self, terms: Sequence["Term"]) -> np.ndarray:
        """Return `x`, and beside it those `terms`."""
        blocks = self.blocks
        return np.hstack([self.x, *(term.features(blocks) for term in terms)])


class Term(NamedTuple):
    """A product of two variables, a power of one, or a spline. `factors` count the variables.

    Past its outer `knots` a power or a spline runs straight, so that it cannot soar off the data.
    With `within`, a variable and the index of one of its labels, it is 0 under the other labels.
    With a `direction` and no factors, it is a spline in that weighted sum of all the inputs.
    With a `cycle`, its length and its number of harmonics, it is waves of that length.
    """

    factors: tuple[int, ...]
    knots: tuple[float, ...] = ()
    within: tuple[int, ...] = ()
    direction: tuple[float, ...] = ()
    cycle: tuple[float, ...] = ()

    def features(self, inputs: list[np.ndarray]) -> np.ndarray:
        if self.within:
            variable, label = self.within
            share = indicators(inputs[variable])[:, [label]]
            return share * self._replace(within=()).features(inputs)
        if self.direction:
            index = np.hstack(inputs) @ np.array(self.direction)[:, None]
            return Term((0,), self.knots).features([index])
        first, last = inputs[self.factors[0]], inputs[self.factors[-1]]
        if self.cycle:
            return Cycle(self.cycle[0], int(self.cycle[1])).waves(first[:, 0])
        if not self.knots:
            return (first[:, :, None] * last[:, None]).reshape(len(first), -1)
        if (power := len(self.factors)) > 1:
            inside = first.clip(self.knots[0], self.knots[-1])
            return inside ** (power - 1) * (inside + power * (first - inside))
        return natural_spline(first[:, 0], self.knots)

    @property
    def is_spline(self) -> bool:
        return len(self.factors) < 2


def indicators(inputs: np.ndarray) -> np.ndarray:
    """Return a category's inputs with the first label's put back."""
    return np.hstack([1 - inputs.sum(axis=1, keepdims=True), inputs])
