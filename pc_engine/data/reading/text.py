"""Text, cut into a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from clevercsv import Detector

from ...errors import InputError
from .grid import Grid, matches, named
from .limits import MAX_COLUMNS, check_shape
from .matrices import refuse_matrix
from .ragged import uneven

SEPARATORS = "\t;|, "
# The dialect is judged on this many lines, or on fewer if they would pass this many characters.
SAMPLE_LINES, SAMPLE_CHARACTERS = 100, 20_000
LONGEST_LINE = 40 * MAX_COLUMNS
GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
LABEL_WORDS = 3
# In quote marks, these may be Namibia, a name and a genotype.
EMPTY_WORDS = "(?i:na|nan|null)"
SETTLE_QUOTES = (
    """Give `quote` (--quote): 'none' if quote marks are text, or '"' if they enclose cells."""
)


def split(
    text: str, separator: str | None, quote: str | None, notes: list[str]
) -> tuple[Grid, str]:
    """Return the cells, and the separator."""
    if separator is not None and len(separator := separator.replace(r"\t", "\t")) != 1:
        raise InputError(f"The separator must be one character, not {separator!r}.")
    if "\0" in text or not text or text.isspace():
        raise InputError("It is empty, or it is not text in UTF-8, UTF-16 or Windows-1252.")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n ")
    check_shape(text.count("\n") + 1, 1)
    mark = quote or '"'
    # Python's reader drops the quote marks, so a NUL, which no text has, stands in for them.
    if quote != "none" and mark in text:
        text = re.sub(f"{mark}(?={EMPTY_WORDS}{mark})", f"{mark}\0", text)
    refuse_matrix(lines := text.split("\n"))
    sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))
    separator = separator or _separator(sample)
    if separator == " ":
        grid = _aligned(lines, sample, quote, notes)
    else:
        grid = _cut(lines, separator, quote, notes)
    return _with_quoted(grid, lines, mark) if "\0" in text else grid, separator


def _with_quoted(grid: Grid, lines: list[str], mark: str) -> Grid:
    """Take the NULs out of the cells, and keep what they say."""
    some = "\n".join(islice((line for line in lines if "\0" in line), SAMPLE_LINES))
    return replace(
        grid,
        cells=pc.replace_substring(grid.cells, "\0", ""),
        quoted=np.asarray(pc.starts_with(grid.cells, "\0")),
        all_quoted=not re.search(r"\w", re.sub(f"{mark}[^{mark}]*{mark}", "", some)),
    )


def _separator(sample: list[str]) -> str:
    enough = max(5, SAMPLE_CHARACTERS // max(map(len, sample)))
    text = "\n".join(line[:LONGEST_LINE].strip(" ") for line in sample[:enough]).replace("\0", "")
    # CleverCSV takes each space of padding for a separator, and quadratic time on a long word.
    text = re.sub(r" ?([\t;|,]) ?", r"\1", re.sub(" +", " ", text))
    text = re.sub(r"""[^\s;|,"']{60,}""", "word", text)
    dialect = Detector().detect(text, delimiters=list(SEPARATORS))
    if dialect is None:
        raise InputError("More than one separator fits. Give yours as `separator` (--separator).")
    if dialect.delimiter == " " and _may_be_labels(sample):
        name, *rows = (len(line.split()) for line in sample)
        if name == 1 and len(set(rows)) > 1 and not re.search(r"\d", text):
            return "\t"
        raise InputError(
            "Its lines differ in their counts of words, so they may be one column of labels. Give "
            "`separator` (--separator): a tab if they are, or a space if that separates columns."
        )
    return dialect.delimiter or ","


def _may_be_labels(sample: list[str]) -> bool:
    """Cut at their spaces, the shorter of such lines would pass for titles and notes."""
    widths = [len(line.split()) for line in sample]
    is_table = any(re.search(r'\S  +\S|"|\d\S* \S*\d', line) for line in sample)
    return not is_table and len(set(widths)) > 1 and _commonest(widths)[1] <= LABEL_WORDS


def _reader(
    lines: Iterable[str], separator: str, quote: str | None, strict: bool = False
) -> Iterator[list[str]]:
    return csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quotechar=None if quote == "none" else quote or '"',
        skipinitialspace=True,
        strict=strict,
    )


