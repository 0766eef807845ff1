"""Nested folds of a real table, with the flaws of the published protocol or without."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from sklearn.metrics import mean_squared_error, roc_auc_score

FOLDS = 5
# In the order in which the book removes them.
FLAWS = ("test stopping", "more training", "test threshold", "duplicates", "unscaled")


class Folds(NamedTuple):
    """One member for each pair of an outer and an inner fold. Each is (K, rows, D), target last.

    Attributes:
        unit: What one unit of the target is in the table's own, (K,).
    """

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    unit: np.ndarray
    classify: bool

    def score(self, predictions: np.ndarray) -> np.ndarray:
        """Return each member's AUC or MSE, from its predictions for the test rows."""
        measure = roc_auc_score if self.classify else mean_squared_error
        pairs = zip(self.test[..., -1], predictions, strict=True)
        return np.array([measure(*pair) for pair in pairs]) * self.unit**2


def nested(
    table: np.ndarray,
    rows: int,
    *,
    classify: bool,
    balance: bool,
    flaws: Collection[str],
    outer: int,
    inner: int,
) -> Folds:
    """The first `rows` of each outer fold's training rows go into five inner folds.

    Only the first `outer` and `inner` of the five are returned. Folds are cut to one size.
    """
    rng = np.random.default_rng(0)
    if balance:
        if "duplicates" not in flaws:
            table = np.unique(table, axis=0)
        rare, common = sorted((table[table[:, -1] == label] for label in (0, 1)), key=len)
        table = np.vstack([rare, rng.choice(common, len(rare), replace="duplicates" in flaws)])
    members = []
    for others, test in _folds(rng.permutation(table), outer):
        chosen = rng.permutation(others)[:rows]
        members += [(*pair, test) for pair in _folds(chosen, inner)]
    train, validation, test = map(np.stack, zip(*members, strict=True))
    mean, scale = train.mean(axis=1, keepdims=True), train.std(axis=1, keepdims=True)
    scale[scale == 0] = 1
    raw = slice(0 if "unscaled" in flaws else -1 if classify else train.shape[2], None)
    mean[..., raw], scale[..., raw] = 0, 1
    train, validation, test = (((x - mean) / scale).astype("f4") for x in (train, validation, test))
    return Folds(train, validation, test, scale[:, 0, -1], classify)


def _folds(rows: np.ndarray, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    parts = np.split(rows[: len(rows) - len(rows) % FOLDS], FOLDS)
    return [(np.vstack(parts[:i] + parts[i + 1 :]), parts[i]) for i in range(count)]
