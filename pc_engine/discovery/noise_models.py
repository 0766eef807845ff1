"""Models of one variable given its parents, and whether each fits."""

from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data.encoding import side_by_side
from ..data.splines import natural_spline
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
        self._experiments = sample.experiment_indicators()

    def p_value(self, child: int, parents: Iterable[int], model: NoiseModel) -> float:
        """Return that of independent residuals, or NaN if the model cannot be fitted."""
        return self._p_value(int(child), tuple(sorted(map(int, parents))), model)

    def _test(self, child: int, parents: tuple[int, ...], model: NoiseModel) -> float:
        probes = side_by_side([self._experiments, *map(self._probes, parents)])
        if not probes.shape[1]:
            return 1.0
        design = self.ranked if model.scale == "ranks" and not model.curved else self.sample
        x, y = design.columns[:, design.own(parents)], self._on_scale(child, model.scale)
        if model.curved:
            x = side_by_side([x, *map(self._probes, parents), *map(self._splines, parents)])
        x, y, probes = (own[self.sample.observed(child)] for own in (x, y, probes))
        if len(y) < max(FEWEST_ROWS, ROWS_PER_REGRESSOR * x.shape[1]) or np.isnan(y).any():
            return np.nan
        fitted, probes = orthonormal(x), orthonormal(probes)
        residuals = y - y.mean() - fitted @ (y @ fitted)
        if model.spread:
            residuals = _standardised_residuals(y, residuals, x, probes)
        return independence_p_value(residuals, fitted, probes)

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


def _standardised_residuals(
    y: np.ndarray, residuals: np.ndarray, x: np.ndarray, basis: np.ndarray
) -> np.ndarray:
    """Fit log E|residual| on the orthonormal `basis`, refit the mean, and divide by that size."""
    log_size = np.zeros(len(y))
    for _ in range(SPREAD_STEPS):
        ratios = np.abs(residuals) / np.exp(log_size)
        log_size += basis @ (ratios / (ratios.mean() or 1.0) @ basis)
        log_size = log_size.clip(-LOG_SPREAD_LIMIT, LOG_SPREAD_LIMIT)
    weighted = np.column_stack([np.ones(len(y)), x, y]) / np.exp(log_size)[:, None]
    return (
        weighted[:, -1] - weighted[:, :-1] @ np.linalg.lstsq(weighted[:, :-1], weighted[:, -1])[0]
    )
