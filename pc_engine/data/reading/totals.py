"""Totals and subtotals among the rows. Their numbers show what they are, or their label does."""

import re
from math import isclose

import numpy as np
import pandas as pd

from ...errors import InputError
from .cells import Column
from .grid import matches, named

# A label that hardly means anything else.
TOTAL = r"(grand |sub[- ]?)?totals?"
# Labels that mark a total if the numbers add up, such as "Total North" or "All ages".
MARKED = (
    r"(?i)(.*\b)?((sub)?tota(ls?|le|al|ux)|sum|overall|(ins)?gesamt\w*|\w*summe|\w*ergebnis)\b.*"
    r"|all\b.*|.+ (average|count)|.*[合小总總][計计].*"
)
# What a spreadsheet puts beside a group's name, for its subtotal.
OF_GROUP = re.compile(r"(?i)^(sub-?)?total:? (for |of )?| ((sub-?)?total|sum|average|count)$")
# Labels are sought in this many columns with words, and heeded without a sum in the leftmost.
SOUGHT, HEEDED = 8, 3
# Rows this many times as large as all others may be totals of parts that the file lacks.
DWARFING = 1.5
# A labelled total may miss its sum by this share, through rounding. One with no label may not.
ROUNDED, EXACT = 5e-3, 1e-9
# Chance gives a sum of few numbers in some column, but hardly in most, and hardly one of many.
FEW_TERMS, MANY_TERMS = 4, 20
# Totals are at most this share of the rows.
MOST_ROWS = 2 / 3
# Totals nest at most this deep, and this share of them must add up.
LEVELS, NEARLY_ALL = 5, 0.8


@np.errstate(over="ignore", invalid="ignore")
def find_totals(columns: list[Column], choice: str | None, notes: list[str]) -> np.ndarray:
    """Return which rows to skip. `choice` is "skip" if those that do not add up are totals too."""
    lines, numeric = columns[0].lines, [column for column in columns if column.numeric]
    worded = [column for column in columns if column.stray.any()][:SOUGHT]
    marks = {column: column.words(MARKED)[column.codes] for column in worded}
    summed, doubtful, kept, heeded = np.zeros((4, len(lines)), bool)
    for column in marks.keys() & columns[:HEEDED]:
        heeded |= marks[column]
    for column, marked in marks.items():
        labelled = marked & _named_as_totals(column) if marked.any() else marked
        blank = column.missing[column.codes] & (not column.numeric)
        for rows in (x for x in (marked, labelled, blank) if 0 < x.mean() <= MOST_ROWS):
            if (found := _adding_up(column, rows, heeded & ~marked, numeric)).any():
                summed, doubtful = summed | found, doubtful | rows & marked
                break
        if not labelled.any():
            continue
        if _dwarf_the_rest(labelled, numeric):
            doubtful |= labelled
        elif column in columns[:HEEDED]:
            (kept if _is_ordinary_label(column, labelled) else doubtful)[labelled] = True
    summed |= _sum_of_the_rest(numeric, ~summed & ~doubtful)
    if (doubtful := doubtful & ~summed).any() and choice is None:
        raise InputError(
            f"A label marks a total in {named(lines[doubtful])}, but the rows do not add up to it. "
            "Give `totals` (--totals): 'skip' if it sums up other rows, or 'keep' if it is data."
        )
    if (skipped := summed | doubtful).any():
        notes.append(f"Skipped {named(lines[skipped])} (a total; see `totals`, --totals).")
    if (kept := kept & ~skipped).any():
        notes.append(f"Kept as data, although labelled as a total: {named(lines[kept])}.")
    return skipped


def _adding_up(
    labels: Column, rows: np.ndarray, other_totals: np.ndarray, numeric: list[Column]
) -> np.ndarray:
    """Return those of `rows` that are sums, if nearly all of them are in some column."""
    found, columns, terms_by_column = np.zeros(len(rows), bool), 0, []
    for column in numeric:
        given = (numbers := _finite(column))[column.codes[rows]]
        columns += given.any()
        if not _could_be_sums(given, column):
            continue
        values = numbers[column.codes]
        beside = _sums_beside(np.where(other_totals, 0, values), rows)
        by_turn = _sums_by_turn(values, rows, labels.codes)
        for fits, terms in beside, by_turn:
            terms = terms[rows & (values != 0) & fits]
            if len(terms) >= NEARLY_ALL * np.count_nonzero(given) and terms.max() > 1:
                # A 0 sums the nothing above it, which is too little for a row with no label.
                found |= fits & ((values != 0) | ~labels.missing[labels.codes])
                terms_by_column.append(terms[terms > 1].sum())
                break
    agreeing, most = len(terms_by_column), max(terms_by_column, default=0)
    in_most = most >= FEW_TERMS and 2 * agreeing >= columns
    return found & (most >= MANY_TERMS or in_most or agreeing == columns > 1)


