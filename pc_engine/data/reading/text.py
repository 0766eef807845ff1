"""Text, cut into a grid of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pandas as pd

from ...errors import InputError
from .limits import check_shape

# On a tie the first wins: a comma may be a decimal mark, and a space part of a cell.
SEPARATORS = "\t;|, "
SAMPLE = 200
GAP = re.compile(r"(?<=\S) {2,}(?=\S)")


def split(text: str, separator: str | None) -> tuple[pd.DataFrame, str]:
    """Return one row of cells for each line, and the separator."""
    if separator is not None and len(separator := separator.replace(r"\t", "\t")) != 1:
        raise InputError(f"The separator must be one character, not {separator!r}.")
    if "\0" in text or not text.strip():
        raise InputError("It is empty, or it is not text in UTF-8, UTF-16 or Windows-1252.")
    stream = io.StringIO(text, newline=None)
    sample = list(islice(filter(str.strip, stream), SAMPLE))
    text = stream.getvalue()
    separator = separator or max(SEPARATORS, key=lambda one: _agreement(sample, one))
    if separator == " ":
        return _aligned(text, sample), separator
    return _cut(text, separator, max(_widths(sample, separator))), separator


def _widths(lines: list[str], separator: str) -> list[int]:
    trimmed = (line.strip(" \n") + "\n" for line in lines)
    return [len(row) for row in csv.reader(trimmed, delimiter=separator, skipinitialspace=True)]


def _agreement(lines: list[str], separator: str) -> int:
    """Return how many lines it cuts into the same number of cells, two or more."""
    if separator == " " and (text := "".join(lines)).count("\t") + len(
        re.findall(r"[,;|] |[^\d\s][,;]|[,;]\D", text)
    ) >= len(lines):
        return 0  # These spaces pad another separator.
    widths = _widths(lines, separator)
    if separator == " ":
        widths = max(widths, _widths(_gaps(lines), "\t"), key=_commonest)
    return _commonest(widths)


def _commonest(widths: list[int]) -> int:
    width, count = Counter(widths).most_common(1)[0]
    return count if width > 1 else 0


def _gaps(lines: list[str]) -> list[str]:
    return [GAP.sub("\t", line) for line in lines]


def _cut(text: str, separator: str, width: int) -> pd.DataFrame:
    check_shape(text.count("\n"), width)
    return pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        header=None,
        names=range(width),
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )


def _aligned(text: str, sample: list[str]) -> pd.DataFrame:
    """Cut at spaces, or at wider gaps if cells have spaces. Empty cells need their positions."""
    lines = text.splitlines()
    plain, wide = _widths(sample, " "), _widths(_gaps(sample), "\t")
    widths, separator, parts = plain, " ", lines
    if _commonest(wide) >= _commonest(plain) > 0 or _commonest(wide) > 0 == _commonest(plain):
        widths, separator, parts = wide, "\t", _gaps(lines)
    cells = _cut("\n".join(part.strip() for part in parts), separator, max(widths))
    counts = cells.ne("").sum(axis=1)
    width = counts[counts > 0].mode().max()
    first, *_, last = [*counts.index[counts == width]] * 2
    if counts.loc[first:last].isin([0, width]).all():
        return cells
    first -= bool(first and counts[first - 1] >= width - 1)
    fixed = pd.read_fwf(
        io.StringIO("\n" * first + "\n".join(lines[first : last + 1])),
        header=None,
        dtype=str,
        na_filter=False,
        infer_nrows=len(lines),
    )
    if fixed.shape[1] < width or fixed.stack().str.contains("  ").any():
        line = counts.loc[first:last].loc[lambda count: ~count.isin([0, width])].index[0] + 1
        raise InputError(f"Line {line} does not have {width} cells. Write NA in empty ones.")
    return fixed
