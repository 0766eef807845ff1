"""A table as the columns that the search regresses on, and their covariances."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.special import ndtri

from ..data.encoding import Encoder, side_by_side, take_rows
from ..data.imputation import impute
from ..data.shuffling import shuffled
from ..data.splines import natural_spline
from ..graphs.knowledge import Constraints
from .interventions import experiments
from .parents import Problem

# If one value holds more of a column than this, a floor or rounding has given its noise a shape
# that says nothing of direction. So a continuous column has at least 10 values.
TIED_SHARE = 0.1
# The quantiles at which a spline has its knots: the quartiles, and two that trim the tails.
KNOTS = (0.02, 0.25, 0.5, 0.75, 0.98)
# The prior deviations of a spline's three weights. A smooth curve needs less of each further one.
SPLINE_SCALES = np.array([1, 0.4, 0.25])
# An edge's further parameters need no search, so each costs only a little over the AIC's 2.
PARAMETER_PENALTY = 3
# Ridge regression adds this to the variance of each spline column. The three then have about one
# degree of freedom between them, and by the marginal likelihood each costs about a half.
RIDGE, RIDGE_PENALTY = 0.5, 0.5
ROWS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Design:
    """Standardised columns: one for a number, and L − 1 indicators for a category of L levels.

    A category is scored as if its indicators were Gaussian (Andrews et al. 2019).

    Attributes:
        columns: (rows, P), with NaN in empty cells.
        centres: Each plain column's mean in the table, (P,).
        scales: And its deviation, (P,).
        widths: Each variable's count of columns, (D,).
        numeric: Which variables are numbers, (D,).
        continuous: Which of those have few ties, (D,).
        curves: Each variable's count of spline columns, which follow its plain ones, (D,).
        worth: What one row counts for in the test of a variable's edge, after imputation, (D,).
        intervened: Which cells were set from outside, (rows, D).
        experiment: The number of each row's experiment, (rows,).
        origin: Each row's place in the table, (rows,). A resample repeats some.
    """

    columns: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    widths: np.ndarray
    numeric: np.ndarray
    continuous: np.ndarray
    curves: np.ndarray
    worth: np.ndarray
    intervened: np.ndarray
    experiment: np.ndarray
    origin: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray, levels: list[int], intervened: np.ndarray) -> Self:
        """`levels` is 0 for a number. A category's column holds the index of its level."""
        widths = np.array([Encoder(count).width for count in levels])
        columns = np.empty((len(numbers), widths.sum()), order="F")
        centres, scales = np.empty((2, widths.sum()))
        numeric, continuous = np.equal(levels, 0), np.zeros(len(widths), dtype=bool)
        spaced = slice(None, None, 1 + len(numbers) // ROWS_AT_ONCE)
        for v, (values, end) in enumerate(zip(numbers.T, widths.cumsum(), strict=True)):
            continuous[v] = numeric[v] and _few_ties(values[spaced][~intervened[spaced, v]])
            encoder, own = Encoder(levels[v]).standardised(values), slice(end - widths[v], end)
            columns[:, own] = encoder(values)
            centres[own], scales[own] = encoder.centre, encoder.scale
        by_variable = widths, numeric, continuous, 0 * widths, np.ones(len(widths))
        by_row = intervened, experiments(intervened), np.arange(len(numbers))
        return cls(columns, centres, scales, *by_variable, *by_row)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *self.widths + self.curves])

    def own(self, variables: Iterable[int], curved: bool = False) -> np.ndarray:
        """Return the plain columns of these variables, or their `curved` ones."""
        middles = self.starts[:-1] + self.widths
        first, last = (middles, self.starts[1:]) if curved else (self.starts, middles)
        return np.array([p for v in variables for p in range(first[v], last[v])], dtype=int)

    def rows(self, chosen: np.ndarray) -> Self:
        """The result is stored by columns, along which NumPy sums many times faster."""
        by_row = "columns", "intervened", "experiment", "origin"
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return replace(self, **{name: take_rows(getattr(self, name), places) for name in by_row})

    def observed(self, variable: int) -> np.ndarray | slice:
        """Return the rows in which it was not set from outside. A slice spares a copy."""
        return ~own if (own := self.intervened[:, variable]).any() else slice(None)

    def shuffled(self) -> Self:
        """Put the rows in an order that the table's own does not decide."""
        numbers = self.columns[:, self.starts[:-1][self.numeric]].T
        blocks = (self.columns[:, self.own([v])] for v in np.flatnonzero(~self.numeric).tolist())
        labels = [(block > 0) @ np.arange(1, block.shape[1] + 1) for block in blocks]
        return self.rows(shuffled(numbers, [*labels, self.experiment]))

    def distinct(self) -> Self:
        """Keep each of the table's rows once. A test would take a resample's repeats for news."""
        first = np.unique(self.origin, return_index=True)[1]
        return self if len(first) == len(self.origin) else self.rows(first)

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

    def ranked(self) -> Self:
        """Put normal scores in place of each number, so that no skew or outlier is left."""
        columns = self.columns.copy(order="F")
        for p in self.starts[:-1][self.numeric]:
            present = ~np.isnan(columns[:, p])
            if present.any():
                columns[present, p] = normal_scores(columns[present, p])
        return replace(self, columns=columns)

    def experiment_indicators(self) -> np.ndarray:
        return self.experiment[:, None] == np.unique(self.experiment)[1:]

    def ranked_within_experiments(self) -> Self:
        """Rank each experiment's rows apart, so that what it shifts in two columns is no edge."""
        columns = np.empty_like(self.columns)
        for label in np.unique(self.experiment):
            own = self.rows(rows := self.experiment == label).ranked().columns
            columns[rows] = own - np.nansum(own, axis=0) / np.isfinite(own).sum(axis=0).clip(1)
        return replace(self, columns=columns)

    def curved(self) -> Self:
        """Add a natural cubic spline for each number, less its straight part."""
        blocks = []
        for v, numeric in enumerate(self.numeric):
            plain = self.columns[:, self.own([v])]
            blocks.append(side_by_side([plain, spline_columns(plain)]) if numeric else plain)
        curves = np.array([block.shape[1] for block in blocks]) - self.widths
        return replace(self, columns=side_by_side(blocks), curves=curves)

    @cached_property
    def statistics(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The `covariances`, `group` and `rows` of a `Problem`."""
        groups: dict[bytes, int] = {}
        masks = (np.packbits(column).tobytes() for column in self.intervened.T)
        group = np.array([groups.setdefault(mask, len(groups)) for mask in masks])
        first = np.unique(group, return_index=True)[1]
        covariances = np.stack([self._covariance(~self.intervened[:, v]) for v in first])
        return covariances, group, (~self.intervened).sum(axis=0) * self.worth.mean()

    def problem(self, penalty: float, known: Constraints, ridge: bool = False) -> Problem:
        """An edge's first parameter costs `penalty`. With `ridge`, the splines are shrunk."""
        covariances, group, rows = self.statistics
        further = PARAMETER_PENALTY * (np.outer(self.widths, self.widths) - 1.0)
        further += np.outer(self.widths, self.curves) * (
            RIDGE_PENALTY if ridge else PARAMETER_PENALTY
        )
        if ridge:
            is_spline = np.isin(np.arange(self.starts[-1]), self.own(range(len(rows)), curved=True))
            covariances = covariances + np.diag(RIDGE * is_spline)
        # Were a variable's own energy to count for less, it would rather be a cause than an effect.
        # So its edges cost more instead, whichever way they point.
        dearer = self.worth.mean() / np.minimum.outer(self.worth, self.worth)
        penalties = np.where(known.allowed.T, (penalty + further) * dearer, np.inf).copy(order="C")
        layout = self.starts, self.widths, np.zeros(len(rows))
        return Problem(covariances, group, rows, *layout, penalties, known.required.T.copy())

    def regress(
        self, child: int, parents: Collection[int], curved: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the slopes on the parents' plain and `curved` columns, and what they leave."""
        covariance = self.statistics[0][self.statistics[1][child]]
        x, y = self.own(parents), self.own([child])
        x = np.append(x, self.own(parents, curved=True)) if curved else x
        slopes = np.linalg.lstsq(covariance[np.ix_(x, x)], covariance[np.ix_(x, y)], 1e-13)[0]
        return slopes, covariance[np.ix_(y, y)] - covariance[np.ix_(y, x)] @ slopes

    def slopes(self, dag: np.ndarray) -> np.ndarray:
        """Return each edge's slope in the table's units; for a category, its largest."""
        weights = np.zeros(dag.shape)
        for child in range(len(dag)):
            parents = np.flatnonzero(dag[:, child])
            slopes = self.regress(child, parents)[0] * self.scales[self.own([child])]
            slopes /= self.scales[self.own(parents), None]
            blocks = np.split(slopes, self.widths[parents].cumsum())
            for parent, own in zip(parents, blocks, strict=False):
                weights[parent, child] = own.flat[np.abs(own).argmax()]
        return weights

    def first_columns_covariance(self) -> np.ndarray:
        """Return that of each variable's first column, in the group with the most rows."""
        covariances, group, rows = self.statistics
        return covariances[group[rows.argmax()]][np.ix_(self.starts[:-1], self.starts[:-1])]

    def _covariance(self, kept: np.ndarray) -> np.ndarray:
        size, count = self.columns.shape[1], max(1, kept.sum())
        products, sums = np.zeros((size, size)), np.zeros(size)
        for start in range(0, len(kept), ROWS_AT_ONCE):
            block, own = (x[start : start + ROWS_AT_ONCE] for x in (self.columns, kept))
            block = block if own.all() else block[own]
            products, sums = products + block.T @ block, sums + block.sum(axis=0)
        return products / count - np.outer(sums, sums) / count**2


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Return Φ⁻¹ of each value's mid-rank, standardised (van der Waerden 1952)."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores = ndtri((counts.cumsum() - (counts - 1) / 2) / (len(values) + 1))[places]
    return (scores - scores.mean()) / (scores.std() or 1.0)


def spline_columns(x: np.ndarray) -> np.ndarray:
    """Return a natural spline in `x`, (rows, 1), as columns orthogonal to a line and each other.

    Each column adds one knot to those before it: first the last inner knot, then the others from
    the left. That is the order of the basis in Hastie et al. (2009), §5.2.1. Knots are values of
    `x`, so a variable with few values gets no more columns than it can fill.
    """
    knots = knots_at(x[:, 0], KNOTS)
    columns = [np.ones_like(x), x]
    inner: list[float] = []
    for knot in np.roll(knots[1:-1], 1):
        inner = sorted([*inner, knot])
        spline = natural_spline(x[:, 0], [knots[0], *inner, knots[-1]])
        columns.append(spline[:, [inner.index(knot)]])
    basis = linalg.qr(side_by_side(columns), mode="economic", check_finite=False)[0][:, 2:]
    return basis * np.sqrt(len(x)) * SPLINE_SCALES[: basis.shape[1]]


def knots_at(x: np.ndarray, shares: ArrayLike) -> np.ndarray:
    """Return the distinct values of `x` at these quantiles."""
    return np.unique(np.sort(x)[np.ceil(np.multiply(shares, len(x))).astype(int) - 1])


def _few_ties(values: np.ndarray) -> bool:
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return bool(len(counts) and counts.max() <= TIED_SHARE * counts.sum())
