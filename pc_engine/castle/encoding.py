"""From a table of features to the columns that a network reads."""

import numpy as np
import pandas as pd

from ..data.tables import dependent_columns
from ..data.variables import Variables
from ..errors import listed


class Encoding:
    """Numbers become z-scores, and categories one-hot. An empty cell takes the column's mean."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.variables = variables = Variables.of(table)
        counts = [len(variables.levels.get(name, ())) for name in variables.used]
        self.widths = [count if count > 2 else 1 for count in counts]
        numbers = variables.numbers(table)
        raw = self._columns(numbers)
        self._mean = np.nanmean(raw, axis=0)
        self._scale = np.where(np.repeat(self.widths, self.widths) > 1, 1, np.nanstd(raw, axis=0))
        self.notes = [*variables.notes, *self.filled(numbers)]
        if copies := dependent_columns(numbers.fillna(numbers.mean())):
            self.notes.append(
                f"One of the columns {listed(copies)} is a copy or a weighted sum of the others, "
                "or nearly, so their edges cannot be told apart."
            )

    def encode(self, numbers: pd.DataFrame) -> np.ndarray:
        return np.nan_to_num((self._columns(numbers) - self._mean) / self._scale)

    @staticmethod
    def filled(numbers: pd.DataFrame) -> list[str]:
        """Return a note on the empty cells, if there are any."""
        missing = numbers.isna().sum()
        where = listed(missing.index[missing > 0])
        return [f"{missing.sum()} empty cell(s) in {where} took the mean."] if missing.any() else []

    def _columns(self, numbers: pd.DataFrame) -> np.ndarray:
        parts = [np.empty((len(numbers), 0))]
        for column, width in zip(numbers.to_numpy().T[:, :, None], self.widths, strict=True):
            # Adding 0 × the column keeps an empty cell empty.
            parts.append(column if width == 1 else (column == np.arange(width)) + 0 * column)
        return np.hstack(parts)
