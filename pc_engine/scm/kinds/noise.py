"""The shape of a continuous variable's noise."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special, stats

from ...data.disclosure import SHARED, power_of_two
from .normal import LOG_ROOT_TWO_PI, Interval

COMPONENTS = (1, 2, 3, 5, 8)
# The mixture is fitted to this many order statistics, so its cost does not grow with the rows.
POINTS = 2000
# No component is narrower than this share of the noise's deviation, or it could sit on one point.
NARROWEST = 0.03
# A component on a few far rows gives their place to about this share of their distance.
OUTLIER_STEP = 1 / 8
# The test of normality needs this many rows, and denies it at this level.
FEWEST_ROWS, LEVEL = 30, 1e-3
# EM starts from this many steps of k-means, and ends when a step gains so little for each point.
START_STEPS, MOST_STEPS, ENOUGH = 10, 50, 2e-4


@dataclass(frozen=True)
class Mixture:
    r"""p(z) = Σₖ πₖ N(z; μₖ, σₖ²), for noise z with mean 0 and deviation 1."""

    shares: tuple[float, ...] = (1.0,)
    means: tuple[float, ...] = (0.0,)
    deviations: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, noise: np.ndarray, counts: np.ndarray, narrowest: float) -> Self:
        """Stay Gaussian unless a test denies it; then add components while the BIC falls."""
        if len(noise) < FEWEST_ROWS or np.ptp(noise) < 1:
            return cls()
        if np.ptp(counts) == 0 and stats.normaltest(noise).pvalue > LEVEL:
            return cls()
        size, order = min(POINTS, len(noise)), noise.argsort()
        ranks = (np.arange(size) + 0.5) / size * counts.sum()
        points = noise[order[counts[order].cumsum().searchsorted(ranks)]]
        # Beside far outliers, the bulk of the rows is narrow.
        narrowest = max(narrowest, min(NARROWEST, stats.iqr(points) / 20 or NARROWEST), 1e-7)
        best, lowest = cls(), np.inf
        for components in COMPONENTS:
            mixture = cls._by_em(points, components, narrowest)
            bic = 2 * mixture.energy(points).sum() + 3 * len(mixture.shares) * np.log(size)
            if bic < lowest:
                best, lowest = mixture, bic
            elif components > 3:
                break
        return cls() if best.gaussian else best._blurred(size)

    def _blurred(self, points: int) -> Self:
        """A narrow component on one outlier would give that person's value to every sample."""
        means, deviations = np.array(self.means), np.array(self.deviations)
        few = np.multiply(self.shares, points) < SHARED
        steps = power_of_two(OUTLIER_STEP * np.maximum(np.abs(means), deviations))
        means = np.where(few, np.round(means / steps) * steps, means)
        deviations = np.where(few, np.maximum(deviations, steps / 2), deviations)
        return replace(self, means=tuple(means.tolist()), deviations=tuple(deviations.tolist()))

    @classmethod
    def _by_em(cls, points: np.ndarray, components: int, narrowest: float) -> Self:
        """`points` are sorted. scikit-learn's EM takes ten times as long on one column."""
        # Halfway between even shares and even spacing, so that outliers get their own start.
        places = (np.arange(components) + 0.5) / components
        centres = (np.quantile(points, places) + points[0] + places * np.ptp(points)) / 2
        for _ in range(START_STEPS):
            nearest = ((centres[1:] + centres[:-1]) / 2).searchsorted(points)
            sizes = np.bincount(nearest)
            centres = np.bincount(nearest, points)[sizes > 0] / sizes[sizes > 0]
        belongs, last = 1.0 * (nearest == np.flatnonzero(sizes)[:, None]), np.inf
        for _ in range(MOST_STEPS):
            sizes = belongs.sum(axis=1) + 1e-12
            means = belongs @ points / sizes
            squares = np.square(points - means[:, None])
            variances = (belongs * squares).sum(axis=1) / sizes + narrowest**2
            heights = sizes / len(points) / np.sqrt(variances)
            belongs = heights[:, None] * np.exp(squares / (-2 * variances[:, None])) + 1e-300
            belongs /= (density := belongs.sum(axis=0))
            if last - (last := -np.log(density).mean()) < ENOUGH:
                break
        parts = sizes / sizes.sum(), means, np.sqrt(variances)
        return cls(*(tuple(part.tolist()) for part in parts))

    @property
    def gaussian(self) -> bool:
        return len(self.shares) == 1

    def energy(self, noise: np.ndarray) -> np.ndarray:
        """Return −log p."""
        heights = np.log(np.divide(self.shares, self.deviations)) - LOG_ROOT_TWO_PI
        return -_log_sum(heights - self._scores(noise) ** 2 / 2)

    def energy_between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Return −log P(low < z < high)."""
        masses = Interval(self._scores(low), self._scores(high)).log_mass()
        return -_log_sum(np.log(self.shares) + masses)

    def below(self, noise: np.ndarray) -> np.ndarray:
        return special.ndtr(self._scores(noise)) @ self.shares

    def draw(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        z = rng.standard_normal(rows)
        if self.gaussian:
            return z
        component = rng.choice(len(self.shares), rows, p=self.shares)
        return np.take(self.means, component) + np.take(self.deviations, component) * z

    def _scores(self, noise: np.ndarray) -> np.ndarray:
        """Stored by columns, since short rows are slow."""
        return np.subtract(noise[:, None], self.means, order="F") / self.deviations


def _log_sum(logs: np.ndarray) -> np.ndarray:
    if logs.shape[1] == 1:
        return logs[:, 0]
    top = logs.max(axis=1, keepdims=True).clip(-1e300)
    return top[:, 0] + np.log(np.exp(logs - top).sum(axis=1) + 1e-300)
