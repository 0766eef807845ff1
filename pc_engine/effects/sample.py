"""The rows that an estimate rests on: their weights, clusters and folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.encoding import Encoder
from ..errors import InputError
from ..scm.columns import Column

FOLDS = 5
# A learner trains on at most this many rows. Two folds are enough where each has as many.
TRAINING_ROWS = 100_000
# With this many rows for each input, a straight line overfits too little to need folds.
ROWS_PER_INPUT = 20
# A category's labels become inputs if they are few, or if there are rows enough to learn each
# one's chance of treatment. Otherwise its rows are compared only within each label.
FEW_LABELS, MOST_LABELS, ROWS_PER_LABEL, MOST_CELLS = 10, 200, 25, 100_000_000


class TooFewRows(InputError):
    """The rows alone cannot answer, though a fitted model might."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Each array has one entry for each row.

    Attributes:
        state: The rows, with their empty cells drawn.
        t, y: The treatment, and the outcome or the indicator of its label. `y` may be NaN.
        clusters: Whole numbers from 0, or None if rows are independent.
        eligible: Whether the row meets the subgroup's conditions on covariates.
        chosen: Whether it meets those on the treatment too. The effect is these rows' average.
        absorbed: The codes of each category within whose labels rows are compared.
        binary: Whether `y` is 0 or 1.
        linear: Whether the user asked for straight lines only.
    """

    state: np.ndarray
    t: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray | None
    eligible: np.ndarray
    chosen: np.ndarray
    absorbed: list[np.ndarray]
    binary: bool
    linear: bool

    def splits(self, inputs: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the rows to train on, and those to predict, for each fold."""
        everyone = np.ones(len(self.t), bool)
        if not inputs or (self.linear and self.units >= ROWS_PER_INPUT * inputs):
            yield everyone, everyone
        else:
            yield from ((self.folds != k, self.folds == k) for k in range(self.folds.max() + 1))

    @cached_property
    def folds(self) -> np.ndarray:
        """Deal out rows, or whole clusters or labels, in the order of their treatment.

        The shuffle is always the same, so that an answer does not depend on a seed.
        """
        groups = self.clusters
        if groups is None:
            groups = self.absorbed[0] if self.absorbed else np.arange(len(self.t))
        treatment = np.bincount(groups, self.t) / np.bincount(groups)
        shuffled = np.random.default_rng(0).permutation(len(treatment))
        # Only the halves are ordered: a finer order would tie each fold to the others.
        upper = treatment[shuffled] > treatment.mean()
        places = np.argsort(shuffled[np.argsort(upper, kind="stable")])
        return (places % (2 if len(self.t) > 2 * TRAINING_ROWS else FOLDS))[groups]

    @property
    def units(self) -> int:
        """The number of independent units."""
        return len(self.t) if self.clusters is None else int(self.clusters.max()) + 1

    @cached_property
    def shares(self) -> np.ndarray:
        """Each row's share in the average."""
        return self.weights * self.chosen / (self.weights @ self.chosen)

    def count(self, rows: np.ndarray) -> int:
        """Return the number of independent units among `rows`."""
        return int(np.count_nonzero(self.totals(rows * 1.0)))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Sum `values`, (rows,) or (rows, k), within each independent unit."""
        if self.clusters is None:
            return values
        if values.ndim == 1:
            return np.bincount(self.clusters, values)
        return np.column_stack([np.bincount(self.clusters, own) for own in values.T])

    def inflation(self, leverages: np.ndarray) -> np.ndarray:
        """Return 1/√(1 − h), with h the leverage of each row's unit, as in HC2.

        A unit pulls the fit towards itself, so its residual is smaller than its error by as much.
        """
        own = leverages if self.clusters is None else self.totals(leverages)[self.clusters]
        return 1 / np.sqrt(1 - own.clip(0, 0.99))


@dataclass(frozen=True, eq=False)
class Inputs:
    """The encoding of some columns as standardised numbers and centred indicators."""

    encoders: dict[int, Encoder]

    @classmethod
    def of(cls, columns: Sequence[Column], state: np.ndarray) -> "Inputs":
        return cls(
            {
                c.position: Encoder(len(c.labels)).standardised(
                    state[:, c.position], scale_indicators=False
                )
                for c in columns
            }
        )

    def __call__(self, state: np.ndarray) -> np.ndarray:
        blocks = [encoder(state[:, position]) for position, encoder in self.encoders.items()]
        return np.hstack([np.empty((len(state), 0)), *blocks])


def to_absorb(
    columns: Sequence[Column], state: np.ndarray, clusters: np.ndarray | None
) -> list[Column]:
    """Return the categories that cannot be inputs, the one with most labels first."""
    absorbed, cells = list[Column](), 0
    for column in sorted((c for c in columns if len(c.labels) > 2), key=lambda c: len(c.labels)):
        count, codes = len(column.labels), state[:, column.position]
        thin = count > FEW_LABELS and len(state) < ROWS_PER_LABEL * count
        # A fold holds out whole clusters, so it would never have seen a label that lies in one.
        nested = clusters is not None and (
            len(np.unique(codes * len(state) + clusters)) == len(np.unique(codes))
        )
        cells += count * len(state)
        if thin or nested or count > MOST_LABELS or (count > FEW_LABELS and cells > MOST_CELLS):
            absorbed.insert(0, column)
    return absorbed


def renumbered(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]
