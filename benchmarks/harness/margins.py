"""The one policy for margins: a function for each kind of thing that a paper says.

Every margin comes from the paper's numbers, and none from ours.
"""

import sys
from math import inf, isnan

import numpy as np
import pandas as pd

from .verdicts import UNKNOWN, Cell, Interval, interval

SHARE, DEVIATIONS = 0.1, 3
# One seed refutes a figure from this many of the paper's deviations beyond the margin.
ONE_SEED_DEVIATIONS = 4
# The least gain there is. An interval of exactly 0 shows none.
ANY = sys.float_info.min


def figure(
    setting: str,
    measure: str,
    ours: Interval,
    theirs: float,
    deviation: float = 0,
    *,
    score: bool = False,
) -> Cell:
    """An error no worse than theirs by a tenth of it, or by three deviations if that is more.

    The error of a `score`, such as an AUC, is its distance from 1.
    """
    tenth = SHARE * (1 - theirs if score else theirs)
    allowed = max(tenth, DEVIATIONS * deviation)
    why = "a tenth of that error" if tenth == allowed else f"three deviations of {deviation:.2g}"
    basis = f"a figure: the paper's {theirs:.3g}, and {why}"
    if score:
        return Cell(setting, measure, ours, floor=theirs - allowed, basis=basis)
    return Cell(setting, measure, ours, theirs + allowed, basis=basis)


def pooled_deviation(deviations: pd.Series) -> float:
    """Return the deviation of a mean over settings, each of which has one of these."""
    return float(np.linalg.norm(deviations) / len(deviations))


def errors_of_seeds(errors: pd.Series, deviation: float) -> Interval:
    """Student's interval, but no lower than the best seed alone would allow.

    So one seed can refute a figure whose runs have that `deviation`, and never confirm it.
    """
    if errors.empty or errors.isna().any():
        return UNKNOWN
    mean, low, high = interval(errors)
    least = errors.min() - ONE_SEED_DEVIATIONS * deviation
    return Interval(mean, least, inf) if isnan(low) else Interval(mean, max(low, least), high)


def bound(setting: str, measure: str, ours: Interval, at_most: float) -> Cell:
    return Cell(setting, measure, ours, at_most, basis="a bound: the paper's own")


def always(setting: str, measure: str, exceptions: pd.Series) -> Cell:
    """A bound of none on the runs that are `exceptions`. One that is NaN may yet be one."""
    count, whole = exceptions.sum(), len(exceptions) and exceptions.notna().all()
    value = Interval(count, count, count if whole else inf)
    return Cell(setting, measure, value, 0, basis='a bound: the paper says "always"')


def gain(setting: str, measure: str, ours: Interval, theirs: float | None = None) -> Cell:
    """At least half of their gain. Where they give no number, any gain."""
    if theirs is None:
        return Cell(setting, measure, ours, floor=ANY, basis="a gain: the paper gives no number")
    basis = f"a gain: half of the paper's {theirs:.3g}"
    return Cell(setting, measure, ours, floor=theirs / 2, basis=basis)


def no_difference(
    setting: str,
    measure: str,
    ours: Interval,
    least_gain: float,
    theirs: float,
    *,
    cost: bool = False,
) -> Cell:
    """Less than half of the smallest difference that they call a gain. A `cost` is one-sided.

    If their own difference is more than that, their data count and not their prose.
    """
    half = least_gain / 2
    basis = (
        f"no {'cost' if cost else 'difference'}: half of the paper's least gain, {least_gain:.2g}"
    )
    if (theirs if cost else abs(theirs)) > half:
        basis += f", beyond its own {theirs:+.2g}. Its data and its prose differ"
    else:
        theirs = 0
    floor = -inf if cost else min(0, theirs) - half
    return Cell(setting, measure, ours, max(0, theirs) + half, floor, basis)


def identity(setting: str, measure: str, departures: pd.Series, rounding: float = 0) -> Cell:
    """Equality in every run. One counter-example refutes it, at any size."""
    worst, whole = departures.max(), departures.notna().all()
    value = Interval(worst, worst, worst if whole else inf)
    return Cell(setting, measure, value, rounding, basis="an identity", any_size=True)


def pictured(
    setting: str, measure: str, ours: Interval, *, at_least: float = -inf, at_most: float = inf
) -> Cell:
    """What a sentence with no number says, as a number."""
    basis = "a picture or a word: the number is ours"
    return Cell(setting, measure, ours, at_most, at_least, basis)
