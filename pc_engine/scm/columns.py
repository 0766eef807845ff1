"""One column of a table as a model sees it: numbers, or the index of each label."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.dates import DURATION, as_dates, as_days
from ..data.disclosure import inner_ends, outer_ends, round_if_alone, shared
from ..data.encoding import Encoder
from ..data.tables import as_numbers, label_codes, without_blanks
from ..errors import InputError, listed
from ..regression.terms import MOST_INDICATORS

# A value further outside the data than this share of their range is far from them.
FAR = 0.25
# A number with at most this many values may be a score.
FEW_VALUES = 12
# An end of the data is a bound if this share of the rows, and at least this many, lie on it.
BOUND_SHARE, BOUND_ROWS = 0.02, 5
# Rows pile up there if they are more than this many times those on the next value.
PILE = 2


@dataclass(frozen=True)
class Column:
    """A variable, and the values that it can take.

    Attributes:
        position: Its place in a state, which is an array of shape (rows, variables).
        low: The least value in the data, or a little less if few rows share it.
        high: The greatest, or a little more.
        centre: What is subtracted from it, as an input of its children.
        scale: What it is then divided by.
        labels: Its values, if it is a category or has only two.
        floor: The lower bound of any answer.
        ceiling: The upper bound.
        whole: Whether answers are whole numbers.
        grid: The only numbers that it takes, if they are few and have gaps.
        ordered: Whether its labels are in an order that means something.
        dates: If it holds dates or durations, their style in `data.dates`. Its numbers are days.
        declared: The name of its kind, if the user gave one.
        aliases: Its labels as others may see them, if some may be one person's.
        inner: The ends between which a draw stays within the data, if not `low` and `high`.
        percent: Whether its file wrote its numbers as percentages, so that 0.2 was 20%.
        missing: The cells that stand for a missing value, if the user said.
        groups: Whether it is a number whose rows are alike if they share a value.
    """

    name: Hashable
    position: int
    low: float
    high: float
    centre: float = 0.0
    scale: float = 1.0
    labels: list[Any] = field(default_factory=list)
    floor: float | None = None
    ceiling: float | None = None
    whole: bool = False
    grid: list[float] = field(default_factory=list)
    ordered: bool = False
    dates: str | None = None
    declared: str | None = None
    aliases: list[Any] = field(default_factory=list)
    inner: list[float] = field(default_factory=list)
    percent: bool = False
    missing: list[Any] | None = None
    groups: bool = False

    @classmethod
    def plain(cls, name: Hashable, position: int, values: np.ndarray, standardise: bool) -> Self:
        """A number without bounds."""
        ends = outer_ends(values)
        column = cls(name, position, *ends, inner=inner_ends(values, ends))
        if not standardise:
            return column
        if column.low == column.high:
            return replace(column, centre=column.low, scale=0.0)
        fitted = Encoder().standardised(values, ddof=1)
        return replace(column, centre=fitted.centre.item(), scale=fitted.scale.item())

    @classmethod
    def of_labels(cls, name: Hashable, position: int, labels: list[Any]) -> Self:
        return cls(name, position, 0, len(labels) - 1, labels=labels)

    @classmethod
    def of_numbers(
        cls, name: Hashable, position: int, values: np.ndarray, two_are_labels: bool = True
    ) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        whole = bool((distinct % 1 == 0).all() and np.abs(distinct).max() < 2**53)
        few = len(distinct) <= max(2, min(FEW_VALUES, len(values) / 5))
        shown = round_if_alone(distinct, counts) if few else distinct
        if len(distinct) == 2 and two_are_labels and (shown == distinct).all():
            return cls.of_labels(name, position, distinct.astype(int if whole else float).tolist())
        column = cls.plain(name, position, values, standardise=True)
        low, high = distinct[[0, -1]].tolist()
        # Data that come near 0 or 1 and never pass it, or that pile up at an end, have a bound.
        piled = counts[[0, -1]] >= min(max(BOUND_ROWS, BOUND_SHARE * len(values)), len(values))
        piled &= shared(distinct, counts)[[0, -1]] | (len(distinct) == 1)
        floor = low if piled[0] else 0.0 if 0 <= low <= FAR * (high - low) else None
        ceiling = high if piled[1] else 1.0 if floor == 0 and 1 - FAR <= high <= 1 else None
        gaps = not whole or np.diff(distinct).min(initial=2) > 1
        grid = shown.tolist() if few and gaps and len(distinct) <= len(values) / 5 else []
        return replace(column, floor=floor, ceiling=ceiling, whole=whole, grid=grid)

    @classmethod
    def of_days(cls, name: Hashable, position: int, days: np.ndarray, dates: str) -> Self:
        column = cls.plain(name, position, days, standardise=True)
        return replace(column, whole=bool((days % 1 == 0).all()), dates=dates)

    @property
    def many(self) -> bool:
        """Whether it has too many labels for `inputs`."""
        return len(self.labels) > MOST_INDICATORS

    @property
    def is_date(self) -> bool:
        return self.dates not in (None, DURATION)

    @property
    def is_number(self) -> bool:
        """Whether it is a quantity that varies, and no date."""
        return not self.labels and not self.is_date and self.low < self.high

    @property
    def anonymous(self) -> Self:
        """It as a sample or a file without rows shows it."""
        return replace(self, labels=self.aliases or self.labels)

    @property
    def is_aliased(self) -> bool:
        """Whether it knows some labels only by their aliases."""
        return bool(self.aliases) and self.aliases == self.labels

    @cached_property
    def encoder(self) -> Encoder:
        # A constant has scale 0: whatever it is set to, it tells its children nothing.
        centre, scale = np.array([self.centre]), np.array([self.scale or np.inf])
        return Encoder(len(self.labels), centre=centre, scale=scale)

    @property
    def width(self) -> int:
        """The number of inputs that it gives a child."""
        return self.encoder.width

    def inputs(self, state: np.ndarray) -> np.ndarray:
        """Return a z-score, or an indicator for each label but the first, (rows, `width`)."""
        return self.encoder(state[:, self.position])

    def encode(self, values: pd.Series, between: bool = False) -> np.ndarray:
        """Return the state's numbers, with NaN in empty cells.

        With `between`, a column of two numbers takes any number.
        """
        empty = without_blanks(values).isna().to_numpy()
        if self.dates is not None:
            expected = "a date" if self.is_date else "a duration, or a number of days"
            return self._checked(as_days(values, self.dates), values, empty, expected)
        if not self.labels:
            return self._checked(as_numbers(values), values, empty, "a finite number")
        codes = self._codes(values, empty, between)
        expected = f"one of {listed(self.labels)}"
        if self.is_aliased:
            expected += " (for the others, give the model its table, in `load` or with --data)"
        elif self.aliases:  # They may come back from a sample.
            codes = np.where(np.isnan(codes), self.anonymous._codes(values, empty), codes)
        return self._checked(codes, values, empty, expected)

    def _codes(self, values: pd.Series, empty: np.ndarray, between: bool = False) -> np.ndarray:
        texts = pd.Index(map(str, self.labels))
        codes = np.full(len(values), np.nan)
        if all(isinstance(label, int | float) for label in self.labels):
            numbers, known = as_numbers(values), np.array(self.labels, float)
            if between and len(known) == 2:
                codes = (numbers - known[0]) / (known[1] - known[0])
            else:
                codes = label_codes(pd.Index(known), numbers)
        if np.isnan(codes[~empty]).any():
            codes = np.where(np.isnan(codes), label_codes(texts, values.astype(str)), codes)
        return codes

    def _checked(
        self, codes: np.ndarray, values: pd.Series, empty: np.ndarray, expected: str
    ) -> np.ndarray:
        if len(odd := values[~np.isfinite(codes) & ~empty]):
            where = f" (row {odd.index[0]})" if len(values) > 1 else ""
            raise InputError(f"{self.name!r} must be {expected}, not {odd.tolist()[0]!r}{where}.")
        return np.where(empty, np.nan, codes)

    def decode(self, values: np.ndarray) -> Any:
        """The inverse of `encode`: return an array of the user's labels, dates or numbers."""
        if self.dates is not None:
            return as_dates(values, self.dates)
        if not self.labels:
            whole = self.whole and (values % 1 == 0).all()
            return values.clip(-(2**62), 2**62).astype(int) if whole else values
        if ((values % 1 == 0) & (values >= 0) & (values < len(self.labels))).all():
            return pd.Series(self.labels).to_numpy()[values.astype(int)]
        first, second = self.labels
        return first + values * (second - first)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """Return the nearest numbers that it can take."""
        if self.floor is not None or self.ceiling is not None:
            values = np.clip(values, self.floor, self.ceiling)
        if self.grid:
            places = np.interp(values, self.grid, np.arange(len(self.grid)))
            return np.take(self.grid, (places + 0.5).astype(int))
        return np.floor(values + 0.5) if self.whole else values

    def within_data(self, values: np.ndarray) -> np.ndarray:
        if self.grid:
            return values.clip(self.grid[0], self.grid[-1])
        return values.clip(*self.inner or (self.low, self.high))

    def unrounded(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw evenly among the numbers whose `nearest` are these."""
        nudge = rng.uniform(1e-6, 1 - 1e-6, len(values)) - 0.5
        if not self.grid:
            return values + nudge
        places = np.arange(len(self.grid))
        return np.interp(np.interp(values, self.grid, places) + nudge, places, self.grid)

    def at_a_bound(self, values: np.ndarray) -> np.ndarray:
        return np.isin(values, [end for end in (self.floor, self.ceiling) if end is not None])

    def piles(self, values: np.ndarray) -> tuple[bool, bool]:
        """Return whether `values` pile up on the floor, and whether on the ceiling."""

        def piled(bound: float | None, inwards: int) -> bool:
            if bound is None:
                return False
            on_it, beside = (values == bound).sum(), (values == bound + inwards).sum()
            enough = on_it >= max(BOUND_ROWS, BOUND_SHARE * len(values))
            return bool(enough and on_it > PILE * beside * self.whole)

        return piled(self.floor, 1), piled(self.ceiling, -1)

    def caution(self, values: np.ndarray) -> list[str]:
        """Return a note if any of `values` lies far outside the data."""
        if max(self.low - values.min(), values.max() - self.high) <= FAR * (self.high - self.low):
            return []
        ends = self.decode(np.array([self.low, self.high], float)).tolist()
        low, high = (f"{end:g}" if self.dates is None else end for end in ends)
        return [
            f"The value of {self.name!r} lies far outside the data, which run from about {low} "
            f"to {high}. The answer is an extrapolation."
        ]
