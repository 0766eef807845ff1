"""From a table of features to the columns that a network reads."""

import numpy as np
import pandas as pd

from ..data.encoding import Encoder
from ..data.imputation import impute
from ..data.tables import dependent_columns, empty_cells
from ..data.variables import Variables
from ..errors import listed


class Features:
    """Numbers become z-scores, and categories one-hot.

    An empty cell takes its column's training mean. A draw given the rest of its row would let a
    non-parent change a prediction.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.variables = variables = Variables.of(table)
        numbers = variables.numbers(table)
        self._encoders = [
            Encoder(len(variables.levels.get(name, ())), drop_first=False).standardised(
                values.to_numpy(), scale_indicators=False
            )
            for name, values in numbers.items()
        ]
        self.widths = [encoder.width for encoder in self._encoders]
        self.notes = [*variables.notes, *notes_on_empty(numbers)]
        filled = impute((numbers - numbers.mean()).to_numpy(float))
        if copies := dependent_columns(pd.DataFrame(filled, columns=numbers.columns)):
            self.notes.append(
                f"One of the columns {listed(copies)} is a copy or a weighted sum of the others, "
                "or nearly, so their edges cannot be told apart."
            )

    def encode(self, numbers: pd.DataFrame) -> np.ndarray:
        """Return (rows, Σ `widths`), from the result of `variables.numbers`."""
        pairs = zip(self._encoders, numbers.to_numpy().T, strict=True)
        blocks = [encoder(values) for encoder, values in pairs]
        return impute(np.hstack([np.empty((len(numbers), 0)), *blocks]))


def notes_on_empty(numbers: pd.DataFrame) -> list[str]:
    return [f"{cells} took the mean."] if (cells := empty_cells(numbers)) else []
