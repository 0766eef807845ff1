"""Which rows train a network and which validate it, given their weights and their classes."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..errors import InputError

# Training and validation each keep two rows, the fewest that have a standard error.
MIN_SPLIT = 2
# A class is rare with less than this part of an even share: under a quarter, if there are two.
RARE = 0.5
# A table of counts has fewer rows than this for each combination of its values.
ROWS_A_CELL = 10
# It is written out to about this many rows at most. Weights carry the remainder.
MOST_COPIES = 50_000


def repeats(table: pd.DataFrame, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return how often to write out each row: 0 if it has no weight, and else usually 1.

    A row stays whole, since its copies among the validation rows would hide overfitting. But in a
    table of counts a row is a whole cell, which cannot be held out. Such a table has few rows a
    cell, and whole weights that add up to more than its cells.
    """
    kept, total = weights > 0, float(weights.sum())
    if (weights % 1).any():
        return kept.astype(int)
    columns = [pd.Series(y), *(column for _, column in table.items())]
    cells = math.prod(column[kept].astype(str).nunique(dropna=False) for column in columns)
    if not kept.sum().item() / ROWS_A_CELL < cells <= total:
        return kept.astype(int)
    return np.ceil(weights * min(1, MOST_COPIES / total)).astype(int)


def has_rare_class(classes: np.ndarray, weights: np.ndarray | None) -> bool:
    """By its rows, or by its weight."""
    totals = np.bincount(classes), np.bincount(classes, weights)
    return any(total.min() < RARE * total.mean() for total in totals)


@dataclass(frozen=True)
class Split:
    """The numbers of the training and of the validation rows.

    Attributes:
        weights: Those of all the rows, or None if they are equal.
        events: The rows of the rarest class if they were split class by class, and else 0.
    """

    train: np.ndarray
    validation: np.ndarray
    weights: np.ndarray | None = None
    events: int = 0

    @classmethod
    def of(
        cls,
        count: int,
        fraction: float,
        rng: np.random.Generator,
        weights: np.ndarray | None = None,
        classes: np.ndarray | None = None,
    ) -> Self:
        """Hold out a `fraction` of `count` rows, with its share of the weight and of each class."""
        order = rng.permutation(count)
        size = int(np.clip(fraction * count, MIN_SPLIT, count - MIN_SPLIT))
        if weights is None and classes is None:
            return cls(order[size:], order[:size])
        strata = np.zeros(count, int) if classes is None else classes
        order = order[np.lexsort([key[order] for key in (weights, strata) if key is not None])]
        spare = order[:-1][np.diff(strata[order]) == 0]  # Each class's heaviest row always trains.
        if (size := min(size, len(spare))) < MIN_SPLIT:
            raise InputError("Nearly every row has a class of its own. Merge classes, or add rows.")
        validation = spare[((np.arange(size) + 0.5) * len(spare) / size).astype(int)]
        events = 0 if classes is None else int(np.bincount(classes).min())
        return cls(np.setdiff1d(order, validation), validation, weights, events)

    def weights_of(self, part: np.ndarray) -> np.ndarray | None:
        return None if self.weights is None else self.weights[part]

    def arguments(self, rows: np.ndarray) -> dict[str, Any]:
        """Return the rows and their weights, as `CastleNetwork.fit` takes them."""
        return {
            "rows": rows[self.train],
            "validation": rows[self.validation],
            "sample_weight": self.weights_of(self.train),
            "validation_weight": self.weights_of(self.validation),
        }
