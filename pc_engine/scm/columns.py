"""One column of a table as a model sees it: numbers, or the index of each label."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.encoding import Encoder
from ..data.tables import as_numbers, label_codes, without_blanks
from ..errors import InputError, listed

# A value further outside the data than this share of their range is far from them.
FAR = 0.25
FEW_VALUES = 12


@dataclass(frozen=True)
class Column:
    """A variable, and the values that it can take.

    Attributes:
        position: Its place in a state, which is an array of shape (rows, variables).
        low, high: The ends of the data.
        centre, scale: What turns it into an input of its children.
        labels: Its values, if it is a category or has only two.
        floor, ceiling: The bounds of any answer.
        whole: Whether answers are whole numbers.
        grid: The only numbers that it takes, if they are few and have gaps.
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

    @classmethod
    def plain(cls, name: Hashable, position: int, values: np.ndarray, standardise: bool) -> Self:
        """A number without bounds."""
        column = cls(name, position, float(values.min()), float(values.max()))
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
    def of_numbers(cls, name: Hashable, position: int, values: np.ndarray) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        whole = bool((distinct % 1 == 0).all() and np.abs(distinct).max() < 2**53)
        if len(distinct) == 2:
            return cls.of_labels(name, position, distinct.astype(int if whole else float).tolist())
        column = cls.plain(name, position, values, standardise=True)
        low, high = column.low, column.high
        # Data that come near 0 or 1 and never pass it, or that pile up at an end, have a bound.
        piled = counts[[0, -1]] >= min(max(5, len(values) / 50), len(values))
        floor = low if piled[0] else 0.0 if 0 <= low <= FAR * (high - low) else None
        ceiling = high if piled[1] else 1.0 if floor == 0 and 1 - FAR <= high <= 1 else None
        few = len(distinct) <= min(FEW_VALUES, len(values) / 5)
        gaps = not whole or np.diff(distinct).min(initial=2) > 1
        grid = distinct.tolist() if few and gaps else []
        return replace(column, floor=floor, ceiling=ceiling, whole=whole, grid=grid)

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
        if not self.labels:
            return self._checked(as_numbers(values), values, empty, "a finite number")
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
        return self._checked(codes, values, empty, f"one of {listed(self.labels)}")

    def _checked(
        self, codes: np.ndarray, values: pd.Series, empty: np.ndarray, expected: str
    ) -> np.ndarray:
        if len(odd := values[~np.isfinite(codes) & ~empty]):
            where = f" (row {odd.index[0]})" if len(values) > 1 else ""
            raise InputError(f"{self.name!r} must be {expected}, not {odd.tolist()[0]!r}{where}.")
        return np.where(empty, np.nan, codes)

    def decode(self, values: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """Return labels, or the nearest numbers that the column can take.

        With `rng`, numbers are rounded at random, so that a small change survives on average.
        """
        if self.labels:
            return pd.Series(self.labels).to_numpy()[values.astype(int)]
        if self.floor is not None or self.ceiling is not None:
            values = np.clip(values, self.floor, self.ceiling)
        if not (self.grid or self.whole):
            return values
        nudge = 0.5 if rng is None else rng.uniform(1e-6, 1 - 1e-6, len(values))
        if self.grid:
            places = np.interp(values, self.grid, np.arange(len(self.grid)))
            values = np.take(self.grid, (places + nudge).astype(int))
        return np.floor(values + nudge).clip(-(2**62), 2**62).astype(int) if self.whole else values

    def caution(self, values: np.ndarray) -> list[str]:
        """Return a note if any of `values` lies far outside the data."""
        if max(self.low - values.min(), values.max() - self.high) <= FAR * (self.high - self.low):
            return []
        low, high = self.labels or (self.low, self.high)
        return [
            f"The value of {self.name!r} lies far outside the data, which run from {low:g} to "
            f"{high:g}. The answer is an extrapolation."
        ]
