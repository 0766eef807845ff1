"""The shape of a continuous variable's noise."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special, stats

COMPONENTS = (1, 2, 3, 5, 8)
# The mixture is fitted to this many order statistics, so its cost does not grow with the rows.
POINTS = 2000
NARROWEST = 0.03


@dataclass(frozen=True)
class Mixture:
    r"""p(z) = Σₖ πₖ N(z; μₖ, σₖ²), for noise z with mean 0 and deviation 1."""

    shares: tuple[float, ...] = (1.0,)
    means: tuple[float, ...] = (0.0,)
    deviations: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, noise: np.ndarray, narrowest: float) -> Self:
        """Stay Gaussian unless a test denies it; then add components while the BIC falls."""
        if len(noise) < 30 or np.ptp(noise) < 1 or stats.normaltest(noise).pvalue > 1e-3:
            return cls()
        from sklearn.mixture import GaussianMixture

        count = min(POINTS, len(noise))
        points = np.sort(noise)[((np.arange(count) + 0.5) * len(noise) / count).astype(int), None]
        # Beside far outliers, the bulk of the rows is narrow.
        narrowest = max(narrowest, min(NARROWEST, stats.iqr(points) / 20 or NARROWEST))
        best, lowest = cls(), np.inf
        for components in COMPONENTS:
            model = GaussianMixture(
                components,
                covariance_type="spherical",
                reg_covar=max(narrowest, 1e-7) ** 2,
                random_state=0,
            )
            with warnings.catch_warnings(action="ignore"):  # Fewer values than components.
                model.fit(points)
            if (bic := model.bic(points)) >= lowest and components > 3:
                break
            if bic < lowest:
                parts = model.weights_, model.means_[:, 0], np.sqrt(model.covariances_)
                best, lowest = cls(*(tuple(part.tolist()) for part in parts)), bic
        return best

    @property
    def gaussian(self) -> bool:
        return len(self.shares) == 1

    def energy(self, noise: np.ndarray) -> np.ndarray:
        """Return −log p."""
        z = (noise[:, None] - self.means) / self.deviations
        heights = np.log(np.divide(self.shares, self.deviations) / np.sqrt(2 * np.pi))
        return -np.logaddexp.reduce(heights - z**2 / 2, axis=1)

    def below(self, noise: np.ndarray) -> np.ndarray:
        return special.ndtr((noise[:, None] - self.means) / self.deviations) @ self.shares

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        """Return the noise with the same rank as each standard normal `z`."""
        if self.gaussian:
            return z
        grid = np.sort((np.linspace(-6, 6, 400)[:, None] * self.deviations + self.means).ravel())
        return np.interp(special.ndtr(z), self.below(grid), grid)
