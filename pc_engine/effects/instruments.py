"""An effect from instruments, with an interval that stays valid when they are weak.

The estimate is two-stage least squares on cross-fitted residuals. The interval holds every slope β
at which y − β t is not correlated with the instruments (Anderson and Rubin 1949), by a test that
allows for unequal variances and clusters.
"""

import numpy as np
from scipy import optimize, stats

from ..errors import InputError
from .influence import LEVEL, Interval, Moments
from .partialling import LEAST_VARIANCE, Partialling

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


def moments(partialling: Partialling, instruments: np.ndarray) -> Moments:
    """Return the covariances of the whitened `instruments` with the outcome, then the treatment."""
    sample, shares = partialling.sample, partialling.sample.shares
    left = np.column_stack([_residual(partialling, column) for column in instruments.T])
    left -= shares @ left
    values, vectors = np.linalg.eigh((left.T * shares) @ left)
    # The symmetric root, so that the moments of several draws of the empty cells line up.
    if not (kept := values > LEAST_VARIANCE).any():
        raise InputError(
            "The instrument does not vary once the covariates are fixed, so it says nothing of "
            "this effect."
        )
    left = left @ (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T
    both = partialling.outcome, partialling.dose
    products = np.hstack([left * (own - shares @ own)[:, None] for own in both])
    means = shares @ products
    inflation = sample.inflation(shares * (1 + (left**2).sum(axis=1)) + partialling.leverages)
    influence = sample.totals((products - means) * (shares * inflation)[:, None])
    return Moments(means, influence, sample.count(sample.eligible) - 1 - kept.sum())


def _residual(partialling: Partialling, column: np.ndarray) -> np.ndarray:
    if len(values := np.unique(column)) == 2:
        return partialling.residual((column == values[1]) * 1.0, binary=True)
    return partialling.residual(column)


def slope(found: Moments) -> tuple[Interval, list[str]]:
    """Return the effect of one unit of the treatment, and what to know of it."""
    (outcome, treatment), k = np.split(found.values, 2), len(found.values) // 2
    covariance = found.influence.T @ found.influence
    rank, freedom = max(1, np.linalg.matrix_rank(covariance[k:, k:])), max(1, found.freedom)
    critical = rank * stats.f.ppf(LEVEL, rank, freedom)

    def statistic(on_outcome: np.ndarray, on_treatment: np.ndarray) -> np.ndarray:
        mix = np.concatenate(
            [np.multiply.outer(c, np.eye(k)) for c in (on_outcome, on_treatment)], -1
        )
        gaps = mix @ found.values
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
        half = se * stats.t.ppf((1 + LEVEL) / 2, freedom)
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
