"""From one variable's values to the columns that a model reads."""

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
        columns = self._columns(values).T
        centre, scale = np.array([np.nanmean(column) for column in columns]), np.ones(self.width)
        if scale_indicators or self.width == 1:
            scale = np.array([np.nanstd(column, ddof=ddof) or 1.0 for column in columns])
        return replace(self, centre=centre, scale=scale)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Encode `values`, (rows,), as (rows, `width`)."""
        columns = self._columns(values)
        columns -= self.centre  # In place: a category's block can be as large as the table.
        columns /= self.scale
        return columns

    def _columns(self, values: np.ndarray) -> np.ndarray:
        if self.width == 1:
            return values[:, None].astype(float)
        indicators = (values[:, None] == np.arange(int(self.drop_first), self.labels)).astype(float)
        indicators[np.isnan(values)] = np.nan
        return indicators
