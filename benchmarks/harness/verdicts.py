"""From samples to intervals, from intervals to cells, and from cells to a verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from .results import Results

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_RUN = (
    "reproduced",
    "not reproduced",
    "inconclusive",
    "not run",
)
HOLDS, FAILS, OPEN = "holds", "fails", "open"
# One seed refutes a published figure only from beyond this many of the paper's deviations.
ONE_SEED_DEVIATIONS = 4


class Interval(NamedTuple):
    """A mean and its 95% interval. NaN if a trial did not end: its score could be anything."""

    mean: float
    low: float
    high: float


def interval(sample: pd.Series) -> Interval:
    """Student's interval. For a comparison, pass the differences seed by seed."""
    return _student(sample.mean(skipna=False), sample.sem(skipna=False), len(sample) - 1)


def proportion(flags: pd.Series) -> Interval:
    """Wilson's interval for the share of true flags. It has a width even if they all agree."""
    if flags.empty or flags.isna().any():
        return Interval(np.nan, np.nan, np.nan)
    test = stats.binomtest(int(flags.sum()), len(flags))
    return Interval(test.statistic, *test.proportion_ci(method="wilson"))


def excess(results: Results, measure: str, method: str, baseline: str, **labels: str) -> Interval:
    """The interval of `method` minus `baseline`, paired over seeds."""
    ours, theirs = (
        results.select(method=name, **labels).set_index("seed")[measure]
        for name in (method, baseline)
    )
    return interval(ours - theirs)


def against_published(sample: pd.Series, mean: float, sd: float, count: int) -> Interval:
    """Welch's interval for the sample's mean minus a published mean of `count` runs.

    Lower is better. One seed has no upper end, so it can refute the figure but never confirm it.
    """
    if len(sample) == 1:
        gap = sample.item() - mean
        return Interval(gap, gap - ONE_SEED_DEVIATIONS * sd, np.inf)
    ours, theirs = sample.var(skipna=False) / len(sample), sd**2 / count
    freedom = len(sample) - 1
    if ours + theirs > 0:
        freedom = (ours + theirs) ** 2 / (ours**2 / freedom + theirs**2 / (count - 1))
    return _student(sample.mean(skipna=False) - mean, np.sqrt(ours + theirs), freedom)


def _student(mean: float, error: float, freedom: float) -> Interval:
    half = stats.t.ppf(0.975, freedom) * error
    return Interval(mean, mean - half, mean + half)


@dataclass(frozen=True)
class Cell:
    """One part of a claim: `measure`, for which lower is better, must not pass `margin`."""

    setting: str
    measure: str
    value: Interval
    margin: float

    @property
    def outcome(self) -> str:
        if self.value.high <= self.margin:
            return HOLDS
        return FAILS if self.value.low > self.margin else OPEN


@dataclass(frozen=True)
class Judgement:
    """What a rule found: its cells, and a few words to set beside the published result.

    Attributes:
        any_size: A failure has a reason that the run's size cannot change.
        reduced: Whether this claim's runs were smaller than the paper's. By default they are as
            large as the chapter's.
        to_settle: If it is inconclusive, what would settle it and at what cost. By default that
            is worked out from the widths of the intervals.
    """

    cells: list[Cell]
    measured: str
    any_size: bool = False
    reduced: bool | None = None
    to_settle: str = ""

    def is_reduced(self, chapter_is: bool) -> bool:
        return chapter_is if self.reduced is None else self.reduced

    def count(self, outcome: str) -> int:
        return sum(cell.outcome == outcome for cell in self.cells)

    def verdict(self, reduced: bool) -> str:
        """Every cell must hold. One that fails refutes the claim, but only at the paper's size."""
        if self.cells and self.count(HOLDS) == len(self.cells):
            return REPRODUCED
        refutes = self.any_size or not self.is_reduced(reduced)
        return NOT_REPRODUCED if self.count(FAILS) and refutes else INCONCLUSIVE


@dataclass(frozen=True)
class Claim:
    """A claim of a paper.

    Attributes:
        where: The place in the paper.
        published: What the paper reports, in a few words.
        rule: Its docstring is the statement of the rule in the book.
        method: The one that the claim is about.
        fair_rule: The same rule under a fair protocol.
        rewritten: Why the rule was rewritten after a first look at results, if it was.
        choices: The choices that the result needs and the paper does not state.
    """

    id: str
    where: str
    text: str
    published: str
    rule: Callable[[Results], Judgement]
    method: str
    fair_rule: Callable[[Results], Judgement] | None = None
    rewritten: str = ""
    choices: str = ""
