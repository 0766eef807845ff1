"""A table as the columns that the search regresses on, and their covariances."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..data.encoding import Encoder
from ..data.imputation import impute
from ..data.splines import natural_spline
from ..graphs.knowledge import Constraints
from .parents import Problem

# A number with so few values is never given a curve, and its noise has no shape to read.
FEW_VALUES = 10
KNOTS = (0.02, 0.25, 0.5, 0.75, 0.98)
# A smooth effect has less of each further bend.
BENDS = np.array([1, 0.4, 0.25])
ROWS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Design:
    """Standardised columns: one for a number, and L − 1 indicators for a category of L levels.

    A category is scored as if its indicators were Gaussian (Andrews et al. 2019).

    Attributes:
        columns, scales: (rows, P), with NaN in empty cells; and each column's deviation, (P,).
        widths: Each variable's count of columns, (D,).
        continuous: Which variables are numbers with many values, (D,).
        intervened: Which cells were set from outside, (rows, D).
        curves: Each variable's count of further columns, which bend its effect on others, (D,).
        worth: What one row counts for in each variable's energy, after imputation, (D,).
    """

    columns: np.ndarray
    scales: np.ndarray
    widths: np.ndarray
    continuous: np.ndarray
    intervened: np.ndarray
    curves: np.ndarray
    worth: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray, levels: list[int], intervened: np.ndarray) -> Self:
        """`levels` is 0 for a number. A category's column holds the index of its level."""
        widths = np.array([Encoder(count).width for count in levels])
        columns, scales = np.empty((len(numbers), widths.sum()), order="F"), np.empty(widths.sum())
        continuous = np.zeros(len(widths), dtype=bool)
        for v, (values, end) in enumerate(zip(numbers.T, widths.cumsum(), strict=True)):
            spaced = values[:: 1 + len(values) // ROWS_AT_ONCE]
            continuous[v] = not levels[v] and len(np.unique(spaced)) > FEW_VALUES
            encoder, own = Encoder(levels[v]).standardised(values), slice(end - widths[v], end)
            columns[:, own], scales[own] = encoder(values), encoder.scale
        return cls(
            columns, scales, widths, continuous, intervened, 0 * widths, np.ones(len(widths))
        )

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *self.widths + self.curves])

    def own(self, variables: Iterable[int], curved: bool = False) -> np.ndarray:
        """Return the plain columns of these variables, or their `curved` ones."""
        middles = self.starts[:-1] + self.widths
        first, last = (middles, self.starts[1:]) if curved else (self.starts, middles)
        return np.array([p for v in variables for p in range(first[v], last[v])], dtype=int)

    def rows(self, chosen: np.ndarray) -> Self:
        return replace(self, columns=self.columns[chosen], intervened=self.intervened[chosen])

    def imputed(self, rng: np.random.Generator) -> Self:
        """Draw each empty cell given its row, and lower each row's `worth` to match."""
        empty = np.isnan(self.columns)
        if not empty.any():
            return self
        # A drawn cell adds noise and no knowledge. An edge's test needs its ends, and some others.
        seen = 1 - empty.mean(axis=0)[self.starts[:-1]]
        whole = seen * seen.min() * seen.mean() ** 2
        columns = impute(self.columns, rng, given_row=True)
        return replace(self, columns=columns, worth=1 / (1 / whole + 1 - whole))

    def curved(self) -> Self:
        """Add a natural cubic spline for each continuous variable, less its straight part."""
        blocks = []
        for v, continuous in enumerate(self.continuous):
            plain = self.columns[:, self.own([v])]
            blocks.append(np.hstack([plain, _spline_columns(plain)]) if continuous else plain)
        curves = np.array([block.shape[1] for block in blocks]) - self.widths
        return replace(self, columns=np.hstack(blocks), curves=curves)

    @cached_property
    def statistics(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The `covariances`, `group` and `rows` of a `Problem`."""
        groups: dict[bytes, int] = {}
        masks = (np.packbits(column).tobytes() for column in self.intervened.T)
        group = np.array([groups.setdefault(mask, len(groups)) for mask in masks])
        first = np.unique(group, return_index=True)[1]
        covariances = np.stack([self._covariance(~self.intervened[:, v]) for v in first])
        return covariances, group, (~self.intervened).sum(axis=0) * self.worth

    def problem(self, penalty: float, known: Constraints, ridge: bool = False) -> Problem:
        """An edge's first parameter costs `penalty`. The others cost less, as they need no search.

        With `ridge`, the splines are shrunk. Their penalty is then 1.5 for all three columns,
        as the marginal likelihood has it.
        """
        covariances, group, rows = self.statistics
        further = np.outer(self.widths, self.widths + self.curves) - 1
        if ridge:
            further = further - np.outer(self.widths, self.curves) * 5 / 6
            is_spline = np.isin(np.arange(self.starts[-1]), self.own(range(len(rows)), curved=True))
            covariances = covariances + np.diag(is_spline / 2)
        penalties = np.where(known.allowed.T, penalty + 3 * further, np.inf).copy(order="C")
        layout = self.starts, self.widths, np.zeros(len(rows))
        return Problem(covariances, group, rows, *layout, penalties, known.required.T.copy())

    def regress(self, child: int, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the slopes on the parents' plain columns, and the residual covariance."""
        covariance = self.statistics[0][self.statistics[1][child]]
        x, y = self.own(parents), self.own([child])
        slopes = np.linalg.lstsq(covariance[np.ix_(x, x)], covariance[np.ix_(x, y)], 1e-13)[0]
        return slopes, covariance[np.ix_(y, y)] - covariance[np.ix_(y, x)] @ slopes

    def _covariance(self, kept: np.ndarray) -> np.ndarray:
        size, count = self.columns.shape[1], max(1, kept.sum())
        products, sums = np.zeros((size, size)), np.zeros(size)
        for start in range(0, len(kept), ROWS_AT_ONCE):
            block, own = (x[start : start + ROWS_AT_ONCE] for x in (self.columns, kept))
            block = block if own.all() else block[own]
            products, sums = products + block.T @ block, sums + block.sum(axis=0)
        return products / count - np.outer(sums, sums) / count**2


def _spline_columns(x: np.ndarray) -> np.ndarray:
    """Return a natural spline in `x`, (rows, 1), as columns orthogonal to a line and each other.

    Each column adds one knot to those before it: first the last inner knot, then the others from
    the left. That is the order of the basis in Hastie et al. (2009), §5.2.1.
    """
    knots, columns = np.unique(np.quantile(x, KNOTS)), [np.ones_like(x), x]
    inner: list[float] = []
    for knot in np.roll(knots[1:-1], 1):
        inner = sorted([*inner, knot])
        spline = natural_spline(x[:, 0], [knots[0], *inner, knots[-1]])
        columns.append(spline[:, [inner.index(knot)]])
    basis = np.linalg.qr(np.hstack(columns))[0][:, 2:]
    return basis * np.sqrt(len(x)) * BENDS[: basis.shape[1]]
