"""A standard normal z of which we know only that it lies between `low` and `high`."""

from typing import NamedTuple

import numpy as np
from scipy import special

# Stands for an open end. Unlike infinity, it gives 0 when it multiplies its own density.
OPEN = 1e30
# A smaller mass is near the end of floats, and is worked out in logarithms, which is slower.
SMALLEST_LOG = -600
LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


class Interval(NamedTuple):
    low: np.ndarray
    high: np.ndarray

    def log_mass(self) -> np.ndarray:
        """Return log P(low < z < high), accurately in both tails."""
        _, lower, upper = self._mirrored()
        logs = np.log(np.maximum(special.ndtr(upper) - special.ndtr(lower), 1e-300))
        if (far := logs < SMALLEST_LOG).any():
            lower, upper = special.log_ndtr(lower[far]), special.log_ndtr(upper[far])
            logs[far] = upper + np.log(np.maximum(-np.expm1(lower - upper), 1e-300))
        return logs

    def densities(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return `log_mass`, and minus its slope in `low`, and its slope in `high`."""
        log_mass = self.log_mass()
        low, high = (
            np.exp((-(z**2) / 2 - LOG_ROOT_TWO_PI - log_mass).clip(None, 50)) for z in self
        )
        return log_mass, low, high

    def information(self) -> np.ndarray:
        """Return 1 − Var(z | interval): the curvature of −`log_mass` in a shift of both ends."""
        _, at_low, at_high = self.densities()
        return ((at_low - at_high) ** 2 + self.high * at_high - self.low * at_low).clip(0, 1)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        sign, *ends = self._mirrored()
        lower, upper = map(special.log_ndtr, ends)
        share = rng.uniform(1e-9, 1 - 1e-9, len(sign))
        return sign * special.ndtri_exp(upper + np.log1p(share * np.expm1(lower - upper)))

    def _mirrored(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Mirror the upper tail into the lower, where floats can hold a small probability."""
        sign = np.where(self.low + self.high > 0, -1.0, 1.0)
        one, other = sign * self.low, sign * self.high
        return sign, np.minimum(one, other), np.maximum(one, other)
