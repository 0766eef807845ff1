"""What a regression reads: each variable's inputs, and curves and products of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ..data.dates import Cycle
from ..data.encoding import side_by_side, take_rows
from ..data.splines import natural_spline
from .ridge import Intercepts

# A category with more labels gives an intercept for each, and has no column for each.
MOST_INDICATORS = 50
# From this many labels on, trees do not learn them all, so every learner gets their intercepts.
INTERCEPT_LABELS = 6


@dataclass(frozen=True, eq=False)
class Inputs:
    """Some variables side by side: a z-score for a number, and indicators for labels.

    Attributes:
        x: (rows, Σ `widths`).
        widths: Each variable's number of columns.
        labelled: Whether each has labels.
        intercepts: The indicators of the categories with many labels, once it is `thinned`.
    """

    x: np.ndarray
    widths: tuple[int, ...] = ()
    labelled: tuple[bool, ...] = ()
    intercepts: Intercepts = None

    @property
    def blocks(self) -> list[np.ndarray]:
        return np.split(self.x, np.cumsum(self.widths, dtype=int), axis=1)[:-1]

    @property
    def line(self) -> np.ndarray:
        """The columns of `x` that are not among the `intercepts`."""
        return self.x if self.intercepts is None else self.x[:, ~self._wide]

    def __getitem__(self, rows: np.ndarray) -> Self:
        intercepts = None if self.intercepts is None else self.intercepts[rows]
        return replace(self, x=take_rows(self.x, rows), intercepts=intercepts)

    def thinned(self) -> "Inputs":
        """Give it `intercepts`. The widest categories leave `x`, and are sparse there."""
        if self.intercepts is not None or not (columns := self._wide).any():
            return self
        if all(kept := [width < MOST_INDICATORS for width in self.widths]):
            return replace(self, intercepts=self.x[:, columns])
        rows, places = np.nonzero((self.x != 0)[:, columns])
        cells = self.x[rows, np.flatnonzero(columns)[places]]  # A date's waves count as labels.
        intercepts = sparse.csr_array((cells, (rows, places)), (len(self.x), columns.sum()))
        widths, labelled = compress(self.widths, kept), compress(self.labelled, kept)
        x = self.x[:, np.repeat(kept, self.widths)]
        return Inputs(x, tuple(widths), tuple(labelled), intercepts)

    def __add__(self, other: "Inputs") -> "Inputs":
        x = side_by_side([self.x, other.x])
        return Inputs(x, self.widths + other.widths, self.labelled + other.labelled)

    def features(self, terms: Sequence["Term"]) -> np.ndarray:
        """Return the `line`, and beside it those `terms`."""
        blocks = self.blocks
        return side_by_side([self.line, *(term.features(blocks) for term in terms)])

    @property
    def _wide(self) -> np.ndarray:
        """Which columns are those of a category with many labels."""
        widths = np.array(self.widths, dtype=int)
        return (widths + 1 >= INTERCEPT_LABELS).repeat(widths)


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
            return (first.T[:, None] * last.T).reshape(-1, len(first)).T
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
