"""From samples to intervals, from intervals to cells, and from cells to parts and a verdict."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import inf, nan
from typing import NamedTuple

import pandas as pd
from scipy import stats

from .results import SOURCE, Results
from .rows import LABELS
from .sources import Setting

REPRODUCED, WITH_CHANGES, PARTLY = "reproduced", "reproduced with changes", "partly"
NOT_REPRODUCED, INCONCLUSIVE, NOT_RUN = "not reproduced", "inconclusive", "not run"
# Which of two recipes' grades is the verdict. One that is still open may yet beat a failure.
BEST_FIRST = REPRODUCED, WITH_CHANGES, PARTLY, INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN
AS_STATED, BEST_READING = "as stated", "best reading"
HOLDS, FAILS, OPEN = "holds", "fails", "open"


class Interval(NamedTuple):
    """A mean and its 95% interval. NaN if a trial did not end: its score could be anything."""

    mean: float
    low: float
    high: float

    def __neg__(self) -> "Interval":
        return Interval(-self.mean, -self.high, -self.low)


UNKNOWN = Interval(nan, nan, nan)


def student(mean: float, error: float, freedom: float) -> Interval:
    half = stats.t.ppf(0.975, freedom) * error
    return Interval(mean, mean - half, mean + half)


def interval(sample: pd.Series) -> Interval:
    """Student's interval. For a comparison, pass the differences seed by seed."""
    return student(sample.mean(skipna=False), sample.sem(skipna=False), len(sample) - 1)


def proportion(flags: pd.Series) -> Interval:
    """Wilson's interval for the share of true flags. It has a width even if they all agree."""
    if flags.empty or flags.isna().any():
        return UNKNOWN
    test = stats.binomtest(int(flags.sum()), len(flags))
    return Interval(test.statistic, *test.proportion_ci(method="wilson"))


@dataclass(frozen=True)
class Cell:
    """A `measure` that must lie between `floor` and `margin`. `margins.py` sets those.

    Attributes:
        basis: Where its limits come from.
        part: The part of the claim that it tests. Without one, it is a part by itself.
        smaller: What its runs lack of the paper's sizes, if they lack more than the recipe shows.
        any_size: Whether its failure is a counter-example, which no larger run could undo.
        diverged: Whether one of its runs diverged. It then cannot hold.
    """

    setting: str
    measure: str
    value: Interval
    margin: float = inf
    floor: float = -inf
    basis: str = ""
    part: str = ""
    smaller: str = ""
    any_size: bool = False
    diverged: bool = False

    @property
    def outcome(self) -> str:
        _, low, high = self.value
        if low > self.margin or high < self.floor:
            return FAILS
        return HOLDS if self.floor <= low and high <= self.margin and not self.diverged else OPEN


def part(text: str, *cells: Cell) -> list[Cell]:
    """Return the cells of one thing that a claim says."""
    return [replace(cell, part=text) for cell in cells]


@dataclass(frozen=True)
class Part:
    """One thing that a claim says. It holds if all its cells do, and fails if one does.

    Attributes:
        reduced: Whether all the claim's runs are smaller than the paper's.
    """

    text: str
    cells: list[Cell]
    reduced: bool

    @property
    def suggested(self) -> str:
        """The outcome if the runs' size did not count."""
        outcomes = {cell.outcome for cell in self.cells}
        return FAILS if FAILS in outcomes else OPEN if OPEN in outcomes else HOLDS

    @property
    def outcome(self) -> str:
        """Smaller runs neither confirm nor refute."""
        at_size = [cell for cell in self.cells if not (self.reduced or cell.smaller)]
        if any(cell.outcome == FAILS and (cell.any_size or cell in at_size) for cell in self.cells):
            return FAILS
        return self.suggested if len(at_size) == len(self.cells) else OPEN


@dataclass(frozen=True)
class Judgement:
    """What a rule found: its cells, and a few words to set beside the published result."""

    cells: list[Cell]
    measured: str

    def __post_init__(self) -> None:
        if re.search(r"\bnan\b", self.measured):
            object.__setattr__(self, "measured", "not all the runs that it needs are there")

    def parts(self, reduced: bool = False) -> list[Part]:
        groups: dict[str, list[Cell]] = {}
        for cell in self.cells:
            groups.setdefault(cell.part or f"{cell.measure}, {cell.setting}", []).append(cell)
        return [Part(text, cells, reduced) for text, cells in groups.items()]


def grade(outcomes: Iterable[str], changed: bool) -> str:
    """Return the verdict on parts with these outcomes, under a recipe that may be `changed`."""
    if (outcomes := set(outcomes)) == {HOLDS}:
        return WITH_CHANGES if changed else REPRODUCED
    if FAILS in outcomes:
        return PARTLY if HOLDS in outcomes else NOT_REPRODUCED
    return INCONCLUSIVE


@dataclass(frozen=True)
class Claim:
    """A claim of a paper.

    Attributes:
        where: The place in the paper.
        published: What the paper reports, in a few words.
        rule: Judges results whose `trials` are the claim's `runs`.
        method: The one that the claim is about.
        runs: Picks the rows that the rule reads. The book serves them as `<id>.csv`.
        recipe: Gives each setting of those runs, with its source.
        hours_at_size: What its runs cost at the paper's size, in processor-hours.
        fair: The same claim under a fair protocol.
        as_stated: The same claim under the paper's own recipe, if this one is our best reading.
    """

    id: str
    where: str
    text: str
    published: str
    rule: Callable[[Results], Judgement]
    method: str
    runs: Callable[[Results], pd.DataFrame] = lambda results: results.trials
    recipe: Callable[[Results], list[Setting]] = lambda results: []
    hours_at_size: Callable[[Results], float] | None = None
    fair: "Claim | None" = None
    as_stated: "Claim | None" = None

    @property
    def readings(self) -> "dict[str, Claim]":
        """The claim under each recipe, with an id of its own, if it has two."""
        if not self.as_stated:
            return {}
        both = {AS_STATED: self.as_stated, BEST_READING: self}
        return {
            name: replace(own, id=f"{self.id}-{name.replace(' ', '-')}", fair=None, as_stated=None)
            for name, own in both.items()
        }

    @property
    def variants(self) -> "list[Claim]":
        """Each recipe and protocol under which it gets a grade."""
        return [*(self.readings.values() or [self]), *(self.fair.variants if self.fair else ())]


def twice(
    claim: Claim,
    runs: Callable[[Results, str], pd.DataFrame],
    recipe: Callable[[Results, str], list[Setting]],
) -> Claim:
    """Return a claim at our best reading, with itself as stated."""

    def under(reading: str) -> Claim:
        return replace(
            claim,
            runs=lambda results: runs(results, reading),
            recipe=lambda results: recipe(results, reading),
        )

    return replace(under(BEST_READING), as_stated=under(AS_STATED))


def with_only(trials: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Return the trials' labels, these columns, and how each ended and where it comes from."""
    return trials[[*LABELS, *columns, "status", "seconds", *SOURCE]]
