"""Numbers, and marks for no number, as people write them."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .grid import matches

MISSING = pa.array(["", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>"])
# Among labels, these may be labels.
NO_NUMBER = pa.array(
    [*"*-–—.", "--", "..", "none", "nil", "missing", "#div/0!", "#value!", "#num!", "#null!"]
)
CURRENCY = "$€£¥"
# What is replaced, in turn, to leave a bare number.
ORNAMENTS = (
    ("[\u00a0\u202f\u2009]", " "),
    ("[−–]", "-"),
    (r"^'([^+])", r"\1"),  # A spreadsheet's mark for text. No number is exported as '+1.
    (rf"^([-+(]*) ?[{CURRENCY}%] ?", r"\1"),
    (rf" ?[{CURRENCY}%]([-)]?)$", r"\1"),
    (r"^\((.+)\)$|^(.+)-$|^- (.+)", r"-\1\2\3"),
)
# For each decimal mark. Thousands are set apart by the other mark, a space or an apostrophe.
NUMBER = {
    mark: rf"[-+]?((\d+|[1-9]\d?\d?((\{group}\d\d\d)+|([ '’]\d\d\d)+))(\{mark}\d*)?|\{mark}\d+)"
    r"([eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"
    for mark, group in (".,", ",.")
}


def among(cells: pa.Array, marks: pa.Array) -> np.ndarray:
    return np.asarray(pc.is_in(pc.ascii_lower(cells), marks))


def is_empty_mark(cells: pa.Array) -> np.ndarray:
    return among(cells, MISSING) | among(cells, NO_NUMBER)


def is_number(cells: pa.Array) -> np.ndarray:
    return matches(bare(cells), "|".join(NUMBER.values()))


def bare(cells: pa.Array) -> pa.Array:
    """Take off signs of currency and per cent, and write a minus as a leading -."""
    if matches(cells, r"-?[\w.,*?]*([-+]\d+)?").all():
        return cells
    if (wide := matches(cells, ".*[！-～].*")).any():
        cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)
    for pattern, replacement in ORNAMENTS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def parsed(numbers: pa.Array, mark: str) -> np.ndarray:
    """Return bare numbers as integers if all are written so, and else as floats."""
    if mark == ".":
        with suppress(pa.ArrowInvalid):  # Most have no thousands' marks, and taking out is slow.
            return _cast(numbers)
    numbers = pc.replace_substring_regex(numbers, f"[ '’{'.,'.replace(mark, '')}]", "")
    return _cast(pc.replace_substring(numbers, ",", "."))


def _cast(numbers: pa.Array) -> np.ndarray:
    if matches(numbers, r"-?\d{1,18}").all():
        return np.asarray(numbers.cast(pa.int64()))
    return np.asarray(numbers.cast(pa.float64()))
