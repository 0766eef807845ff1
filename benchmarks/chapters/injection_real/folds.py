"""One run's rows of a real table, with the flaws of the authors' protocol or without."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from sklearn.metrics import mean_squared_error, roc_auc_score

from ...datasets.random_graphs import seeded

FOLDS = 5


class Split(NamedTuple):
    """Each part is (rows, D), with the target last.

    Attributes:
        unseen: Which test rows have no copy among the others.
        unit: What one unit of the target is in the table's own.
    """

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    unseen: np.ndarray
    unit: float
    classify: bool

    def scores(self, predictions: np.ndarray) -> dict[str, float]:
        """Return the MSE of these predictions for the test rows, or their AUCs."""
        truth = self.test[:, -1]
        if not self.classify:
            return {"mse": mean_squared_error(truth, predictions) * self.unit**2}
        unseen = roc_auc_score(truth[self.unseen], predictions[self.unseen])
        return {"auc": roc_auc_score(truth, predictions), "auc_unseen": unseen}


def split(
    table: np.ndarray,
    rows: int,
    seed: int,
    *,
    classify: bool,
    balance: bool,
    flaws: Collection[str],
) -> Split:
    """A fifth of the table tests. Of `rows` others, a fifth validates and the rest train.

    Five seeds in a row share one partition, so their test rows are its five folds.
    """
    rng = seeded("folds", rows, seed // FOLDS)
    if balance:
        if "duplicates" not in flaws:
            table = np.unique(table, axis=0)
        rare, common = sorted((table[table[:, -1] == label] for label in (0, 1)), key=len)
        drawn = rng.choice(common, len(rare), replace="duplicates" in flaws)
        table = rng.permutation(np.vstack([rare, drawn]))
    order = rng.permutation(len(table))
    tested = np.arange(len(table)) % FOLDS == seed % FOLDS
    # The authors take the file's first rows, and the housing tables are sorted by place.
    others = np.sort(order[~tested]) if "first rows" in flaws else order[~tested]
    chosen, test = table[seeded("inner", seed).permutation(others[:rows])], table[order[tested]]
    validation, train = np.split(chosen, [len(chosen) // FOLDS])
    seen = {row.tobytes() for row in chosen}
    unseen = np.array([row.tobytes() not in seen for row in test])
    mean, scale = train.mean(axis=0), train.std(axis=0)
    scale[scale == 0] = 1
    raw = slice(0 if "unscaled" in flaws else -1 if classify else len(mean), None)
    mean[raw], scale[raw] = 0, 1
    train, validation, test = (((x - mean) / scale).astype("f4") for x in (train, validation, test))
    return Split(train, validation, test, unseen, scale[-1], classify)
