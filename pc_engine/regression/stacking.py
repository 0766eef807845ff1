"""Cross-fitted predictions: no row is predicted by a model that has seen it.

Lines, curves and boosted trees are mixed by their errors on held-out rows (short-stacking: Ahrens
et al. 2025), so that no one form has to be right.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from ..data.encoding import side_by_side
from ..threads import in_parallel
from .boosting import boost
from .dictionary import Dictionary
from .ridge import IDENTITY, LOG, LOGIT, Link, Ridge, ridge
from .rules import distilled
from .terms import Inputs, Term

# From the inputs and the unpenalised columns of some rows, to their means.
Model = Callable[[Inputs, np.ndarray], np.ndarray]

# A learner trains on at most this many rows, and its terms are chosen on fewer.
TRAINING_ROWS, SCREENED_ROWS = 100_000, 10_000
# Rows that go through a model at once, so that memory follows the table and not the features.
CHUNK = 2**16
# A chance is kept this far from 0 and 1, where Newton's step divides by its variance.
SURE = 0.005


class Task(NamedTuple):
    """To learn the mean of `y`.

    Attributes:
        unpenalised: Columns, such as a treatment's, that every model has as lines in full.
        weights: A row of weight 0 is predicted, and never learnt from.
        binary: Whether `y` is 0 or 1.
        linear: Whether only an unshrunk line is allowed.
        interacting: Whether trees may split on the `unpenalised` columns too.
        propensity: Whether the mean will be divided by, so that it must not be noisy.
    """

    inputs: Inputs
    unpenalised: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    binary: bool = False
    linear: bool = False
    interacting: bool = False
    propensity: bool = False

    @property
    def link(self) -> Link:
        return LOGIT if self.binary else IDENTITY

    def among(self, rows: np.ndarray) -> "Task":
        inputs, unpenalised, y, weights = self[:4]
        return Task(inputs[rows], unpenalised[rows], y[rows], weights[rows], *self[4:])


@dataclass(frozen=True, eq=False)
class Stack:
    """A mix of learners.

    Attributes:
        folds: The rows that each fold held out, and its models.
        shares: Each model's share in the mix.
        bounds: What no prediction passes, so that one wild row cannot decide a mean.
        held_out: Each row's prediction by the fold that held it out.
    """

    folds: list[tuple[np.ndarray, list[Model]]]
    shares: np.ndarray
    bounds: tuple[float, float]
    held_out: np.ndarray

    def held_out_at(self, inputs: Inputs, unpenalised: np.ndarray) -> np.ndarray:
        """Return `held_out` as it would be with other values in the same rows."""
        means, inputs = np.empty(len(unpenalised)), inputs.thinned()
        for rows, models in self.folds:
            means[rows] = self._mixed(models, inputs, unpenalised, rows)
        return means

    def predict(self, inputs: Inputs) -> np.ndarray:
        """Predict new rows, by the mean over the folds."""
        rows, none, inputs = np.arange(len(inputs.x)), inputs.x[:, :0], inputs.thinned()
        return np.mean([self._mixed(models, inputs, none, rows) for _, models in self.folds], 0)

    def _mixed(
        self, models: list[Model], inputs: Inputs, unpenalised: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        used = np.flatnonzero(self.shares[: len(models)])
        means = _predicted([models[j] for j in used], inputs, unpenalised, rows)
        return means.clip(*self.bounds) @ self.shares[used]


def fit(task: Task, folds: np.ndarray, rival: np.ndarray | None = None) -> Stack:
    """Learn from rows that are in a random order. With one fold, no row is held out.

    A `rival` is held-out predictions from elsewhere, which join the mix in `held_out` alone.
    """
    task = task._replace(inputs=task.inputs.thinned())
    y, known = task.y, np.flatnonzero(task.weights)
    low, high = y[known].min(), y[known].max()
    bounds = (0, 1) if task.binary else (2 * low - high, 2 * high - low)
    bounds = (-np.inf, np.inf) if task.linear else bounds
    screened, curved = known[:SCREENED_ROWS], not task.linear and task.inputs.widths
    choose_terms = term_search(task.among(screened)) if curved else None

    def held_out(fold: int) -> tuple[np.ndarray, list[Model], np.ndarray]:
        training = folds != fold if (folds[known] != fold).any() else task.weights > 0
        terms = (
            choose_terms(training[screened]) if choose_terms and training[screened].any() else []
        )
        models = list(_models(task.among(known[training[known]][:TRAINING_ROWS]), terms))
        rows = np.flatnonzero(folds == fold)
        return rows, models, _predicted(models, task.inputs, task.unpenalised, rows)

    results = in_parallel(held_out, range(folds.max() + 1), "folds")
    fitted = [(rows, models) for rows, models, _ in results]
    means = np.empty((len(y), len(fitted[0][1])))
    for rows, _, predicted in results:
        means[rows] = predicted.clip(*bounds)
    means = means if rival is None else np.column_stack([means, rival])
    shares = _shares((means[known] - y[known, None]) * np.sqrt(task.weights[known, None]))
    return Stack(fitted, shares, bounds, means @ shares)


def term_search(task: Task) -> Callable[[np.ndarray], list[Term]]:
    """Return the function from some of the rows to the terms that a line lacks in them."""
    inputs, unpenalised, y, weights = task[:4]
    line = ridge(inputs.line, unpenalised, inputs.intercepts, y, weights, task.link)
    mean, weights = (
        line.predict(inputs.line, unpenalised, inputs.intercepts),
        weights / weights.mean(),
    )
    errors, curvature = weights * (y - mean), weights * task.link.variance(mean)
    dictionary = Dictionary(inputs, errors[:, None])

    def chosen(rows: np.ndarray) -> list[Term]:
        proposed = dictionary.propose(rows, errors[:, None], curvature[:, None], None, ["spline"])
        return proposed["spline"]

    return chosen


def _models(task: Task, terms: list[Term]) -> Iterator[Model]:
    """Yield the same number of models in every fold."""
    inputs, unpenalised, y, weights = task[:4]
    link = task.link

    def regression(features: Model, link: Link, shrinks: bool) -> tuple[Model, Ridge]:
        # Shrunk intercepts would leave part of each label's confounding in both nuisances.
        x, fixed = features(inputs, unpenalised), not task.propensity
        fitted = ridge(x, unpenalised, inputs.intercepts, y, weights, link, shrinks, fixed)
        return lambda x, free: fitted.predict(features(x, free), free, x.intercepts), fitted

    line, curve = regression(lambda x, _: x.line, link, not task.linear)
    yield line
    if task.linear or not (inputs.widths or inputs.intercepts is not None):
        return
    yield regression(lambda x, _: x.x[:, :0], link, False)[0]
    curved, curve = (
        regression(lambda x, _: x.features(terms), link, True) if terms else (line, curve)
    )
    yield curved
    # Causes of an amount often multiply. It must be positive, but for its noise. A treatment is
    # left to add, since a product would carry its effect to covariates that it never met.
    positive = np.average(y, weights=weights) > -y.min() / 2 and y.max() > max(0, y.min())
    if not unpenalised.size:
        yield (
            regression(lambda x, _: x.line, LOG, True)[0] if positive and not task.binary else line
        )

    def seen(x: Inputs, free: np.ndarray) -> np.ndarray:
        return side_by_side([x.x, free]) if task.interacting else x.x

    offset = curve.offset(unpenalised, inputs.intercepts)
    trees = boost(x := seen(inputs, unpenalised), y, weights, offset, task.binary)

    def boosted(x: Inputs, free: np.ndarray) -> np.ndarray:
        return link.mean(curve.offset(free, x.intercepts) + trees(seen(x, free)))

    yield boosted
    if not len(trees.columns):
        yield boosted
        return
    # For a label, the rules are chosen in the weighted regression of one Newton step.
    mean = boosted(inputs, unpenalised).clip(*(SURE, 1 - SURE) if task.binary else (None, None))
    h, errors = weights * link.variance(mean), (y - mean) / link.variance(mean)
    noise = (h * errors) @ (h * errors) / h.sum()
    levels = curve.offset(0 * unpenalised, inputs.intercepts)
    rules = distilled(trees, x, link.of(mean) + errors - levels, h, noise, unpenalised)
    yield regression(lambda x, free: rules(seen(x, free)), link, task.binary)[0]


def _predicted(
    models: list[Model], inputs: Inputs, unpenalised: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    means = np.empty((len(rows), len(models)))
    for start in range(0, len(rows), CHUNK):
        part = inputs[rows[start : start + CHUNK]], unpenalised[rows[start : start + CHUNK]]
        for j, model in enumerate(models):
            means[start : start + CHUNK, j] = model(*part)
    return means


def _shares(errors: np.ndarray) -> np.ndarray:
    """Return the shares, which sum to 1, whose mix of these `errors` has the least square."""
    root = np.asarray(np.linalg.qr(errors, mode="r"))
    root /= np.linalg.norm(root, axis=0).min() or 1
    shares = nnls(np.vstack([root, np.ones(root.shape[1])]), np.eye(len(root) + 1)[-1])[0]
    return shares / shares.sum()
