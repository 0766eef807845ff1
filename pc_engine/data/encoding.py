"""From one variable's values to the columns that a model reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Encoder:
    """x ↦ (φ(x) − centre) / scale, where φ is x itself, or an indicator for each label.

    A variable with two labels is one column of 0 and 1, like a number. An empty cell stays NaN.

    Attributes:
        labels: A category's count of labels, or 0 for a number. Its values index the labels.
        drop_first: Whether the first label goes without an indicator, as a regression needs.
        centre: What is subtracted from each column, (`width`,), or from all, (1,).
        scale: What each is then divided by, likewise.
    """

    labels: int = 0
    drop_first: bool = True
    centre: np.ndarray = field(default_factory=lambda: np.zeros(1))
    scale: np.ndarray = field(default_factory=lambda: np.ones(1))

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.labels - self.drop_first if self.labels > 2 else 1

    def standardised(
        self, values: np.ndarray, *, scale_indicators: bool = True, ddof: int = 0
    ) -> Self:
        """Return an encoder under which each column of `values` has mean 0 and deviation 1.

        Arguments:
            values: (rows,), with NaN in empty cells.
            scale_indicators: If not, the indicators of three or more labels are only centred.
            ddof: The variance's divisor is the count of values less this.
        """
        present = values[~np.isnan(values)]
        if self.width == 1:
            centre, scale = present.mean(keepdims=True), present.std(ddof=ddof, keepdims=True)
        else:  # An indicator's moments follow from its label's share of the rows.
            counts = np.bincount(present.astype(int), minlength=self.labels)[-self.width :]
            centre = counts / len(present)
            variance = counts * (1 - centre) / (len(present) - ddof)
            scale = np.sqrt(variance) if scale_indicators else np.ones(self.width)
        return replace(self, centre=centre, scale=np.where(scale > 0, scale, 1.0))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Encode `values`, (rows,), as (rows, `width`)."""
        if self.width == 1:
            return (values[:, None] - self.centre) / self.scale
        own = np.arange(self.labels)[-self.width :]
        one, zero = (1 - self.centre) / self.scale, (0 - self.centre) / self.scale
        columns = np.where((values == own[:, None]).T, one, zero)
        columns[np.isnan(values)] = np.nan
        return columns


def side_by_side(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """`np.hstack`, but stored by columns. Narrow rows are several times slower to fill and sum."""
    turned = [block.T for block in blocks]
    joined = np.empty((sum(map(len, turned)), turned[0].shape[1]))
    return np.concatenate(turned, out=joined).T


def take_rows(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`array[rows]` for integer `rows`, but stored by columns."""
    return array.T.take(rows, axis=-1).T
