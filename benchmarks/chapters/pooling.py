"""One mean, with its interval, from runs that were sampled unevenly over a grid."""

import numpy as np
import pandas as pd
from scipy import stats

from ..harness.pages.text import DASH
from ..harness.verdicts import Interval

UNKNOWN = Interval(np.nan, np.nan, np.nan)


def pooled(values: pd.Series, strata: list[str], within: str = "") -> Interval:
    """Return the mean in which every stratum counts equally, however many runs it has.

    This is the stratified mean with Satterthwaite's degrees of freedom (Cochran 1977, §5.4).

    Arguments:
        values: One for each independent run. NaN, for a trial that did not end, gives no interval.
        strata: The levels of their index that name a stratum.
        within: A level whose values count equally inside a stratum. Its effect is no part of the
            error, unless the stratum has too few runs to tell the two apart.
    """
    if values.empty or values.isna().any():
        return UNKNOWN
    means, variances, freedoms, numbers = [], [], [], values.to_numpy(float)
    stratum, cell = _codes(values, strata), _codes(values, [within] if within else [])
    for code in np.unique(stratum):
        own = numbers[stratum == code]
        _, cells, counts = np.unique(cell[stratum == code], return_inverse=True, return_counts=True)
        weights = 1 / (len(counts) * counts[cells])
        residuals, freedom = own - (np.bincount(cells, own) / counts)[cells], len(own) - len(counts)
        if freedom < len(counts):
            residuals, freedom = own - own.mean(), len(own) - 1
        means.append(weights @ own)
        variances.append((weights**2).sum() * (residuals**2).sum() / freedom if freedom else np.nan)
        freedoms.append(max(freedom, 1))
    mean, parts = float(np.mean(means)), np.array(variances) / len(means) ** 2
    if not parts.any():
        return Interval(mean, mean, mean)
    half = stats.t.ppf(0.975, parts.sum() ** 2 / (parts**2 / freedoms).sum()) * parts.sum() ** 0.5
    return Interval(mean, mean - half, mean + half)


def signed(value: Interval, digits: int = 3) -> str:
    """Return a difference with its interval, as the pages show it."""
    if np.isnan(value.mean):
        return DASH
    text = f"{value.mean:+.{digits}f}"
    return (
        text
        if np.isnan(value.low)
        else f"{text} ({value.low:+.{digits}f} to {value.high:+.{digits}f})"
    )


def _codes(values: pd.Series, levels: list[str]) -> np.ndarray:
    """Return one whole number for each combination of these levels of the index."""
    codes = np.zeros(len(values), int)
    for level in levels:
        codes = codes * len(values) + values.index.get_level_values(level).factorize()[0]
    return codes


def paired(first: pd.Series, second: pd.Series) -> pd.Series:
    """Return the difference, on the runs that both have."""
    first, second = first.align(second, join="inner")
    return first - second
