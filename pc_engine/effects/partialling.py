"""Means under a treatment that is a number, by partialling out the covariates (Robinson 1988).

The outcome is f(t, x) · β + g(x). The terms f are the dose itself, a spline in it if the rows ask
for one, and the dose times a learnt effect modifier if they ask for that. Moving β until
y − f · β − g is uncorrelated with f − E[f | x] is right if either g or E[f | x] is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from ..data.splines import natural_spline
from ..errors import InputError
from ..scm.solvers.regression import label_effects
from .influence import Moments
from .learners import Stack, cross_fit
from .sample import Sample, TooFewRows
from .smooth import KNOTS
from .weighting import overlap

# The quantiles at which a curve in the dose has its knots, each finer than the last.
CURVES = (0.1, 0.5, 0.9), KNOTS, tuple(np.linspace(0.02, 0.98, 9))
# Terms join if a score test rejects their absence at this level, and each has this many units.
TEST_LEVEL, UNITS_PER_TERM = 0.02, 10
# A value is out of a row's reach past this many deviations of the dose: the last 0.1% of a normal.
REACH = 3.09
# A treatment with less than this share of its variance left has none of its own.
LEAST_VARIANCE = 1e-6

Terms = Callable[[np.ndarray], np.ndarray]


def within(values: np.ndarray, sample: Sample) -> np.ndarray:
    """Return `values`, (rows, k), less the effects of the absorbed labels."""
    if not sample.absorbed or not values.size:
        return values
    return label_effects.within(values, sample.absorbed, sample.weights)


@dataclass(frozen=True, eq=False)
class Partialling:
    """Estimates in a `sample`, adjusted for the inputs `x` and the absorbed labels."""

    sample: Sample
    x: np.ndarray

    def residual(self, values: np.ndarray, binary: bool = False) -> np.ndarray:
        """Return what the covariates leave of `values`."""
        sample = self.sample
        if not sample.absorbed:
            return values - cross_fit(sample, self.x, values, binary=binary).held_out
        # Within labels, a line is removed exactly. Curves are learnt from what that leaves, and
        # the labels' effects are then removed again.
        left = _projected_out(self._within, within(values[:, None], sample), sample.weights)[:, 0]
        if sample.linear or not self.x.shape[1]:
            return left
        bent = within(cross_fit(sample, self.x, left).held_out[:, None], sample)
        bent = _projected_out(self._within, bent, sample.weights)[:, 0]
        return left - bent * max(
            0, (sample.weights * bent) @ left / (sample.weights @ bent**2 or 1)
        )

    @cached_property
    def dose(self) -> np.ndarray:
        """What the covariates leave of the treatment."""
        t, weights = self.sample.t, self.weights
        if np.ptp(t[self.sample.eligible]) == 0:
            raise TooFewRows("The treatment does not vary in these rows.")
        left = self.residual(t, binary=bool(np.isin(t, (0, 1)).all()))
        if np.average(left**2, weights=weights) < LEAST_VARIANCE * t.var():
            raise InputError(
                "What has to be adjusted for fixes the treatment, so no two rows differ in the "
                "treatment alone, and its effect cannot be told from theirs. If whole groups were "
                "treated at random, take the group out of the graph and pass it as `cluster`."
            )
        return left

    @cached_property
    def outcome(self) -> np.ndarray:
        """What the covariates leave of the outcome."""
        return self.residual(self.sample.y, self.sample.binary)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.sample.weights * self.sample.eligible

    @cached_property
    def leverages(self) -> np.ndarray:
        """What the absorbed labels take of each row's error. A cluster's sum loses nothing."""
        sample = self.sample
        if not sample.absorbed or sample.clusters is not None:
            return np.zeros(len(sample.t))
        codes = sample.absorbed[0]
        rest = self.x.shape[1] + sum(other.max() for other in sample.absorbed[1:])
        return sample.weights / np.bincount(codes, sample.weights)[codes] + rest / len(codes)

    def slopes(self, errors: np.ndarray) -> Stack:
        """Learn how `errors` change with the dose, given `x`: the R-learner (Nie, Wager 2021)."""
        weights = self.sample.weights * self.dose**2
        ratios = np.divide(errors, self.dose, out=np.zeros(len(errors)), where=weights > 0)
        return cross_fit(self.sample, self.x, ratios, weights=weights)

    def row_slopes(self) -> Stack:
        """Learn each row's effect of one unit of the dose."""
        return self.slopes(self.outcome)

    def means(self, values: Sequence[float]) -> Moments:
        """Return the outcome's mean under each of two `values` of the treatment."""
        sample, weights = self.sample, self.weights
        terms, left = self._terms()
        own, arms = terms(sample.t), [terms(np.full(len(left), value)) for value in values]
        if sample.absorbed or (sample.linear and not sample.binary):
            errors, changes = self.outcome, np.zeros((len(left), 2))
        else:
            stack = cross_fit(sample, self.x, sample.y, binary=sample.binary, own=own)
            errors = sample.y - stack.held_out
            changes = np.column_stack([stack.at(self.x, arm) - stack.held_out for arm in arms])
        # Each row's pull on β, and how far each mean moves with β.
        pulls = (left * weights[:, None]) @ np.linalg.pinv((left.T * weights) @ left)
        moves = np.column_stack([sample.shares @ (arm - own) for arm in arms])
        step = pulls.T @ errors
        errors = errors - left @ step
        each = sample.y[:, None] + changes + np.column_stack([(arm - own) @ step for arm in arms])
        means, shares = sample.shares @ each, pulls @ moves
        inflated = errors * sample.inflation((pulls * left).sum(axis=1) + self.leverages)
        influence = sample.shares[:, None] * (each - means) + shares * inflated[:, None]
        exposure = (weights @ errors**2) * (
            (shares[:, 1] - shares[:, 0]) ** 2 @ (1 / sample.weights)
        )
        spread = np.sqrt(np.average(self.dose**2, weights=weights))
        beyond = np.abs(np.subtract.outer(values, sample.t - self.dose)).max(0) > REACH * spread
        notes = (
            ()
            if np.ptp(sample.t) == np.ptp(values) and sample.absorbed
            else overlap(sample, beyond)
        )
        freedom = sample.count(sample.eligible) - 1 - left.shape[1]
        return Moments(means, sample.totals(influence), freedom, notes, np.sqrt(exposure))

    @cached_property
    def _within(self) -> np.ndarray:
        return within(self.x, self.sample)

    def _terms(self) -> tuple[Terms, np.ndarray]:
        """Return f as a function of the dose, and f − E[f | x] in each row."""
        sample, t = self.sample, self.sample.t
        centre, scale = t.mean(), t.std()
        blocks: list[Terms] = [lambda dose: (dose[:, None] - centre) / scale]
        left = self.dose[:, None] / scale
        if not sample.linear:
            expected = (t - self.dose - centre) / scale
            curves = [curve for places in CURVES if (curve := _curve(t[sample.eligible], places))]
            bend = _curve(expected, CURVES[-1]) if self.x.shape[1] else None
            around = np.column_stack([t * 0 + 1, expected, *([bend(expected)] if bend else [])])
            around = within(around, sample)
            tried = [
                (curve, _projected_out(around, within(curve(t), sample), sample.weights))
                for curve in curves
            ]
            left = self._with_best(tried, blocks, left)
        if not sample.linear and self.x.shape[1]:
            modifier = self.slopes(self._errors(left)).held_out
            modifier = ((modifier - modifier.mean()) / (modifier.std() or 1))[:, None]
            product = within(left[:, :1] * modifier, sample)
            left = self._with_best([(lambda d: blocks[0](d) * modifier, product)], blocks, left)
        return lambda dose: np.hstack([block(dose) for block in blocks]), left

    def _errors(self, left: np.ndarray) -> np.ndarray:
        return _projected_out(left, self.outcome[:, None], self.weights)[:, 0]

    def _with_best(
        self, tried: list[tuple[Terms, np.ndarray]], blocks: list[Terms], left: np.ndarray
    ) -> np.ndarray:
        """Add to `blocks` and `left` the terms that pass their score test by most, if any do."""
        errors, margins = self._errors(left) * self.weights, [0.0]
        most = self.sample.count(self.sample.eligible) / UNITS_PER_TERM - left.shape[1]
        for _, new in tried:
            parts = self.sample.totals(_projected_out(left, new, self.weights) * errors[:, None])
            score = parts.sum(axis=0) @ np.linalg.pinv(parts.T @ parts) @ parts.sum(axis=0)
            margins.append(
                (score - stats.chi2.isf(TEST_LEVEL, new.shape[1])) * (new.shape[1] <= most)
            )
        if not (best := int(np.argmax(margins))):
            return left
        blocks.append(tried[best - 1][0])
        return np.hstack([left, tried[best - 1][1]])


def _curve(values: np.ndarray, places: Sequence[float]) -> Terms | None:
    """Return a spline with knots at these quantiles, or at the `values` if they are as few."""
    knots = np.unique(values)
    if len(knots) > len(places):
        knots = np.unique(np.quantile(values, places, method="nearest"))
    return (lambda dose: natural_spline(dose, knots.tolist())) if len(knots) > 2 else None


def _projected_out(x: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return what weighted least squares on `x` leaves of each column of `values`."""
    weighted = x.T * weights
    return values - x @ (np.linalg.pinv(weighted @ x, 1e-12, hermitian=True) @ (weighted @ values))
