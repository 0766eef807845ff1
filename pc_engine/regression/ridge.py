"""Ridge regression, in which the data choose the penalty."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ..data.encoding import side_by_side

# The penalties tried, for each row. The smallest only keeps copied columns solvable.
PENALTIES = np.logspace(-9, 3, 37)
# Under this penalty, log-odds stay finite where a column separates the two labels.
LEAST_LOGISTIC_PENALTY = 0.02
# Newton's steps: how many, how many choose the penalty afresh, and the longest and last in η.
STEPS, TUNED_STEPS, LONGEST_STEP, CONVERGED = 25, 5, 4.0, 0.02
# Rows that are weighted at once, so that they are still in the cache for their product.
CACHED_ROWS = 4096

Intercepts: TypeAlias = np.ndarray | sparse.csr_array | None


class Link(NamedTuple):
    """η = `of`(μ) and μ = `mean`(η). Each link is canonical: its `variance` is also dμ/dη."""

    of: Callable[..., np.ndarray]
    mean: Callable[[np.ndarray], np.ndarray]
    variance: Callable[[np.ndarray], np.ndarray]


def softplus(eta: np.ndarray) -> np.ndarray:
    """Return log(1 + exp η), from the functions that NumPy vectorises."""
    return np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))


IDENTITY = Link(np.asarray, np.asarray, np.ones_like)
LOGIT = Link(lambda m: logit(np.clip(m, 1e-6, 1 - 1e-6)), expit, lambda m: m * (1 - m) + 1e-9)
LOG = Link(np.log, lambda eta: np.exp(eta.clip(-100, 100)), lambda m: m + 1e-9 * m.mean())


@dataclass(frozen=True, eq=False)
class Ridge:
    """μ = link⁻¹([1, unpenalised] · `free` + x · `slopes` + intercepts · `levels`)."""

    link: Link
    free: np.ndarray
    slopes: np.ndarray
    levels: np.ndarray

    def predict(self, x: np.ndarray, unpenalised: np.ndarray, intercepts: Intercepts) -> np.ndarray:
        return self.link.mean(self.free[0] + self.offset(unpenalised, intercepts) + x @ self.slopes)

    def offset(self, unpenalised: np.ndarray, intercepts: Intercepts) -> np.ndarray:
        return _product(unpenalised, intercepts, np.append(self.free[1:], self.levels))


def ridge(
    x: np.ndarray,
    unpenalised: np.ndarray,
    intercepts: Intercepts,
    y: np.ndarray,
    weights: np.ndarray,
    link: Link,
    shrinks: bool = True,
    fixed_intercepts: bool = False,
) -> Ridge:
    """Fit by Newton's method. If it `shrinks`, the penalty maximises the marginal likelihood.

    `fixed_intercepts` have only the least penalty in any case.
    """
    weights, k = weights / weights.mean(), 1 + unpenalised.shape[1]
    design = side_by_side([np.ones((len(y), 1)), unpenalised, x])
    coefficients = np.zeros(design.shape[1] + (0 if intercepts is None else intercepts.shape[1]))
    coefficients[0] = link.of(weights @ y / len(y))
    eta = np.full(len(y), coefficients[0])
    penalties = PENALTIES[: None if shrinks else 1] * len(y) * link.variance(link.mean(eta[:1]))
    penalties = penalties.clip(LEAST_LOGISTIC_PENALTY if link is LOGIT else 0)
    fixed = np.arange(design.shape[1], len(coefficients) if fixed_intercepts else 0)
    free = np.isin(np.arange(len(coefficients)), [*range(k), *fixed])
    for turn in range(STEPS):
        variance = link.variance(mean := link.mean(eta))
        h, z = weights * variance, eta - coefficients[0] + (y - mean) / variance
        gram, moments = _normal_equations(design, intercepts, h, z)
        gram[fixed, fixed] += penalties[0]
        inverse = np.linalg.pinv(gram[free][:, free], hermitian=True)
        shared = inverse @ (cross := gram[free][:, ~free])
        values, vectors = np.linalg.eigh(gram[~free][:, ~free] - cross.T @ shared)
        values, scores = values.clip(0), vectors.T @ (moments[~free] - shared.T @ moments[free])
        if turn < TUNED_STEPS:
            explained = (scores**2 / (values + penalties[:, None])).sum(axis=1)
            left = h @ z**2 - moments[free] @ inverse @ moments[free] - explained
            misfit = (
                left if link is LOGIT else max(1, len(y) - free.sum()) * np.log(left.clip(1e-300))
            )
            penalty = penalties[np.argmin(misfit + np.log1p(values / penalties[:, None]).sum(1))]
        step = np.empty_like(coefficients)
        step[~free] = vectors @ (scores / (values + penalty))
        step[free] = inverse @ moments[free] - shared @ step[~free]
        step[1:] -= coefficients[1:]
        size = 0 if link is IDENTITY else np.abs(_product(design, intercepts, step)).max()
        coefficients += step / max(1, size / LONGEST_STEP)
        if size < CONVERGED:
            break
        eta = _product(design, intercepts, coefficients)
    return Ridge(link, *np.split(coefficients, [k, design.shape[1]]))


def _product(dense: np.ndarray, intercepts: Intercepts, coefficients: np.ndarray) -> np.ndarray:
    slopes, levels = coefficients[: dense.shape[1]], coefficients[dense.shape[1] :]
    return dense @ slopes + (0 if intercepts is None else intercepts @ levels)


def _normal_equations(
    dense: np.ndarray, intercepts: Intercepts, h: np.ndarray, z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(intercepts, np.ndarray):
        dense, intercepts = side_by_side([dense, intercepts]), None
    gram, moments = gram_of(dense, h), (h * z) @ dense
    if intercepts is None:
        return gram, moments
    weighted = intercepts.T @ sparse.diags_array(h)
    cross, own = weighted @ dense, (weighted @ intercepts).toarray()
    return np.block([[gram, cross.T], [cross, own]]), np.append(moments, weighted @ z)


def residuals(x: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return what weighted least squares on `x` leaves of `values`, (rows,) or (rows, k)."""
    inverse = np.linalg.pinv(gram_of(x, weights), 1e-12, hermitian=True)
    return values - x @ (inverse @ ((values.T * weights) @ x).T)


def gram_of(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return xᵀ diag(weights) x. BLAS halves the work of a product of an array with itself."""
    total = np.zeros((x.shape[1], x.shape[1]))
    for start in range(0, len(x), CACHED_ROWS):
        rows = slice(start, start + CACHED_ROWS)
        rooted = x[rows] * np.sqrt(weights[rows])[:, None]
        total += rooted.T @ rooted
    return total
