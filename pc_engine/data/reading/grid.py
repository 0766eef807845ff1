"""Rows of text, each with the number of its line in the file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .limits import check_shape

# Rows pass through Python's strings, which are large, only this many at a time.
BATCH = 500


@dataclass(frozen=True)
class Grid:
    """All cells lie in one array, so that a pattern is tried on a wide table in one call.

    Attributes:
        starts, widths: Where each row's cells begin in `cells`, and how many they are.
        lines: The line on which each row begins, from 1.
        quoted: Which cells spell a word for "empty" in quote marks, if any do.
        all_quoted: Whether the cells beside them have quote marks too, so that those say little.
    """

    cells: pa.Array
    starts: np.ndarray
    widths: np.ndarray
    lines: np.ndarray
    quoted: np.ndarray | None = None
    all_quoted: bool = False

    @classmethod
    def of(cls, rows: Iterable[list[str]]) -> Self:
        rows, parts, widths, widest = iter(rows), [], list[int](), 0
        while batch := list(islice(rows, BATCH)):
            widths += map(len, batch)
            check_shape(len(widths), widest := max(widest, *map(len, batch)))
            parts.append(pc.utf8_trim_whitespace(pa.array(batch, pa.list_(pa.string())).values))
        # The last cell is empty, and stands for every cell that a short row lacks.
        cells = pa.concat_arrays([*parts, pa.array([""])])
        counts = np.array(widths, np.int64)
        return cls(cells, counts.cumsum() - counts, counts, np.arange(1, len(counts) + 1))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return replace(
            self, starts=self.starts[rows], widths=self.widths[rows], lines=self.lines[rows]
        )

    def column(self, place: int | np.ndarray) -> pa.Array:
        """Return the cell at `place` of each row; for many places, row after row."""
        return self.cells.take(self.spots(place))

    def spots(self, place: int | np.ndarray) -> np.ndarray:
        """Return where in `cells` that column lies."""
        inside = place < self.widths[:, None]
        return np.where(inside, self.starts[:, None] + place, len(self.cells) - 1).ravel()

    def row(self, place: int) -> list[str]:
        return self.cells.slice(self.starts[place], self.widths[place]).to_pylist()

    def count(self, marked: np.ndarray) -> np.ndarray:
        """Return how many of each row's cells are `marked`, which has an entry for every cell."""
        before = np.zeros(len(marked) + 1, np.int32)
        np.cumsum(marked, dtype=np.int32, out=before[1:])
        return before[self.starts + self.widths] - before[self.starts]


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Return which cells are `pattern` from end to end."""
    return np.asarray(pc.match_substring_regex(cells, f"^(?s:{pattern})$"))


def filled(cells: pa.Array) -> np.ndarray:
    return np.asarray(pc.not_equal(cells, pa.scalar("")))


def named(lines: np.ndarray, most: int = 12) -> str:
    """Return, for instance, "lines 1-3, 9"."""
    ends = np.flatnonzero(np.diff(lines) > 1)[:most]
    runs = np.split(lines, ends + 1)
    text = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs[:most])
    rest = f" and {len(runs[most]):,} more" if len(runs) > most else ""
    return f"line{'s' * (len(lines) > 1)} {text}{rest}"
