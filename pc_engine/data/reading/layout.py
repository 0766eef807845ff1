"""Find the table in a grid. Each line becomes a row, is named as skipped, or is refused."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..spreadsheets import unguarded
from .grid import Grid, filled, matches, named
from .numbers import is_empty_mark, is_number
from .totals import TOTAL

# The header is sought in this many rows at the top, and statistics in this many at the end.
HEAD, TAIL = 100, 12
RULE = r"-+|[-=:+_ ]{3,}|```\w*"
YEAR, FEW_YEARS = r"(1[89]|20)\d\d", 0.05
REMARK = r"(?i)(sources?|notes?): .*"
SUMMARY = rf"{TOTAL}|sum|average|avg|mean|median|(standard|std\.?|st\.?) ?(dev(iation)?|error)"
# These may as well name a row: SD is also South Dakota.
STATISTIC = r"s\.?[de]|sem|std|var(iance)?|(min|max)(imum)?|range|iqr|count|n|(25|50|75)%"


def body(
    grid: Grid, header: int | None, footer: int | None, notes: list[str]
) -> tuple[list[str], Grid]:
    """Return the names, and the rows under them."""
    skipped: list[str] = []

    def without(rows: Grid, unwanted: np.ndarray, reason: str) -> Grid:
        if unwanted.any():
            skipped.append(f"{named(rows.lines[unwanted])} ({reason})")
        return rows[~unwanted]

    has_text = filled(grid.cells)
    rows = without(grid, grid.count(has_text) == 0, "empty")
    rows = without(rows, rows.count(has_text & ~matches(grid.cells, RULE)) == 0, "a rule")
    if not len(rows):
        raise InputError("It has no rows.")
    rows = without(rows, _is_comment(rows, rows.count(has_text), header), "a comment")
    names = []
    if line := _header(rows[:HEAD], notes) if header is None else header:
        if line not in rows.lines:
            raise InputError(f"Line {line} has no names, so it cannot be the header.")
        rows = without(rows, rows.lines < line, "above the header")
        names, rows = rows.row(0), rows[1:]
        rows = without(rows, _repeats(rows, names), "the header again")
    if footer is not None:
        rows = without(rows, np.arange(len(rows)) >= len(rows) - footer, "the footer")
    elif len(rows):
        remark = _is_remark(rows, rows.count(has_text))
        reason = "a note or a summary; `footer` (--footer) of 0 keeps such lines"
        rows = without(rows, np.minimum.accumulate(remark) | _closing(rows, remark), reason)
    if names and len(rows) > 2:
        rows = without(rows, (rows.lines == rows.lines[0]) & _is_units(rows[:HEAD]), "units")
    if not len(rows):
        raise InputError("The table has 0 rows: no data.")
    if skipped:
        notes.append(f"Skipped {'; '.join(skipped)}.")
    return _names(names, rows, notes), rows


def _is_comment(rows: Grid, counts: np.ndarray, header: int | None) -> np.ndarray:
    first, usual = rows.column(0), np.median(counts)
    marked = matches(first, "# .*") & (counts < usual)
    alone = matches(first, "#.*") & (rows.widths == 1) & (usual > 1)
    return (marked | alone) & (rows.lines != header)


def _kinds(rows: Grid) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the cells, which of them are numbers and which are words: each (rows, columns)."""
    cells = rows.column(np.arange(rows.widths.max()))
    text, number = np.asarray(cells).reshape(len(rows), -1), is_number(cells)
    word = ~number & ~is_empty_mark(cells)
    return text, number.reshape(text.shape), word.reshape(text.shape)


