"""A test that a regression's residuals are independent of its regressors."""

import numpy as np
from scipy.special import chdtrc

# A model is rejected at this level. A table has tens of such tests, so few tables see a false one.
SIGNIFICANCE = 1e-3
# Residuals are compared through their characteristic function, as in the HSIC with a Gaussian
# kernel. These frequencies, in 1 / deviations, see their mean, spread, skew and tails.
FREQUENCIES = np.array([0.8, 1.6])
# A Gaussian's interquartile range, in deviations.
QUARTILE_RANGE = 1.349
# Added to each feature's variance, which is about 0.3, so that no rare cell decides the test.
VARIANCE_FLOOR = 0.01
# Directions of a Gram matrix below this share of the largest are rounding errors.
RANK_TOLERANCE = 1e-10


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis for the span of the centred `columns`, (rows, rank)."""
    centred = columns - columns.mean(axis=0)
    lengths, directions = np.linalg.eigh(centred.T @ centred)
    kept = lengths > RANK_TOLERANCE * lengths.max(initial=1.0)
    return ((directions[:, kept] / np.sqrt(lengths[kept])).T @ centred.T).T  # By columns.


def independence_p_value(residuals: np.ndarray, fitted: np.ndarray, probes: np.ndarray) -> float:
    """Test that no smooth function φ of the residuals correlates with any of the `probes`.

    It is a smooth test in Neyman's sense (Kallenberg and Ledwina 1999): Σ sᵀ V⁻¹ s is χ², where s
    holds one probe's products with each φ. Fitting the regression moves s, so within the span of
    the regressors V is the covariance of φ(r) − E[φ′(r)] r, and elsewhere that of φ(r).

    Arguments:
        residuals: Of least squares, (rows,).
        fitted: An `orthonormal` basis of its regressors.
        probes: An `orthonormal` basis of functions of what they should be independent of.
    """
    low, high = np.interp([0.25, 0.75], np.linspace(0, 1, len(residuals)), np.sort(residuals))
    if not probes.shape[1] or low == high:
        return 1.0
    r = residuals * QUARTILE_RANGE / (high - low)
    angles = np.outer(FREQUENCIES, r).astype(np.float32)  # NumPy vectorises only their sines.
    waves = np.vstack([np.sin(angles), np.cos(angles), r])
    waves -= (means := waves.mean(axis=1))[:, None]
    features, (sines, cosines) = waves[:-1], means[:-1].reshape(2, -1)
    corrected = np.c_[np.eye(len(features)), np.r_[-FREQUENCIES * cosines, FREQUENCIES * sines]]
    covariance, floor = waves @ waves.T / (len(r) - 1), VARIANCE_FLOOR * np.eye(len(features))
    outside, inside = covariance[:-1, :-1] + floor, corrected @ covariance @ corrected.T + floor
    overlap = fitted.T @ probes
    shares, turn = np.linalg.eigh(overlap.T @ overlap)
    variances = outside + shares[:, None, None] * (inside - outside)
    products = (features @ probes @ turn).T[:, :, None]
    return float(chdtrc(products.size, np.sum(products * np.linalg.solve(variances, products))))
