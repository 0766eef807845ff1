"""An effect from instruments, with an interval that stays valid when they are weak."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from ..errors import InputError
from .influence import Estimate
from .intervals import LEVEL, Interval, critical_value
from .partially_linear import LEAST_VARIANCE, PartiallyLinear

# Below this first-stage F, the usual interval misleads (Staiger and Stock 1997).
WEAK = 10
# Slopes are searched on this many angles, so that both infinities are among them.
ANGLES = 2001
# Each instrument is learnt from the covariates by itself, and their covariance must be estimated.
MOST_INSTRUMENTS = 60
DISAGREE = (
    "The instruments disagree: no one effect fits them all. Either one of them reaches the outcome "
    "by another path, or they move rows with different effects."
)


@dataclass(frozen=True, eq=False)
class TwoStage:
    """β solves E[z (y − β t)] = 0, where the covariates are taken out of all three.

    The interval holds every β at which that moment passes a test (Anderson and Rubin 1949).

    Attributes:
        adjustment: What takes the covariates out.
    """

    adjustment: PartiallyLinear

    def moments(self) -> Estimate:
        """Return the whitened instruments' covariances with the outcome, then the treatment."""
        sample, shares, z = self.adjustment.sample, self.adjustment.sample.shares, self._whitened()
        both = self.adjustment.residual(sample.y, sample.binary), self.adjustment.residual_treatment
        y, t = (residuals - shares @ residuals for residuals in both)
        products = np.hstack([z * y[:, None], z * t[:, None]])
        means, leverages = shares @ products, shares * (1 + (z**2).sum(axis=1))
        inflation = sample.inflation(leverages + self.adjustment.leverages)
        riesz = shares * (z @ means[z.shape[1] :])
        return Estimate(
            means,
            (products - means) * (shares * inflation)[:, None],
            min(sample.count(sample.eligible) - 1 - z.shape[1], sample.freedom(riesz, leverages)),
            scores=[riesz * (y - t * (riesz @ y) / (riesz @ t or 1))],
        )

    def _whitened(self) -> np.ndarray:
        sample = self.adjustment.sample
        if sample.through.x.shape[1] > MOST_INSTRUMENTS:
            raise InputError(
                f"At most {MOST_INSTRUMENTS} instruments can be used, and each label counts as "
                "one. Merge their labels, or score them by a number."
            )
        z = np.column_stack([self._residual(column) for column in sample.through.x.T])
        z -= sample.shares @ z
        values, vectors = np.linalg.eigh((z.T * sample.shares) @ z)
        if not (kept := values > LEAST_VARIANCE).any():
            raise InputError(
                "The instrument does not vary once the covariates are fixed, so it says nothing of "
                "this effect."
            )
        # The symmetric root, so that the moments of several draws of the empty cells line up.
        return z @ (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T

    def _residual(self, column: np.ndarray) -> np.ndarray:
        if len(values := np.unique(column)) == 2:
            return self.adjustment.residual((column == values[1]) * 1.0, binary=True)
        return self.adjustment.residual(column)


def slope(moments: Estimate) -> tuple[Interval, list[str]]:
    """Return the effect of one unit of the treatment, and what to know of it."""
    (outcome, treatment), k = np.split(moments.values, 2), len(moments.values) // 2
    covariance = moments.influence.T @ moments.influence
    rank, freedom = max(1, np.linalg.matrix_rank(covariance[k:, k:])), max(1, moments.freedom)
    critical = rank * stats.f.ppf(LEVEL, rank, freedom)

    def statistic(on_outcome: np.ndarray, on_treatment: np.ndarray) -> np.ndarray:
        mix = np.concatenate(
            [np.multiply.outer(c, np.eye(k)) for c in (on_outcome, on_treatment)], -1
        )
        gaps = mix @ moments.values
        inverse = np.linalg.pinv(mix @ covariance @ mix.swapaxes(-1, -2), hermitian=True)
        return np.einsum("...i,...ij,...j", gaps, inverse, gaps)

    value = float(treatment @ outcome / (treatment @ treatment))
    direction = np.concatenate([treatment, -value * treatment]) / (treatment @ treatment)
    se = float(np.sqrt(max(0, direction @ covariance @ direction)))
    strength = float(statistic(np.array(0.0), np.array(1.0))) / rank
    if not covariance[k:, k:].any() or strength * rank <= critical:
        return Interval(value, -np.inf, np.inf, se), [_weak(strength, bounded=False)]

    def excess(angle: np.ndarray) -> np.ndarray:
        cosine = np.cos(angle)
        return statistic(cosine, -(value * cosine + se * np.sin(angle))) - critical

    angles = np.linspace(-np.pi / 2, np.pi / 2, ANGLES)
    crossings = np.flatnonzero(np.diff(excess(angles) <= 0)) if se else ()
    ends = [value + se * np.tan(optimize.brentq(excess, *angles[i : i + 2])) for i in crossings]
    notes = [_weak(strength, bounded=True)] if strength < WEAK else []
    if rank > 1 or not ends:
        # The set shrinks to nothing as the instruments disagree, which is no reason for confidence.
        half = se * critical_value(freedom)
        notes += [DISAGREE] if rank > 1 and not ends else []
        ends += [value - half, value + half]
    return Interval(value, float(min(ends)), float(max(ends)), se), notes


def _weak(strength: float, bounded: bool) -> str:
    consequence = (
        "The interval allows for that, but the estimate and its standard error may mislead."
        if bounded
        else "The data set no bounds on the effect, and the estimate means little."
    )
    return f"The instrument is weak: its first-stage F is {strength:.1f}. {consequence}"
