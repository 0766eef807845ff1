"""The arrays that an estimator reads, and the regressions that it asks of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..regression import stacking
from ..regression.terms import Inputs

FOLDS = 5
# With this many units for each input, a straight line overfits too little to need folds.
UNITS_PER_INPUT = 20
# A unit that alone decides its fit has a leverage of 1, and no residual to inflate.
MOST_LEVERAGE = 0.99


class TooFewRows(InputError):
    """The rows alone cannot answer, though a fitted model might."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Each array has one entry for each row, and the rows are in a random order.

    Attributes:
        rows: Their places in the table.
        t, y: The treatment, and the outcome or the indicator of its label. `y` may be NaN.
        arms: The two values of `t` that are compared.
        x: The covariates.
        through: The instruments or the mediators.
        groupings: The codes of each category that gets fixed effects, and is not in `x`.
        clusters: Codes from 0, or None if rows are independent.
        eligible: Whether the row meets the subgroup's conditions on covariates.
        chosen: Whether it meets those on the treatment too. The effect is these rows' average.
        binary: Whether `y` is 0 or 1.
        mechanism: The user's choice of form.
    """

    rows: np.ndarray
    t: np.ndarray
    y: np.ndarray
    arms: list[float]
    x: Inputs
    through: Inputs
    groupings: list[np.ndarray]
    weights: np.ndarray
    clusters: np.ndarray | None
    eligible: np.ndarray
    chosen: np.ndarray
    binary: bool
    mechanism: str

    @property
    def linear(self) -> bool:
        return self.mechanism == "linear"

    @cached_property
    def shares(self) -> np.ndarray:
        """Each row's share in the average."""
        return self.weights * self.chosen / (self.weights @ self.chosen)

    @cached_property
    def deviation(self) -> float:
        """The outcome's, in the subgroup."""
        return float(np.nanstd(self.y[self.eligible]))

    def regression(
        self,
        y: np.ndarray,
        *,
        weights: np.ndarray | None = None,
        binary: bool = False,
        unpenalised: np.ndarray | None = None,
        interacting: bool = False,
        propensity: bool = False,
        rival: np.ndarray | None = None,
    ) -> stacking.Stack:
        """Cross-fit the mean of `y` given the covariates. `stacking` explains the arguments."""
        weights = self.weights if weights is None else weights
        unpenalised = self.x.x[:, :0] if unpenalised is None else unpenalised
        task = stacking.Task(
            self.x, unpenalised, y, weights, binary, self.linear, interacting, propensity
        )
        inputs, units = self.x.x.shape[1], self.count(self.weights > 0)
        overfits = inputs and not (self.linear and units >= UNITS_PER_INPUT * inputs)
        return stacking.fit(task, self._folds if overfits else np.zeros(len(y), int), rival)

    @cached_property
    def _folds(self) -> np.ndarray:
        """Deal out rows, or whole clusters: first those with less treatment, then the rest."""
        units = np.arange(len(self.t)) if self.clusters is None else self.clusters
        nearer = np.abs(self.t - self.arms[1]) < np.abs(self.t - self.arms[0])
        treated = np.bincount(units, nearer) / np.bincount(units) > 0.5
        places = np.argsort(np.argsort(treated, kind="stable"))
        return (places % (2 if len(self.t) > 2 * stacking.TRAINING_ROWS else FOLDS))[units]

    def count(self, rows: np.ndarray) -> int:
        """Return the number of independent units among `rows`."""
        return int(np.count_nonzero(self.totals(rows * 1.0)))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Sum `values` within each independent unit."""
        return values if self.clusters is None else np.bincount(self.clusters, values)

    def inflation(self, leverages: np.ndarray) -> np.ndarray:
        """Return 1/√(1 − h), with h the leverage of each row's unit, as in HC2.

        A unit pulls the fit towards itself, so its residual is smaller than its error by as much.
        """
        h = leverages if self.clusters is None else self.totals(leverages)[self.clusters]
        return 1 / np.sqrt(1 - h.clip(0, MOST_LEVERAGE))

    def freedom(self, riesz: np.ndarray, leverages: np.ndarray) -> float:
        """Return the degrees of freedom of the variance of Σ `riesz` · y (Bell, McCaffrey 2002).

        They are few if a few units carry the estimate, however many units there are.
        """
        variances, h = self.totals(riesz**2), self.totals(leverages).clip(0, MOST_LEVERAGE)
        return float(variances.sum() ** 2 / ((variances**2 / (1 - h)).sum() or np.inf))
