"""One interval for a mean over several settings, each of which has seeds of its own."""

import numpy as np
import pandas as pd

from ..harness.verdicts import UNKNOWN, Interval, student


def pooled(scores: pd.Series, settings: pd.Series | list[str]) -> Interval:
    """Return the mean in which every setting counts alike, however many runs it has.

    `settings` gives each run's, or names levels of the index. They are not taken to be a sample.
    A lost trial, or a setting with one run, leaves no interval.
    """
    if scores.empty or scores.isna().any():
        return UNKNOWN
    groups = scores.astype(float).groupby(settings, sort=False)
    variances = groups.var() / groups.size() / groups.ngroups**2
    return satterthwaite(groups.mean().mean(), variances, groups.size() - 1)


def satterthwaite(mean: float, variances: pd.Series, freedoms: pd.Series) -> Interval:
    """Return the interval of a sum of independent terms (Cochran 1977, §5.4)."""
    if not (variance := variances.sum(skipna=False)):
        return Interval(mean, mean, mean)
    return student(mean, np.sqrt(variance), variance**2 / (variances**2 / freedoms).sum())


def paired(first: pd.Series, second: pd.Series) -> pd.Series:
    """Return the difference, on the runs that both have."""
    first, second = first.align(second, join="inner")
    return first - second