def _cut(lines: list[str], separator: str, quote: str | None, notes: list[str]) -> Grid:
    ends = [0]  # The last line of each row: a quoted cell may run over several.

    def rows() -> Iterator[list[str]]:
        for row in (reader := _reader(lines, separator, quote)):
            ends.append(reader.line_num)  # type: ignore[attr-defined]
            yield row

    try:
        grid = replace(Grid.of(rows()), lines=np.array(ends[:-1]) + 1)
    except csv.Error:
        raise InputError(
            f"A cell in line {ends[-1] + 1} has over {csv.field_size_limit():,} characters. "
            "If it opens with a stray quote mark, give `quote` (--quote) as 'none'."
        ) from None
    if len(long := np.flatnonzero(np.diff(ends) > 1)):
        width = _commonest(grid.widths.tolist())[1]
        for row in long:
            own = lines[ends[row] : ends[row + 1]]
            if not _closed(own, separator, quote) or (not quote and _rows(own, separator, width)):
                raise InputError(
                    f"A quote mark in line {ends[row] + 1} joins it to the lines up to "
                    f"{ends[row + 1]}. If it is a stray, remove it. {SETTLE_QUOTES}"
                )
        if not quote:
            joined = np.setdiff1d(np.arange(1, len(lines) + 1), grid.lines)
            notes.append(f"Read as the rest of a quoted cell: {named(joined)}.")
    return grid


def _closed(lines: list[str], separator: str, quote: str | None) -> bool:
    """Return whether each quote is closed, and at the end of its cell."""
    try:
        return bool(list(_reader(lines, separator, quote, strict=True)))
    except csv.Error:
        return False


def _rows(lines: list[str], separator: str, width: int) -> bool:
    """Return whether these lines would also pass for rows of their own."""
    widths = [len(row) for row in _reader(lines, separator, "none") if row]
    return widths.count(width) >= max(2, len(widths) / 2)


def _commonest(widths: Iterable[int]) -> tuple[int, int]:
    """Return how many rows have the usual width, and that width."""
    return max((count, width) for width, count in Counter(widths).items() if width)


def _aligned(lines: list[str], sample: list[str], quote: str | None, notes: list[str]) -> Grid:
    """Cut at spaces, or at wider gaps if cells have spaces. Empty cells need their positions."""
    by_space = _commonest(len(row) for row in _reader(map(str.strip, sample), " ", quote))
    by_gap = _commonest(len(GAP.split(line)) for line in sample)
    # The words of a comment are no cells, but a header's first name may be #.
    top = int(len(lines[0].split()) == by_space[1])
    lines = [*lines[:top], *("#" if line.startswith("# ") else line for line in lines[top:])]
    if by_gap[1] > 1 and by_gap[0] >= by_space[0]:
        grid = _cut([GAP.sub("\t", line.strip()) for line in lines], "\t", quote, notes)
    else:
        grid = _cut([line.strip() for line in lines], " ", quote, notes)
    rows = grid[(grid.widths > 1) | ~matches(grid.column(0), "#?")]
    width = _commonest(rows.widths.tolist())[1]
    first, last = np.flatnonzero(rows.widths == width)[[0, -1]]
    while last + 1 < len(rows) and "  " in lines[rows.lines[last + 1] - 1]:
        last += 1
    if not len(odd := rows.lines[first : last + 1][rows.widths[first : last + 1] != width]):
        return grid
    first -= bool(first and rows.widths[first - 1] >= width - 1)
    numbers = rows.lines[first : last + 1].tolist()
    block = io.StringIO("\n".join(lines[number - 1] for number in numbers))
    fixed = pd.read_fwf(block, header=None, dtype=str, na_filter=False, infer_nrows=len(numbers))
    halved = fixed.iloc[0, 1:].eq("").any()  # Spaces inside cells lie above each other.
    if fixed.shape[1] < width or halved or fixed.stack().str.contains("  ").any():
        raise uneven(odd[0], width)
    placed = dict(zip(numbers, fixed.to_numpy().tolist(), strict=True))
    cells = (placed.get(number) or grid.row(i) for i, number in enumerate(grid.lines))
    return replace(Grid.of(cells), lines=grid.lines)
