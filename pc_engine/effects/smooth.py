"""Ridge regressions: a straight line, and that line with the curves and products that it lacks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..data.splines import natural_spline

# The penalties tried, for each row. The smallest only keeps copied columns solvable.
PENALTIES = np.logspace(-9, 3, 37)
# Under this penalty, log-odds stay finite where a column separates the two labels.
LEAST_LOGISTIC_PENALTY = 0.02
# Newton's steps: how many, how many choose the penalty afresh, and the longest and last in η.
STEPS, TUNED_STEPS, LONGEST_STEP, CONVERGED = 25, 5, 4.0, 0.02
# Harrell's (2015) five knots.
KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)
# Products are of z-scores cut off here, so that one far row cannot carry them away.
REACH = 4.0
PASSES, MOST_TERMS, SCREENED_ROWS = 2, 12, 20_000


class Link(NamedTuple):
    """η = `of`(μ) and μ = `mean`(η). Each link is canonical: its `variance` is also dμ/dη."""

    of: Callable[..., np.ndarray]
    mean: Callable[[np.ndarray], np.ndarray]
    variance: Callable[[np.ndarray], np.ndarray]


IDENTITY = Link(np.asarray, np.asarray, np.ones_like)
LOGIT = Link(lambda m: logit(np.clip(m, 1e-6, 1 - 1e-6)), expit, lambda m: m * (1 - m) + 1e-9)
LOG = Link(np.log, lambda eta: np.exp(eta.clip(-100, 100)), lambda m: m + 1e-9 * m.mean())


@dataclass(frozen=True, eq=False)
class Ridge:
    """μ = link⁻¹([1, own] · `free` + [x, curves, products] · `slopes`).

    Attributes:
        index: The direction of one more column, which curves and products may use: the line's own
            prediction. So a curve through a weighted sum of many columns costs only a few terms.
        curves: The knots of each column that has a spline.
        products: Pairs of columns.
    """

    link: Link
    free: np.ndarray
    slopes: np.ndarray
    index: np.ndarray | None = None
    curves: tuple[tuple[int, tuple[float, ...]], ...] = ()
    products: tuple[tuple[int, int], ...] = ()

    def __call__(self, x: np.ndarray, own: np.ndarray) -> np.ndarray:
        return self.link.mean(self.free[0] + own @ self.free[1:] + self.features(x) @ self.slopes)

    def features(self, x: np.ndarray) -> np.ndarray:
        if self.index is None:
            return x
        columns = [*x.T, x @ self.index]
        curves = [natural_spline(columns[j], knots) for j, knots in self.curves]
        products = [
            columns[i].clip(-REACH, REACH) * columns[j].clip(-REACH, REACH)
            for i, j in self.products
        ]
        return np.column_stack([x, *curves, *products])


def line(
    x: np.ndarray,
    own: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    link: Link,
    ridge: bool = True,
) -> Ridge:
    """Fit by Newton's method. The constant and the columns of `own` have no penalty.

    The penalty on `x` maximises the marginal likelihood, or without `ridge` is the least.
    """
    weights, k = weights / weights.mean(), 1 + own.shape[1]
    design = np.column_stack([np.ones(len(y)), own, x])
    found = np.zeros(design.shape[1])
    found[0] = link.of(weights @ y / len(y))
    eta = np.full(len(y), found[0])
    penalties = PENALTIES[: None if ridge else 1] * len(y) * link.variance(link.mean(eta[:1]))
    penalties = penalties.clip(LEAST_LOGISTIC_PENALTY if link is LOGIT else 0)
    for turn in range(STEPS):
        variance = link.variance(mean := link.mean(eta))
        h, z = weights * variance, eta - found[0] + (y - mean) / variance
        gram, moments = (design.T * h) @ design, design.T @ (h * z)
        inverse = np.linalg.pinv(gram[:k, :k], hermitian=True)
        shared = inverse @ gram[:k, k:]
        values, vectors = np.linalg.eigh(gram[k:, k:] - gram[k:, :k] @ shared)
        values, pulls = values.clip(0), vectors.T @ (moments[k:] - shared.T @ moments[:k])
        if turn < TUNED_STEPS:
            explained = (pulls**2 / (values + penalties[:, None])).sum(axis=1)
            left = h @ z**2 - moments[:k] @ inverse @ moments[:k] - explained
            misfit = left if link is LOGIT else (len(y) - k) * np.log(left.clip(1e-300))
            penalty = penalties[np.argmin(misfit + np.log1p(values / penalties[:, None]).sum(1))]
        slopes = vectors @ (pulls / (values + penalty))
        step = np.concatenate([inverse @ moments[:k] - shared @ slopes, slopes])
        step[1:] -= found[1:]
        size = 0 if link is IDENTITY else np.abs(design @ step).max()
        found += step / max(1, size / LONGEST_STEP)
        if size < CONVERGED:
            break
        eta = design @ found
    return Ridge(link, found[:k], found[k:])


def curved(
    start: Ridge, x: np.ndarray, own: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> Ridge:
    """Add the terms whose score tests pass the risk inflation bar (Foster and George 1994)."""
    some = slice(None, None, -(-len(y) // SCREENED_ROWS))
    index = start.slopes / ((x[some] @ start.slopes).std() or 1)
    columns = np.column_stack([x[some], x[some] @ index])
    z, width = columns.clip(-REACH, REACH), columns.shape[1]
    powers = [_beyond_the_line(power, z) for power in (z * z, np.sin(2 * z), np.cos(2 * z))]
    model, bar = start, 2 * np.log(width) + 4
    for _ in range(PASSES):
        errors = (weights[some] * (y[some] - model(x[some], own[some])))[:, None]
        bends = np.max([_score((p * errors).sum(0), ((p * errors) ** 2).sum(0)) for p in powers], 0)
        pairs = np.triu(_score((z * errors).T @ z, ((z * errors) ** 2).T @ (z * z)), 1)
        curves, products = dict(model.curves), dict.fromkeys(model.products)
        for j in _best(bends, bar + 2):
            knots = np.unique(np.quantile(columns[:, j], KNOTS))
            knots = knots if len(knots) > 2 else np.quantile(np.unique(columns[:, j]), (0, 0.5, 1))
            curves.setdefault(j, tuple(knots))
        products |= dict.fromkeys(divmod(j, width) for j in _best(pairs.ravel(), 2 * bar - 4))
        if (len(curves), len(products)) == (len(model.curves), len(model.products)):
            break
        model = replace(model, index=index, curves=(*curves.items(),), products=(*products,))
        fitted = line(model.features(x), own, y, weights, start.link)
        model = replace(model, free=fitted.free, slopes=fitted.slopes)
    return model


def _beyond_the_line(values: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Remove from each column of `values` its own line in `z`. Of two values, nothing is left."""
    values, z = values - values.mean(axis=0), z - z.mean(axis=0)
    left = values - z * (z * values).sum(axis=0) / ((z * z).sum(axis=0) + 1e-300)
    return left * (left.std(axis=0) > 1e-6)


def _score(total: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return total**2 / (variance + 1e-300)


def _best(scores: np.ndarray, bar: float) -> list[int]:
    return [int(j) for j in np.argsort(-scores)[:MOST_TERMS] if scores[j] > bar]