def _header(head: Grid, notes: list[str]) -> int:
    """Return the line that has words over the columns of numbers, or 0 if there is no header."""
    text, number, word = _kinds(head)
    used = (text != "").any(axis=0)
    counts = (text[:, used][:, 1:] != "").sum(axis=1) + 1  # An index has no name.
    usual = np.median(counts)
    # A title fills few cells, and a comment that has separators in it fills the wrong number.
    comment = matches(head.column(0), "# .*") & (counts != usual)
    full = (counts >= max(min(2, counts.max()), usual * 2 / 3)) & ~comment
    if not full.any():
        return 0
    text, number, word, counts, lines = (x[full] for x in (text, number, word, counts, head.lines))
    lower = slice(max(1, min(len(lines) // 2, 10)), None)
    numeric = number[lower].sum(axis=0) > word[lower].sum(axis=0)
    words, numbers = word[:, numeric].sum(axis=1), number[:, numeric].sum(axis=1)

    heading = (words >= max(1, numeric.sum() / 2)) & ((numbers == 0) | (lines == lines[0]))
    row = np.minimum.accumulate(heading).sum() - 1
    if row > 0 and lines[row - 1] + 1 == lines[row] and counts[row - 1] >= counts[row]:
        raise InputError(
            f"Lines {lines[row - 1]} and {lines[row]} both look like headers. Give the number of "
            "the one with the names as `header` (--header)."
        )
    # With no words over numbers to go by, a title passes for names, and one name for a title.
    title = not numeric.any() and len(lines) > 2 and lines[1] - lines[0] > lines[2] - lines[1]
    one_name = bool(usual == 2 and lines[0] - 1 in head.lines[head.widths == 1])
    if row < 0 and (title or one_name or (words[0] and numbers[0])):
        raise InputError(
            f"Line {lines[0]} may or may not be the header. Give `header` (--header): the number "
            "of the line with the names, or 0 if there is none."
            + " If there is only one column, give a tab as `separator` (--separator)."
            * one_name
        )
    if row < 0 and not (words[0] or _are_years(text[:, numeric]) or _reads_as_names(text, numeric)):
        notes.append("The first row looks like data, so the columns are called X1, X2 and so on.")
        return 0
    if numbers[row := max(row, 0)]:
        notes.append(
            f"Line {lines[row]} has numbers, and was read as the header. If it is a row, give "
            "`header` (--header) as 0."
        )
    return int(lines[row])


def _are_years(text: np.ndarray) -> bool:
    """Whether the first row has years in their order, over columns that mostly hold none."""
    years = matches(pa.array(text.ravel(), pa.string()), YEAR).reshape(text.shape)
    first = text[0, years[0]].tolist()
    in_order = sorted(set(first)) in (first, first[::-1])
    most = len(first) >= max(2, text.shape[1] / 2)
    return bool(most and in_order and len(text) > 1 and years[1:, years[0]].mean() < FEW_YEARS)


def _reads_as_names(text: np.ndarray, numeric: np.ndarray) -> bool:
    """Judge a first row with no word over numbers: names count from 0 or 1, or do not recur."""
    first = [cell for cell in text[0] if cell]
    counting = ([str(i) for i in range(start, start + len(first))] for start in (0, 1))
    if len(first) > 2 and first in counting:
        return True
    below = [(column[0], set(column[1:])) for column in text.T[~numeric] if column[0]]
    new = [name not in labels for name, labels in below if 2 * len(labels) < len(text) - 1]
    return all(new) if new else not numeric.any()


def _repeats(rows: Grid, names: list[str]) -> np.ndarray:
    """Files that were joined repeat their header."""
    same = np.arange(len(rows))
    for place, name in enumerate(names):
        if len(same):
            same = same[np.asarray(pc.equal(rows[same].column(place), pa.scalar(name)))]
    return np.isin(np.arange(len(rows)), same)


def _is_remark(rows: Grid, counts: np.ndarray) -> np.ndarray:
    first, usual = rows.column(0), np.median(counts)
    alone = matches(first, r".*\pL.*") & (rows.widths == 1)
    phrase = matches(first, r".*\pL.* .*|.* .*\pL.*") & (counts == 1)
    return (alone | phrase | matches(first, REMARK)) & (counts < usual)


def _closing(rows: Grid, remark: np.ndarray) -> np.ndarray:
    """Return the remarks and the rows of statistics that close the table."""
    summary, statistic, total = np.zeros((3, len(rows)), bool)
    for column in map(rows.column, (0, 1)):
        for found, pattern in (summary, SUMMARY), (statistic, STATISTIC), (total, TOTAL):
            places = np.flatnonzero(matches(column, rf"(?i)({pattern})\.?( \(.*\))?:?"))
            labels = column.take(places).to_pylist()
            times = Counter(labels)  # One that recurs is a label, such as a grade of "average".
            found[places] |= np.array([times[x] <= 2 for x in labels], bool)
    after_summary = np.maximum.accumulate(summary & (np.arange(len(rows)) >= len(rows) - TAIL))
    closing = np.minimum.accumulate((remark | summary | statistic & after_summary)[::-1])[::-1]

    # What is left may end in statistics too: unknown ones, or ones that could name a row.
    kept = np.flatnonzero(~closing)
    doubtful = np.minimum.accumulate(statistic[kept[::-1]]).sum()
    near_end = kept[len(kept) - min(TAIL, len(kept) // 4) :]
    if total.sum() > 1:  # Subtotals have rows after them.
        near_end = near_end[~total[near_end]]
    if doubtful >= (1 if (summary & closing).any() else 2) or summary[near_end].any():
        start = min([*near_end[summary[near_end]], *kept[len(kept) - doubtful :]])
        raise InputError(
            f"From line {rows.lines[start]} on, rows may be data or statistics. Give `footer` "
            f"(--footer): how many closing rows to skip, from 0 to {len(rows) - start}."
        )
    return closing


def _is_units(head: Grid) -> bool:
    """Return whether the first row has words over the numbers, no number, and no known label."""
    text, number, word = _kinds(head)
    recurs = (text[1:] == text[0]).any(axis=0) & word[0]
    over_numbers = word[0, number.mean(axis=0) > 0.5]
    return bool(over_numbers.any() and not number[0].any() and not recurs.any())


def _names(header: list[str], rows: Grid, notes: list[str]) -> list[str]:
    """Return a name for each column up to the last, and "" for one with no name and no cells."""
    names = [unguarded(" ".join(name.split())) for name in header]
    names += [""] * (rows.widths.max() - len(names))
    used = [j for j, name in enumerate(names) if name or filled(rows.column(j)).any()]
    if not header:
        numbers = {j: f"X{i + 1}" for i, j in enumerate(used)}
        return [numbers.get(j, "") for j in range(used[-1] + 1)]
    names = names[: used[-1] + 1]
    if not names[-1]:
        last, short = filled(rows.column(used[-1])), len(names) - len(header)
        row_names = short == 1 and len(rows.column(0).unique()) == len(rows)
        if not last.all() or (short > 0 and not row_names):
            raise InputError(
                f"Line {rows.lines[last.argmax()]} has more cells than the header has names. Put "
                "quotes around a cell that holds the separator, or name the column."
            )
        if row_names:
            notes.append("The header is one name short, so the first column names the rows.")
            names = ["", *names[:-1]]
    places = {j: i for i, j in enumerate(used)}
    return [
        name or (f"Unnamed: {places[j]}" if j in places else "") for j, name in enumerate(names)
    ]
