"""A category with too many labels for each to have its own prediction, such as a village."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..columns import Column
from .base import explained
from .category import Category

MOST_GROUPS = 24
# Each label counts as seen this often beside its rows, so that none is impossible.
PSEUDO_COUNT = 1e-3
# A parent with many labels is stood for by this many random coordinates.
COORDINATES = 8


@dataclass(frozen=True, eq=False)
class ManyLabels(Category):
    r"""p(x | η) = softmax(η)[group of x] · p(x | its group): a two-level softmax (Goodman 2001).

    Labels whose rows have similar parents share a group, and within it the parents do not matter.
    A counterfactual keeps the label for as long as it keeps the group.

    Attributes:
        groups: Each label's group.
        shares: Each label's share of its group.
    """

    name: ClassVar[str] = "many labels"

    groups: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    shares: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def allows(cls, column: Column) -> bool:
        return column.many

    @classmethod
    def of(cls, column: Column, parents: Sequence[Column], state: np.ndarray) -> Self:
        """Group the labels by k-means on the means of their parents."""
        x, size = state[:, column.position], len(column.labels)
        groups = np.zeros(size, int)
        if parents:
            from sklearn.cluster import KMeans

            rows = np.bincount(codes := x.astype(int), minlength=size)
            sums = [np.bincount(codes, c, size) for p in parents for c in _coordinates(p, state).T]
            means = (np.array(sums) / np.maximum(rows, 1)).T.round(9)
            distinct, groups = np.unique(means, axis=0, return_inverse=True)
            if len(distinct) > MOST_GROUPS:
                groups = KMeans(MOST_GROUPS, random_state=0).fit_predict(means, None, rows)
        groups = np.unique(groups, return_inverse=True)[1].ravel()
        return cls(column, groups).fitted(x, np.empty(0), np.ones(len(x)))

    @property
    def width(self) -> int:
        return int(self.groups.max()) + 1

    def classes(self, x: np.ndarray) -> np.ndarray:
        return self.groups[x.astype(int)]

    def fitted(self, x: np.ndarray, eta: np.ndarray, counts: np.ndarray, spent: float = 0) -> Self:
        sizes = np.bincount(x.astype(int), counts, len(self.groups)) + PSEUDO_COUNT
        return replace(self, shares=sizes / np.bincount(self.groups, sizes)[self.groups])

    def energy(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return super().energy(x, eta) - np.log(self.shares[x.astype(int)])

    def expected(self, eta: np.ndarray) -> np.ndarray:
        return super().expected(eta)[:, self.groups] * self.shares

    def noise(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        """The last column is the rank within the group."""
        return np.column_stack([super().noise(rows, rng), rng.random(rows)])

    def abduce(self, x: np.ndarray, eta: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        labels = x.astype(int)
        top = self._tops[labels] - self.classes(x)
        rank = top - self.shares[labels] * rng.uniform(0.001, 0.999, len(x))
        return np.column_stack([super().abduce(x, eta, rng), rank])

    def value(self, eta: np.ndarray, noise: np.ndarray) -> np.ndarray:
        order = self._tops.argsort()
        places = self._tops[order][:-1].searchsorted(
            super().value(eta, noise[:, :-1]) + noise[:, -1]
        )
        return order[places].astype(float)

    def rare(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Every label is unlikely, so ask whether its group is."""
        return Category.rare(self._of_groups, self.classes(x), eta)

    def surprise(self, x: np.ndarray, eta: np.ndarray) -> np.ndarray:
        return super().energy(x, eta)

    def explained(self, x: np.ndarray, eta: np.ndarray) -> float | None:
        return explained(self.classes(x)[:, None] == np.arange(self.width), super().expected(eta))

    @property
    def _of_groups(self) -> Category:
        return Category(Column.of_labels(self.column.name, 0, list(range(self.width))))

    @cached_property
    def _tops(self) -> np.ndarray:
        """Where each label's part ends, if the labels of group g share the span from g to g + 1."""
        order, tops = self.groups.argsort(kind="stable"), np.empty(len(self.groups))
        tops[order] = self.shares[order].cumsum()
        return tops


def _coordinates(parent: Column, state: np.ndarray) -> np.ndarray:
    if not parent.many:
        return parent.inputs(state)
    table = np.random.default_rng(0).standard_normal((len(parent.labels), COORDINATES))
    return table[state[:, parent.position].astype(int)] / COORDINATES**0.5
