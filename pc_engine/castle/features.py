"""From a table of features to the columns that a network reads."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..data.anomalies import odd_cells
from ..data.codes import is_named_as_codes
from ..data.encoding import Encoder
from ..data.imputation import impute
from ..data.tables import dependent_columns, empty_cells, label_codes, without_blanks
from ..data.variables import Variables
from ..errors import InputError, listed
from .missing import Codes, emptied, extent, refuse_new_codes, refuse_undeclared

# Each label is a column, which every variable's sub-network reads.
MAX_LABELS = 1000


class Features:
    """Numbers become z-scores, and categories one-hot. Empty cells and new labels become NaN.

    Attributes:
        used: The columns that may have edges.
        widths: How many of the network's columns each becomes.
        notes: What was done to the training table.
    """

    def __init__(self, table: pd.DataFrame, codes: Codes, weights: np.ndarray | None) -> None:
        self._codes, table = codes, emptied(table, codes)
        for name in [name for name, column in table.items() if _holds_codes(column)]:
            table[name] = table[name].astype("category")
        variables = Variables.of(table, most_labels=math.inf)
        self.used, self.notes = variables.used, variables.notes
        self._levels = {name: _levels(table[name]) for name in variables.levels}

        numbers = self._numbers(table[self.used])
        columns = {name: column.to_numpy() for name, column in numbers.items()}
        self._encoders = {
            name: _standardiser(values, weights, len(self._levels.get(name, ())))
            for name, values in columns.items()
        }
        self.widths = [encoder.width for encoder in self._encoders.values()]

        unvouched = {name: x for name, x in columns.items() if name not in self._levels | codes}
        odd = {name: notes for name, x in unvouched.items() if (notes := odd_cells(name, x)[1])}
        refuse_undeclared({name: columns[name] for name in odd}, codes)
        self._extents = {name: extent(values) for name, values in unvouched.items()}
        self.notes += [note for notes in odd.values() for note in notes]
        if cells := empty_cells(numbers):
            self.notes.append(
                f"{cells} were filled: in the target's parents from each other, and elsewhere with "
                "the mean."
            )
        filled = impute((numbers - numbers.mean()).to_numpy(float))
        if copies := dependent_columns(pd.DataFrame(filled, columns=numbers.columns)):
            self.notes.append(
                f"One of the columns {listed(copies)} is a copy or a weighted sum of the others, "
                "or nearly, so their edges cannot be told apart."
            )

    def encode(
        self, table: pd.DataFrame, names: Sequence[Hashable]
    ) -> tuple[np.ndarray, list[str]]:
        """Return (rows, Σ `widths`), and notes on its NaN. Only `names` are read: the rest is 0."""
        table = emptied(table[list(names)], self._codes)
        columns = dict(zip(names, self._numbers(table).to_numpy(float).T, strict=True))
        refuse_new_codes(columns, self._extents, self._codes)
        blocks = [
            encoder(columns[name]) if name in columns else np.zeros((len(table), encoder.width))
            for name, encoder in self._encoders.items()
        ]
        notes = [
            _note_on_gaps(table[name][gaps])
            for name, values in columns.items()
            if (gaps := np.isnan(values)).any()
        ]
        return np.hstack([np.empty((len(table), 0)), *blocks]), notes

    def _numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.copy(deep=False)
        for name in filter(self._levels.__contains__, table):
            table[name] = label_codes(self._levels[name], _spelt(table[name]))
        return Variables(list(table)).numbers(table, allow_empty=True)


def moments(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.floating, np.floating]:
    """Return the weighted mean and standard deviation."""
    mean = np.average(values, weights=weights)
    return mean, np.sqrt(np.average(np.square(values - mean), weights=weights))


def _standardiser(values: np.ndarray, weights: np.ndarray | None, labels: int) -> Encoder:
    """The indicators of three or more labels are only centred."""
    present = ~np.isnan(values)
    values, weights = values[present], None if weights is None else weights[present]
    if labels > 2:
        totals = np.bincount(values.astype(int), weights, minlength=labels)
        return Encoder(labels, drop_first=False, centre=totals / totals.sum())
    mean, deviation = moments(values, weights)
    return Encoder(labels, centre=np.array([mean]), scale=np.array([deviation or 1.0]))


def _holds_codes(column: pd.Series) -> bool:
    """Whether it has whole numbers that repeat, under a name that says they are labels."""
    if not (is_numeric_dtype(column) and is_named_as_codes(column.name, labels=len(column))):
        return False
    values = column.dropna().to_numpy(float)
    labels, whole = len(np.unique(values)), all(map(float.is_integer, values))
    return whole and 0 < labels <= len(values) / 2 and is_named_as_codes(column.name, labels)


def _levels(column: pd.Series) -> pd.Index:
    if len(labels := _spelt(column).dropna().unique()) > MAX_LABELS:
        raise InputError(
            f"Column {column.name!r} has {len(labels):,} labels, and may have {MAX_LABELS:,}. "
            "Merge rare labels, encode it with scikit-learn's TargetEncoder, or leave it out."
        )
    return pd.Index(sorted(labels))


def _spelt(column: pd.Series) -> pd.Series:
    """Return labels as text. Beside an empty cell pandas turns 1 into 1.0: the same label."""
    text = column.astype(str).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return text.mask(without_blanks(column).isna())


def _note_on_gaps(cells: pd.Series) -> str:
    """`cells` are those of one column that are empty, or hold a new label."""
    new = _spelt(cells).dropna()
    counts = [f"{len(cells) - len(new)} empty cell(s)"] if len(new) < len(cells) else []
    if len(new):
        counts.append(f"{len(new)} cell(s) with a new label ({listed(new.unique(), most=3)})")
    return f"{' and '.join(counts)} in {cells.name!r} were filled from the target's other parents."
