"""Models of one variable given its parents, and whether each fits."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data.encoding import side_by_side
from ..data.splines import natural_spline
from ..regression.ridge import residuals
from .design import KNOTS, Design, knots_at
from .independence import independence_p_value, orthonormal

# A test of fit needs this many rows, and 5 for each regressor.
FEWEST_ROWS, ROWS_PER_REGRESSOR = 50, 5
# The more rows, the smaller the misfit of a curve that the test would take for dependence. So a
# spline gains an inner knot for every so many rows, between outer ones that trim these tails.
ROWS_PER_KNOT, MOST_KNOTS, TAIL = 300, 8, 0.005
# Fisher scoring for the noise's size converges in about this many steps.
SPREAD_STEPS = 4
# The noise's size stays within e³, or 20, times its mean either way.
LOG_SPREAD_LIMIT = 3


class NoiseModel(NamedTuple):
    """scale(x) = Σ f(parent) + size × noise, where the noise is independent of the parents.

    Attributes:
        scale: The variable's own values, their logarithms, or the normal scores of their ranks.
        curved: Whether each f is a spline. If not, it is a line in the parent on that same scale.
        spread: Whether log size is a sum of splines in the parents too (Immer et al. 2023).
    """

    scale: Literal["own", "log", "ranks"]
    curved: bool = False
    spread: bool = False


LINEAR, COPULA, ADDITIVE = NoiseModel("own"), NoiseModel("ranks"), NoiseModel("own", curved=True)
POST_NONLINEAR = ADDITIVE, NoiseModel("log", True), NoiseModel("ranks", True)
LOCATION_SCALE = tuple(model._replace(spread=True) for model in POST_NONLINEAR)


class FitTests:
    """Tests of fit on a `sample` of complete, distinct rows."""

    def __init__(self, sample: Design) -> None:
        self.sample, self.ranked = sample, sample.ranked()
        self._p_value, self._probes = cache(self._test), cache(self._functions_of)
        self._splines = cache(self._fine_spline)
        # The models of one family are tested in a row, and their bases are too large to keep.
        self._fitted = lru_cache(2)(self._regressors)
        self._probed = lru_cache(2)(self._probe_basis)
        self._experiments = sample.experiment_indicators()

    def p_value(self, child: int, parents: Iterable[int], model: NoiseModel) -> float:
        """Return that of independent residuals, or NaN if the model cannot be fitted."""
        return self._p_value(int(child), tuple(sorted(map(int, parents))), model)

    def _test(self, child: int, parents: tuple[int, ...], model: NoiseModel) -> float:
        if not parents and not self._experiments.size:
            return 1.0
        y = self._on_scale(child, model.scale)[self.sample.observed(child)]
        if len(y) < FEWEST_ROWS or np.isnan(y).any():
            return np.nan
        fitted, count = self._fitted(child, parents, model.curved, model == COPULA)
        if len(y) < ROWS_PER_REGRESSOR * count:
            return np.nan
        left, probes = y - y.mean() - fitted @ (y @ fitted), self._probed(child, parents)
        if model.spread:
            left = _standardised_residuals(left, fitted, probes)
        return independence_p_value(left, fitted, probes)

    def _regressors(
        self, child: int, parents: tuple[int, ...], curved: bool, ranked: bool
    ) -> tuple[np.ndarray, int]:
        """Return a basis of them, and their number."""
        x = (self.ranked if ranked else self.sample).columns[:, self.sample.own(parents)]
        if curved:
            x = side_by_side([x, *map(self._probes, parents), *map(self._splines, parents)])
        return orthonormal(x[self.sample.observed(child)]), x.shape[1]

    def _probe_basis(self, child: int, parents: tuple[int, ...]) -> np.ndarray:
        probes = side_by_side([self._experiments, *map(self._probes, parents)])
        return orthonormal(probes[self.sample.observed(child)])

    def _on_scale(self, variable: int, scale: str) -> np.ndarray:
        p = self.sample.starts[variable]
        if scale != "log":
            return (self.ranked if scale == "ranks" else self.sample).columns[:, p]
        values = self.sample.columns[:, p] + self.sample.centres[p] / self.sample.scales[p]
        # A 0 comes back from standardising with a rounding error.
        return np.log(np.where(values > 1e-12, values, np.nan))

    def _functions_of(self, variable: int) -> np.ndarray:
        """Return a spline in a number's ranks, or a category's indicators."""
        plain = self.ranked.columns[:, self.ranked.own([variable])]
        numeric = self.sample.numeric[variable]
        return side_by_side([plain, _spline(plain[:, 0], KNOTS)]) if numeric else plain

    def _fine_spline(self, variable: int) -> np.ndarray:
        """Return a spline in a number's own values, with more knots the more rows there are."""
        x = self.sample.columns[:, self.sample.starts[variable]]
        if len(x) < ROWS_PER_KNOT or not self.sample.continuous[variable]:
            return np.empty((len(x), 0))
        shares = np.linspace(TAIL, 1 - TAIL, 2 + min(MOST_KNOTS, len(x) // ROWS_PER_KNOT))
        # A natural spline is straight in the tails, where a strong curve is not.
        powers = np.transpose([x * x, x * x * x])
        return side_by_side([_spline(x, shares), powers / (powers.std(axis=0) + 1e-300)])


def _spline(x: np.ndarray, shares: ArrayLike) -> np.ndarray:
    """Return the columns of a natural spline with knots at these quantiles of `x`."""
    knots = knots_at(x, shares)
    return natural_spline(x, list(knots)) if len(knots) > 2 else np.empty((len(x), 0))


def _standardised_residuals(left: np.ndarray, fitted: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Fit log E|residual| on the orthonormal `basis`, refit the mean, and divide by that size."""
    log_size = np.zeros(len(left))
    for _ in range(SPREAD_STEPS):
        ratios = np.abs(left) / np.exp(log_size)
        log_size += basis @ (ratios / (ratios.mean() or 1.0) @ basis)
        log_size = log_size.clip(-LOG_SPREAD_LIMIT, LOG_SPREAD_LIMIT)
    x, size = side_by_side([np.full((len(left), 1), len(left) ** -0.5), fitted]), np.exp(log_size)
    return residuals(x, left, size**-2) / size
