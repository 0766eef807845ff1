"""From a table of features to the columns that a network reads."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtri

from ..data.anomalies import wild_cells
from ..data.dates import cycles
from ..data.encoding import Encoder
from ..data.imputation import impute
from ..data.missing import Codes, emptied, extent, refuse_new_codes
from ..data.tables import dependent_columns, empty_cells
from ..data.variables import Variables, spelt
from ..errors import InputError, listed
from ..regression.ridge import residuals

# Each label is a column, which every variable's sub-network reads.
MAX_LABELS = 1000
# The chance that a date keeps a cycle which nothing follows.
LEVEL = 0.01


class Features:
    """Numbers become z-scores, and categories one-hot. Empty cells and new labels become NaN.

    Attributes:
        used: The columns that may have edges.
        widths: How many of the network's columns each becomes.
        notes: What was done to the training table.
    """

    def __init__(
        self, table: pd.DataFrame, codes: Codes, weights: np.ndarray | None, target: np.ndarray
    ) -> None:
        self._codes, table = codes, emptied(table, codes)
        self._variables = variables = Variables.of(table, codes)
        self.used, self.notes = variables.used, variables.notes
        for name, labels in variables.levels.items():
            if len(labels) > MAX_LABELS:
                raise InputError(
                    f"Column {name!r} has {len(labels):,} labels, and may have {MAX_LABELS:,}. "
                    "Merge rare labels, encode it with scikit-learn's TargetEncoder, or leave it "
                    "out."
                )

        numbers = variables.numbers(table, allow_empty=True)
        columns = {name: column.to_numpy() for name, column in numbers.items()}
        quantities = numbers.drop(columns=[*variables.levels, *variables.dates])
        seasonal = np.hstack([target, quantities.to_numpy(float)])
        self._encoders: dict[Hashable, Encoder | _Calendar] = {
            name: _Calendar(values, weights, seasonal)
            if name in variables.dates
            else _standardiser(values, weights, len(variables.levels.get(name, ())))
            for name, values in columns.items()
        }
        self.widths = [encoder.width for encoder in self._encoders.values()]

        vouched = {*variables.levels, *variables.dates, *codes}
        unvouched = {name: values for name, values in columns.items() if name not in vouched}
        self._extents = {name: extent(values) for name, values in unvouched.items()}
        self.notes += [note for name, x in unvouched.items() for note in wild_cells(name, x)[1]]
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
        numbers = self._variables.only(names).numbers(table, allow_empty=True)
        columns = dict(zip(names, numbers.to_numpy(float).T, strict=True))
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


class _Calendar:
    """A date's z-score, and the waves of the cycles that one of the `others` follows.

    A network would learn noise from idle waves, and the date would seem to be a strong cause.
    """

    def __init__(self, days: np.ndarray, weights: np.ndarray | None, others: np.ndarray) -> None:
        self._trend = _standardiser(days, weights, 0)
        self._cycles = [cycle for cycle in cycles(days) if _follows(others, cycle.waves(days))]
        self.width = 1 + sum(2 * cycle.harmonics for cycle in self._cycles)

    def __call__(self, days: np.ndarray) -> np.ndarray:
        return np.hstack([self._trend(days), *(cycle.waves(days) for cycle in self._cycles)])


def _follows(columns: np.ndarray, waves: np.ndarray) -> bool:
    """The score test of each column's regression on the waves."""
    y, x = (np.nan_to_num(own - np.nanmean(own, axis=0)) for own in (columns, waves))
    explained = 1 - residuals(x, y, np.ones(len(y))).var(axis=0) / y.var(axis=0).clip(1e-300)
    return bool(len(y) * explained.max() > chdtri(x.shape[1], LEVEL / y.shape[1]))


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


def _note_on_gaps(cells: pd.Series) -> str:
    """`cells` are those of one column that are empty, or hold a new label."""
    new = spelt(cells).dropna()
    counts = [f"{len(cells) - len(new)} empty cell(s)"] if len(new) < len(cells) else []
    if len(new):
        counts.append(f"{len(new)} cell(s) with a new label ({listed(new.unique(), most=3)})")
    return f"{' and '.join(counts)} in {cells.name!r} were filled from the target's other parents."