def _finite(column: Column) -> np.ndarray:
    return np.where(np.isfinite(numbers := column.estimates), numbers, 0)


def _could_be_sums(given: np.ndarray, column: Column) -> bool:
    """Many totals are plainly larger than a row. A number that they share may be a label's code."""
    if not given.any() or (len(given) > 2 and np.ptp(given) == 0):
        return False
    usual = np.average(np.abs(_finite(column)), weights=column.counts)
    return len(given) < MANY_TERMS or bool(np.abs(given).mean() > 1.1 * usual)


def _sums_beside(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which of `rows` sum those above or below, up to the next, and how many they sum.

    Totals that add up then stop being bounds, so that those of the next level reach past them.
    """
    parts = np.where(rows, 0, values)
    sums, counts = (np.r_[0, x.cumsum()] for x in (parts, parts != 0))
    fits, terms = np.zeros(len(rows), bool), np.zeros(len(rows), int)
    for _ in range(LEVELS):
        places = np.flatnonzero(rows & ~fits)
        bounds = np.r_[0, places, len(rows)]
        runs, sizes = np.diff(sums[bounds]), np.diff(counts[bounds])
        above, below = (np.isclose(x, values[places], ROUNDED, 0) for x in (runs[:-1], runs[1:]))
        fits[places], terms[places] = above | below, np.where(above, sizes[:-1], sizes[1:])
        if not fits[places].any():
            break
    return fits, terms


def _sums_by_turn(
    values: np.ndarray, rows: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same, if the k-th total sums the k-th row of each other label, wherever those are."""
    turns = pd.Series(labels).groupby(labels).cumcount().to_numpy()
    parts = np.where(rows, 0, values)
    sums, counts = (np.bincount(turns, x)[turns] for x in (parts, parts != 0))
    return rows & np.isclose(sums, values, ROUNDED, 0), counts


def _sum_of_the_rest(numeric: list[Column], among: np.ndarray) -> np.ndarray:
    """Return the row, with any label or none, that sums the others in half of the columns."""
    votes, everywhere = np.zeros(len(among), int), among.all()
    needed = np.full(len(among), max(2, len(numeric) / 2))
    for column in numeric:
        counts = column.counts if everywhere else np.bincount(column.codes, among)
        values = np.where(counts > 0, _finite(column), 0)
        top = np.abs(values).argmax()
        if counts[top] > 1 or not isclose(values @ counts / 2, values[top], rel_tol=EXACT):
            continue
        row, terms = (column.codes == top) & among, counts[values != 0].sum() - 1
        votes[row] += terms >= FEW_TERMS
        if terms >= MANY_TERMS:
            needed[row] = len(numeric) / 2
    return votes >= needed


def _named_as_totals(column: Column) -> np.ndarray:
    """Return the rows called "Total", or "North Total" beside "North", or "All" at an end."""
    texts, codes = pd.Index(column.texts.to_pandas()), column.codes
    groups = texts.get_indexer(texts.str.replace(OF_GROUP, "", regex=True))[codes]
    beside = (groups != codes) & ((groups == np.roll(codes, 1)) | (groups == np.roll(codes, -1)))
    margin = (texts.isin(["All", "Overall"]) & (column.counts == 1))[codes]
    margin[1:-1] = False
    return matches(column.texts, rf"(?i){TOTAL}\.?:?")[codes] | beside | margin


def _dwarf_the_rest(rows: np.ndarray, numeric: list[Column]) -> bool:
    """Whether `rows` are the fewer, and in some column far above all others, as no code is."""
    if rows.mean() > 0.5:
        return False
    for values in (_finite(column)[column.codes] for column in numeric):
        own, largest = values[rows], values[~rows].max()
        if np.ptp(own) and own.min() > largest > 0 and own.mean() > DWARFING * largest:
            return True
    return False


def _is_ordinary_label(column: Column, rows: np.ndarray) -> bool:
    """A "total" hip replacement follows another. So do the totals by sex, in even blocks."""
    follows = (rows[1:] & (column.codes[1:] == column.codes[:-1])).any()
    even = len(column.counts) > 2 and np.ptp(column.counts) == 0
    return bool(follows and not (even and len(set(np.diff(np.flatnonzero(rows)))) <= 2))
