"""A matrix of covariances or correlations, which other programs take in place of a table."""

import re
from contextlib import suppress
from itertools import islice

import numpy as np

from ..tables import refuse_covariances
from .limits import MAX_COLUMNS

# A title, the sample size and the names, or closing notes, take at most this many lines.
OTHER_LINES = 10
SEPARATORS = (r"[\t;|]", ",", r"\s\s+", r"\s")


def refuse_matrix(lines: list[str]) -> None:
    """Refuse lines whose numbers are such a matrix: all of it, or either triangle."""
    if len(lines) > MAX_COLUMNS + OTHER_LINES:
        return
    lines = list(filter(str.strip, lines))
    ends = lines[:OTHER_LINES] + lines[-OTHER_LINES:]
    for separator in SEPARATORS:
        if all(len(re.split(separator, line)) < len(lines) - 2 * OTHER_LINES for line in ends):
            continue  # Far longer than it is wide.
        upwards = (_numbers(line, separator) for line in reversed(lines[-OTHER_LINES:]))
        end = list(islice(filter(None, upwards), 2))
        if len(end) == 2 and len(end[0]) <= len(lines) and _ends_a_matrix(*end):
            rows = [row for line in lines if (row := _numbers(line, separator))]
            size = max(map(len, rows))
            if len(rows) - size <= OTHER_LINES:
                refuse_covariances(_square(rows[-size:], size))


def _ends_a_matrix(last: list[float], before: list[float]) -> bool:
    """A quick look at two rows, which spares the reading of most tables."""
    if len(last) != len(before):
        return abs(len(last) - len(before)) == 1
    return len(last) > 1 and bool(np.isclose(last[-2], before[-1], equal_nan=True))


def _numbers(line: str, separator: str) -> list[float]:
    numbers = []
    for word in re.split(separator, line):
        # A star is Tetrad's empty cell, and after a number it marks significance.
        word = "nan" if word == "*" else word.strip(' "*').replace(",", ".")
        with suppress(ValueError):
            numbers.append(float(word))
    return numbers


def _square(rows: list[list[float]], size: int) -> np.ndarray:
    """Return the whole matrix, or an empty one if the rows have another shape."""
    widths, rising = [len(row) for row in rows], list(range(1, size + 1))
    if widths == [size] * size:
        return np.array(rows)
    if widths not in (rising, rising[::-1]):
        return np.empty((0, 0))
    matrix = np.empty((size, size))
    i, j = (np.tril_indices if widths == rising else np.triu_indices)(size)
    matrix[i, j] = matrix[j, i] = np.concatenate(rows)
    return matrix
