"""Intervals from influence functions: an estimate's error is nearly a sum over the units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import stats
from scipy.special import logit

from ..errors import InputError

LEVEL = 0.95
SCALES = ("difference", "ratio", "odds")


class Interval(NamedTuple):
    value: float
    low: float
    high: float
    se: float


@dataclass(frozen=True, eq=False)
class Moments:
    """Estimates, such as the outcome's two means.

    Attributes:
        values: (k,).
        influence: Each independent unit's part in their errors, (units, k).
        freedom: The most degrees of freedom that their variance can have.
        exposure: √(E[residual²] E[α²]), where the difference of two means is E[α y]. It is the
            unit in which a hidden cause biases that difference (Chernozhukov et al. 2022).
    """

    values: np.ndarray
    influence: np.ndarray
    freedom: float
    notes: tuple[str, ...] = ()
    exposure: float = np.nan

    @classmethod
    def pooled(cls, draws: Sequence[Self]) -> Self:
        """Join the estimates from several draws of the empty cells, by Rubin's (1987) rules."""
        if (count := len(draws)) == 1:
            return draws[0]
        values = np.array([draw.values for draw in draws])
        between = (values - values.mean(axis=0)) * np.sqrt((1 + 1 / count) / (count - 1))
        within = [draw.influence / np.sqrt(count) for draw in draws]
        return replace(
            draws[0],
            values=values.mean(axis=0),
            influence=np.vstack([*within, between]),
            exposure=float(np.mean([draw.exposure for draw in draws])),
        )

    def mapped(self, matrix: np.ndarray) -> Self:
        """Return weighted sums of the estimates, one for each row of `matrix`."""
        return replace(self, values=matrix @ self.values, influence=self.influence @ matrix.T)

    def compared(self, scale: str) -> Interval:
        """Compare the second of two means with the first. A ratio is normal in its logarithm."""
        means = self.values
        if scale == "difference":
            ends, slopes = means, np.ones(2)
        elif not 0 < means.min() <= means.max() < (1 if scale == "odds" else np.inf):
            raise InputError(
                f"The two means are {means[0]:.3g} and {means[1]:.3g}, so they have no "
                f"{'odds ' * (scale == 'odds')}ratio. Use the scale 'difference'."
            )
        elif scale == "ratio":
            ends, slopes = np.log(means), 1 / means
        else:
            ends, slopes = logit(means), 1 / (means * (1 - means))
        errors = self.influence @ (slopes * [-1, 1])
        value, se = float(ends[1] - ends[0]), float(np.linalg.norm(errors))
        half = se * stats.t.ppf((1 + LEVEL) / 2, degrees_of_freedom(errors, self.freedom))
        if scale == "difference":
            return Interval(value, float(value - half), float(value + half), se)
        with np.errstate(over="ignore"):
            value, low, high = np.exp([value, value - half, value + half]).tolist()
        return Interval(value, low, high, value * se)


def degrees_of_freedom(errors: np.ndarray, most: float) -> float:
    """Satterthwaite's (1946), for the sum of squared `errors`: few if a few units carry it."""
    squares = (errors / (np.abs(errors).max() or 1)) ** 2
    spread = len(squares) * squares.var()
    return max(1.0, min(most, 2 * squares.sum() ** 2 / spread if spread else most))


def joined(*parts: Moments) -> Moments:
    """Return the estimates of several `parts`, all from the same units, side by side."""
    return Moments(
        np.concatenate([part.values for part in parts]),
        np.hstack([part.influence for part in parts]),
        min(part.freedom for part in parts),
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
