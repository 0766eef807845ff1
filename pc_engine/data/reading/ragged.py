"""Rows with too few or too many cells, which may have slipped sideways."""

import numpy as np
import pyarrow.compute as pc

from ...errors import InputError
from .cells import Column
from .grid import Grid, filled, named

# A number suits a column if it lies outside its range by at most this share of that range.
MARGIN = 0.25
# If this share of the short rows plainly lack their last cells, the others do too.
NEARLY_ALL = 0.9
# A cell is compared with this many columns on each side.
FARTHEST = 10


def check_ragged(
    rows: Grid, columns: dict[int, Column], trusted: bool, aligned: bool, notes: list[str]
) -> None:
    """`columns` are by their places in a row. If `trusted`, all cells are in their own places."""
    width = max(columns) + 1
    usual = max(width, int(np.median(rows.widths)))
    short, long = rows.widths < width, rows.widths > usual
    if not trusted and aligned and short.any():
        raise uneven(rows.lines[short][0], width)
    if not trusted and (short | long).any():
        shifts = np.where(short, width - rows.widths, np.where(long, usual - rows.widths, 0))
        stays, slipped = _judged(columns, shifts)
        settled = short.any() and (stays[short].mean() >= NEARLY_ALL or _is_trimmed(rows, short))
        if slipped.any() or (short.any() and not settled):
            row = (slipped if slipped.any() else short & ~stays).argmax()
            raise InputError(
                f"Line {rows.lines[row]} has {rows.widths[row]} cell(s), not {width}, which may "
                "have slipped into other columns. Give each empty cell its separator, and quote a "
                "cell that holds one. If rows differ only at their ends, give `ragged` (--ragged) "
                "as 'end'."
            )
    if short.any():
        notes.append(f"Too few cells, so the last were left empty: {named(rows.lines[short])}.")
    if long.any():
        notes.append(f"More separators than in the other rows: {named(rows.lines[long])}.")


def uneven(line: int, width: int) -> InputError:
    """The refusal of text that was cut at its spaces."""
    return InputError(
        f"Line {line} does not have {width} cells. Write NA in empty ones. If spaces do not "
        "separate the cells, give `separator` (--separator)."
    )


def _judged(columns: dict[int, Column], shifts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return whose last cell suits only the column that it is in, and whose only another.

    If any cell of a row has slipped, its last one has. It then belongs up to `shifts` further on.
    """
    stays, slipped = np.ones(len(shifts), bool), np.zeros(len(shifts), bool)
    pending, whole = np.flatnonzero(shifts), shifts == 0
    for place, column in reversed(columns.items()):
        present = ~column.missing[column.codes[pending]]
        rows, pending = pending[present], pending[~present]
        if not len(rows):
            continue
        own, other = _suits(column, rows, column, whole), np.zeros(len(rows), int)
        for home in columns.keys() & range(place - FARTHEST, place + FARTHEST + 1):
            share = (home - place) / shifts[rows]
            if (near := (share > 0) & (share <= 1)).any():
                other = np.maximum(other, near * _suits(column, rows, columns[home], whole))
        stays[rows], slipped[rows] = own > other, own < other
    return stays, slipped


def _suits(source: Column, rows: np.ndarray, home: Column, whole: np.ndarray) -> np.ndarray:
    """Grade cells of `source` against the `whole` rows of `home`.

    A cell gets 2 if it is like them, 0 if it is a word among numbers or the reverse, and else 1.
    """
    codes, seen = source.codes[rows], np.unique(home.codes[whole])
    if not len(seen := seen[~(home.missing | home.no_number)[seen]]):
        return np.full(len(rows), int(home is source))
    values, known = source.estimates[codes], home.estimates[seen][home.number[seen]]
    like = np.array(pc.is_in(source.texts.take(codes), home.texts.take(seen)))
    if len(known):
        margin = MARGIN * np.ptp(known)
        within = (values >= known.min() - margin) & (values <= known.max() + margin)
        like |= within & ((values == values.round()) | (known != known.round()).any())
    same_kind = np.where(source.number[codes], len(known) > 0, len(known) < len(seen))
    return np.where(like, 2, same_kind)


def _is_trimmed(rows: Grid, short: np.ndarray) -> bool:
    """Whether the writer keeps the separators of empty cells, except at the end of a row."""
    ends_filled = filled(rows.cells.take(rows.starts + rows.widths - 1))
    has_gaps = (rows.count(filled(rows.cells)) < rows.widths).any()
    return bool(short.sum() > 1 and ends_filled.all() and has_gaps)
