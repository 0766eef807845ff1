"""An order of the rows that looks random, and that their values alone decide.

Folds and subsamples follow it. So they do not change with the order of the rows or the columns,
with units, or with how labels are spelt.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from pandas.util import hash_array

# Numbers are the same if they agree to this share of their column's deviation.
RESOLUTION = 2.0**-16


def shuffled(numbers: Iterable[np.ndarray], labels: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Return the rows' indices. `labels` are columns of codes from 0. NaN is an empty cell.

    A label is known by the rows that have it (Weisfeiler and Leman 1968).

    Example:
        >>> x = np.array([3.0, 1, 4, 1.5, 9])
        >>> inches = x[::-1] / 2.54
        >>> np.allclose(x[shuffled([x])], 2.54 * inches[shuffled([inches])])
        True
    """
    keys = sum(map(_hashed, numbers), np.uint64(0))
    if labels:
        codes = [np.nan_to_num(column + 1).astype(int) for column in labels]
        keys = keys + np.ones(len(codes[0]), np.uint64)
        for _ in range(2):
            keys = hash_array(keys + sum(hash_array(_totals(keys, own))[own] for own in codes))
    # Copies of a row must not end up side by side, or the first rows would be no fair sample.
    copies = pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64)
    return np.argsort(hash_array(keys + copies))


def _hashed(values: np.ndarray) -> np.ndarray:
    known = values[~np.isnan(values)]
    scores = (values - known.mean()) / (known.std() or 1) if len(known) else values
    return hash_array(
        np.where(np.isnan(scores), 2**40, np.rint(scores / RESOLUTION)).astype(np.int64)
    )


def _totals(keys: np.ndarray, codes: np.ndarray) -> np.ndarray:
    totals = np.zeros(codes.max() + 1, np.uint64)
    np.add.at(totals, codes, keys)
    return totals
