"""From the outcome's two means to their difference or ratio, with its interval."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import logit

from ..errors import InputError
from .influence import Estimate

LEVEL = 0.95
SCALES = ("difference", "ratio", "odds")


class Interval(NamedTuple):
    value: float
    low: float
    high: float
    se: float


def critical_value(freedom: float) -> float:
    return float(stats.t.ppf((1 + LEVEL) / 2, max(1, freedom)))


def compared(means: Estimate, scale: str) -> Interval:
    """Compare the second of two means with the first. A ratio is normal in its logarithm."""
    values, most = means.values, 1 if scale == "odds" else np.inf
    # A chance of 0 under treatment has a ratio, and only a score interval has limits for it.
    checked = values if means.trials is None or values[1] else values[:1]
    if scale != "difference" and not 0 < checked.min() <= checked.max() < most:
        raise InputError(
            f"The two means are {values[0]:.3g} and {values[1]:.3g}, so they have no "
            f"{'odds ratio' if scale == 'odds' else 'ratio'}. Use the scale 'difference'."
        )
    if means.trials is not None:
        return _of_few_events(means, means.trials, scale)
    if scale == "difference":
        ends, slopes = values, np.ones(2)
    elif scale == "ratio":
        ends, slopes = np.log(values), 1 / values
    else:
        ends, slopes = logit(values), 1 / (values * (1 - values))
    errors, unseen = (x @ (slopes * [-1, 1]) for x in (means.influence, means.unseen))
    value, se = float(ends[1] - ends[0]), float(np.linalg.norm([*unseen, np.linalg.norm(errors)]))
    half = float(
        np.hypot(
            np.linalg.norm(errors) * critical_value(_satterthwaite(errors, means.freedom)),
            np.linalg.norm(unseen) * critical_value(np.inf),
        )
    )
    if scale == "difference":
        return Interval(value, value - half, value + half, se)
    with np.errstate(over="ignore"):
        value, low, high = np.exp([value, value - half, value + half]).tolist()
    return Interval(value, low, high, value * se)


def _satterthwaite(errors: np.ndarray, most: float) -> float:
    """Return the degrees of freedom of the sum of squared `errors`: few if a few units carry it."""
    squares = (errors / (np.abs(errors).max() or 1)) ** 2
    spread = len(squares) * squares.var()
    return min(most, 2 * squares.sum() ** 2 / spread if spread else most)


def _of_few_events(means: Estimate, trials: np.ndarray, scale: str) -> Interval:
    """Join each chance's Wilson limits (Newcombe 1998; for a ratio, Donner and Zou 2012).

    Clusters, weights and adjustment count through the effective trials (Korn and Graubard 1998).
    """
    p, z = means.values.clip(0, 1), critical_value(means.freedom)
    variances = np.square(means.influence).sum(axis=0) + np.square(means.unseen).sum(axis=0)
    observed = np.divide(
        p * (1 - p), variances, out=trials.copy(), where=p * (1 - p) * variances > 0
    )
    n = np.minimum(trials, observed)
    half = z * np.sqrt(p * (1 - p) / n + (z / n / 2) ** 2)
    lows, highs = ((p + z**2 / n / 2 + side * half) / (1 + z**2 / n) for side in (-1, 1))
    if scale == "odds":
        p, lows, highs = (x / (1 - x).clip(1e-12) for x in (p, lows, highs))
    below, above = p - lows, highs - p
    if scale == "difference":
        value = p[1] - p[0]
        low, high = value - np.hypot(below[1], above[0]), value + np.hypot(above[1], below[0])
    else:
        value, low = p[1] / p[0], _least_ratio(p[1], p[0], below[1], above[0])
        high = 1 / (_least_ratio(p[0], p[1], below[0], above[1]) or 1e-300)
    spread = value * np.log(high / low) if scale != "difference" and low > 0 else high - low
    return Interval(float(value), float(low), float(high), float(spread / (2 * z)))


def _least_ratio(top: float, bottom: float, top_error: float, bottom_error: float) -> float:
    """Solve (top − r · bottom)² = top_error² + (r · bottom_error)² for its lesser root r."""
    spare, product = max(0, top**2 - top_error**2), top * bottom
    return spare and spare / (product + np.sqrt(product**2 - spare * (bottom**2 - bottom_error**2)))
