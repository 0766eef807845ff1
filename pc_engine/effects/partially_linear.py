"""What the estimators for a dose and for fixed effects share: a regression on residuals."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..errors import InputError
from ..regression.terms import Inputs
from .influence import Estimate, joined
from .sample import Sample

# A treatment with less than this share of its variance left has none of its own.
LEAST_VARIANCE = 1e-6
# With fewer events than this, rows with none may hide how much they could vary.
FEW_EVENTS = 100

Doses = np.ndarray | float


@dataclass(frozen=True, eq=False)
class PartiallyLinear(ABC):
    """y = f(t, x) · β + g(x) + noise (Robinson 1988).

    The score is (f − E[f | x]) (y − f · β − g), which has mean 0 if either g or E[f | x] is right.

    Attributes:
        mediators: Those of the covariates whose effect may change with the treatment.
    """

    sample: Sample
    mediators: Inputs | None = None

    @abstractmethod
    def residual(self, values: np.ndarray, binary: bool = False) -> np.ndarray:
        """Return what the covariates leave of `values`."""

    @abstractmethod
    def terms(self, doses: np.ndarray) -> np.ndarray:
        """Return f, (rows, terms), with each row's treatment set to its entry in `doses`."""

    @property
    @abstractmethod
    def residual_terms(self) -> np.ndarray:
        """f − E[f | x]."""

    @abstractmethod
    def predicted(self, doses: np.ndarray) -> np.ndarray:
        """Return a first guess at f · β + g, which the score then corrects."""

    @property
    def weights(self) -> np.ndarray:
        return self.sample.weights * self.sample.eligible

    @property
    def leverages(self) -> np.ndarray | float:
        """What g takes of each row's error. A cross-fitted g takes nothing."""
        return 0.0

    def means(self) -> Estimate:
        """Return the outcome's mean under each arm."""
        sample = self.sample
        changes = joined(*(self._change(sample.t, arm, sample.shares) for arm in sample.arms))
        control, treated = sample.arms
        effect, mean = self._change(control, treated, sample.shares), sample.shares @ sample.y
        influence = changes.influence + (sample.shares * (sample.y - mean))[:, None]
        allowances = effect.unseen * [0, 1]
        return replace(
            effect, values=mean + changes.values, influence=influence, allowances=allowances
        )

    def mediated(self) -> Estimate:
        """Return the means under control, under treatment with control's mediators, and treated."""
        control, treated = self.sample.arms
        direct = self._given_mediators()._change(control, treated, self._as_under(control))
        return joined(self.means(), direct).mapped([[1, 0, 0], [1, 0, 1], [0, 1, 0]])

    def front_door(self) -> Estimate:
        """From each arm's mean, take back what the treatment seems to do beside the mediators."""
        sample, direct = self.sample, self._given_mediators()
        usual = sample.t - self.residual_treatment
        there = [direct._change(arm, usual, self._as_under(arm)) for arm in sample.arms]
        back = direct._change(usual, sample.t, sample.shares)
        return joined(self.means(), *there, back).mapped([[1, 0, 1, 0, 1], [0, 1, 0, 1, 1]])

    @cached_property
    def residual_treatment(self) -> np.ndarray:
        t = self.sample.t
        return self._varying(self.residual(t, binary=bool(np.isin(t, (0, 1)).all())), t)

    def _varying(self, residuals: np.ndarray, t: np.ndarray) -> np.ndarray:
        if np.average(residuals**2, weights=self.sample.weights) < LEAST_VARIANCE * t.var():
            raise InputError(
                "What has to be adjusted for fixes the treatment, so no two rows differ in the "
                "treatment alone, and its effect cannot be told from theirs. If whole groups were "
                "treated at random, take the group out of the graph and pass it as `cluster`."
            )
        return residuals

    def _given_mediators(self) -> Self:
        sample = self.sample
        mediators = None if sample.linear else sample.through
        return replace(
            self, sample=replace(sample, x=sample.x + sample.through), mediators=mediators
        )

    def _as_under(self, dose: float) -> np.ndarray:
        """Return weights under which the rows are like the subgroup, had it all had `dose`."""
        shares = self.sample.shares
        return shares + self._solution @ (shares @ self._step(self.sample.t, dose))

    @cached_property
    def _solution(self) -> np.ndarray:
        """The matrix from the rows' errors to the correction of β, (rows, terms)."""
        weighted = self.residual_terms * self.weights[:, None]
        return weighted @ np.linalg.pinv(weighted.T @ self.residual_terms, 1e-10, hermitian=True)

    @cached_property
    def _fit(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The correction of β, the residuals, and the rows' leverages."""
        errors = self.sample.y - self.predicted(self.sample.t)
        correction = self._solution.T @ errors
        leverages = (self._solution * self.residual_terms).sum(axis=1) + self.leverages
        return correction, errors - self.residual_terms @ correction, leverages

    def _step(self, start: Doses, end: Doses) -> np.ndarray:
        return self.terms(self._each(end)) - self.terms(self._each(start))

    def _each(self, doses: Doses) -> np.ndarray:
        return np.broadcast_to(doses, len(self.sample.t))

    def _change(self, start: Doses, end: Doses, shares: np.ndarray) -> Estimate:
        """Return the mean change of the outcome, when the treatment goes from `start` to `end`."""
        sample, step, (correction, residuals, leverages) = (
            self.sample,
            self._step(start, end),
            self._fit,
        )
        each = (
            self.predicted(self._each(end)) - self.predicted(self._each(start)) + step @ correction
        )
        value, riesz = shares @ each, self._solution @ (shares @ step)
        scores, squares = (
            riesz * residuals * sample.inflation(leverages),
            self.weights @ residuals**2,
        )
        # Where events are few, the variance is at least that of a test of no effect.
        few = sample.binary and min(sample.y.sum(), (1 - sample.y).sum()) < FEW_EVENTS
        lacking = few * max(0, riesz @ riesz * squares / self.weights.sum() - scores @ scores)
        return Estimate(
            np.array([value]),
            (shares * (each - value) + scores)[:, None],
            min(sample.count(sample.eligible) - 2, sample.freedom(riesz, leverages)),
            allowances=np.sqrt([[lacking]]),
            scores=[scores],
            exposure=np.sqrt(squares * (riesz**2 @ (1 / sample.weights))),
        )
