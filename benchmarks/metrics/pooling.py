"""One interval for a mean over several settings, each of which has seeds of its own."""

import numpy as np
import pandas as pd
from scipy import stats

from ..harness.verdicts import Interval


def summarised(scores: pd.Series, settings: pd.Series | pd.Index) -> pd.DataFrame:
    """Return each setting's `mean`, `sd` and number of `runs`. A lost trial makes them NaN."""
    groups = scores.groupby(settings, sort=False)
    return pd.DataFrame(
        {"mean": groups.mean(skipna=False), "sd": groups.std(skipna=False), "runs": groups.size()}
    )


def pooled(ours: pd.DataFrame, less: pd.DataFrame | None = None) -> Interval:
    """Return Welch's interval for the mean over the settings of `ours`, minus that of `less`.

    Each table is as `summarised` gives it. Settings count alike, and are not taken to be a sample.
    """
    mean, cells = ours["mean"].mean(skipna=False), ours
    if less is not None:
        theirs = less.loc[ours.index]
        mean, cells = mean - theirs["mean"].mean(skipna=False), pd.concat([ours, theirs])
    variances = (cells.sd**2 / cells.runs / len(ours) ** 2).to_numpy()
    if not (variance := variances.sum()):
        return Interval(mean, mean, mean)
    freedom = variance**2 / (variances**2 / (cells.runs - 1)).sum(skipna=False)
    half = stats.t.ppf(0.975, freedom) * np.sqrt(variance)
    return Interval(mean, mean - half, mean + half)
