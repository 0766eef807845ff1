"""Cross-fitted predictions: no row is predicted by a model that has seen it.

Lines, curves and boosted trees are mixed by their errors on held-out rows (short-stacking: Ahrens
et al. 2025), so that no one form has to be right.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from ..data.boosting import boost
from .rules import distilled
from .sample import TRAINING_ROWS, Sample
from .smooth import IDENTITY, LOG, LOGIT, curved, line

Model = Callable[[np.ndarray, np.ndarray], np.ndarray]
# Rows that go through a model at once, so that memory follows the table and not the features.
CHUNK = 2**16
# A chance is kept this far from 0 and 1, where Newton's step divides by its variance.
SURE = 0.005


@dataclass(frozen=True, eq=False)
class Stack:
    """A mix of learners.

    Attributes:
        folds: The rows that each fold held out, and its models.
        shares: Each model's share in the mix.
        bounds: What no prediction passes, so that one wild row of `x` cannot decide a mean.
        margin: How far those lie outside the outcome's own range.
        held_out: Each row's prediction by the fold that held it out.
    """

    folds: list[tuple[np.ndarray, list[Model]]]
    shares: np.ndarray
    bounds: tuple[float, float]
    margin: float
    held_out: np.ndarray

    def at(self, x: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Return `held_out` as it would be with other values of `own`."""
        found, average = np.empty(len(x)), (x.mean(axis=0)[None], own.mean(axis=0)[None])
        for rows, models in self.folds:
            # A dose far outside the data may rightly take the outcome there too. So the bounds
            # make room for what the straight line predicts in an average row.
            straight = models[1] if len(models) > 1 else models[0]
            typical = straight(*average)[0]
            low, high = self.bounds
            bounds = min(low, typical - self.margin), max(high, typical + self.margin)
            found[rows] = self._mixed(models, x, own, rows, bounds)
        return found

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Predict new rows, by the mean over the folds."""
        rows = np.arange(len(x))
        found = [self._mixed(models, x, x[:, :0], rows, self.bounds) for _, models in self.folds]
        return np.mean(found, axis=0)

    def _mixed(
        self,
        models: list[Model],
        x: np.ndarray,
        own: np.ndarray,
        rows: np.ndarray,
        bounds: tuple[float, float],
    ) -> np.ndarray:
        used = np.flatnonzero(self.shares[: len(models)])
        return _predicted([models[j] for j in used], x, own, rows, bounds) @ self.shares[used]


def cross_fit(
    sample: Sample,
    x: np.ndarray,
    y: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    binary: bool = False,
    own: np.ndarray | None = None,
    interacting: bool = False,
    rival: np.ndarray | None = None,
) -> Stack:
    """Learn the mean of `y` given `x`.

    Arguments:
        weights: In place of the sample's. A row of weight 0 is predicted, and never learnt from.
        binary: Whether `y` is 0 or 1.
        own: Columns of the treatment. Every model has them as lines, with no penalty.
        interacting: Whether trees may also split on those.
        rival: Held-out predictions from elsewhere, which join the mix in `held_out` alone.
    """
    weights = sample.weights if weights is None else weights
    own = x[:, :0] if own is None else own
    known = np.flatnonzero(weights)
    low, high = y[known].min(), y[known].max()
    bounds = (0, 1) if binary else (2 * low - high, 2 * high - low)
    folds = []
    for training, held in sample.splits(x.shape[1]):
        rows = known[training[known]] if training[known].any() else known
        if len(rows) > TRAINING_ROWS:
            rows = np.sort(np.random.default_rng(0).choice(rows, TRAINING_ROWS, replace=False))
        data = x[rows], own[rows], y[rows], weights[rows]
        models = _models(*data, binary, sample.linear, interacting)
        folds.append((np.flatnonzero(held), models))
    found = np.empty((len(y), len(folds[0][1])))
    for rows, models in folds:
        found[rows] = _predicted(models, x, own, rows, bounds)
    found = found if rival is None else np.column_stack([found, rival])
    shares = _shares((found[known] - y[known, None]) * np.sqrt(weights[known, None]))
    return Stack(folds, shares, bounds, 0 if binary else high - low, found @ shares)


def _models(
    x: np.ndarray,
    own: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    binary: bool,
    linear: bool,
    interacting: bool,
) -> list[Model]:
    link = LOGIT if binary else IDENTITY
    straight = line(x, own, y, weights, link, ridge=not linear)
    if linear or not x.shape[1]:
        return [straight]
    constant, bent = line(x[:, :0], own, y, weights, link), curved(straight, x, own, y, weights)
    # Causes of an amount often multiply. It must be positive, but for its noise.
    positive = not binary and np.average(y, weights=weights) > -y.min() / 2 and y.max() > 0
    multiplied = line(x, own, y, weights, LOG) if positive and y.min() < y.max() else straight

    def seen(x: np.ndarray, own: np.ndarray) -> np.ndarray:
        return np.hstack([x, own]) if interacting else x

    trees = boost(seen(x, own), y, weights, own @ bent.free[1:], binary)

    def boosted(x: np.ndarray, own: np.ndarray) -> np.ndarray:
        return link.mean(own @ bent.free[1:] + trees(seen(x, own)))

    models: list[Model] = [lambda x, own: constant(x[:, :0], own), straight, bent, multiplied]
    if not len(trees.columns):
        return [*models, boosted, boosted]
    # For a label, the rules are chosen in the weighted regression of one Newton step.
    mean = boosted(x, own).clip(*(SURE, 1 - SURE) if binary else (None, None))
    h, errors = weights * link.variance(mean), (y - mean) / link.variance(mean)
    noise = (h * errors) @ (h * errors) / h.sum()
    rules = distilled(trees, seen(x, own), link.of(mean) + errors, h, noise, own)
    few = line(rules(seen(x, own)), own, y, weights, link, ridge=binary)
    return [*models, boosted, lambda x, own: few(rules(seen(x, own)), own)]


def _predicted(
    models: list[Model],
    x: np.ndarray,
    own: np.ndarray,
    rows: np.ndarray,
    bounds: tuple[float, float],
) -> np.ndarray:
    found = np.empty((len(rows), len(models)))
    for start in range(0, len(rows), CHUNK):
        part = x[rows[start : start + CHUNK]], own[rows[start : start + CHUNK]]
        for j, model in enumerate(models):
            found[start : start + CHUNK, j] = model(*part)
    return found.clip(*bounds)


def _shares(errors: np.ndarray) -> np.ndarray:
    """Return the shares, which sum to 1, whose mix of these `errors` has the least square."""
    root = np.asarray(np.linalg.qr(errors, mode="r"))
    root /= np.linalg.norm(root, axis=0).min() or 1
    shares = nnls(np.vstack([root, np.ones(root.shape[1])]), np.eye(len(root) + 1)[-1])[0]
    return shares / shares.sum()
