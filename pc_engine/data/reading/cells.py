"""Columns of text, turned into numbers, Booleans and labels."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, listed
from ..counts import MOST_LABELS, count_order
from ..dates import as_durations
from ..spreadsheets import unguarded
from .grid import Grid, matches, named
from .numbers import CURRENCY, MISSING, NO_NUMBER, NUMBER, among, bare, parsed

# With this share of numbers, a column's other cells are strays and not labels.
MOSTLY = 0.9
Values: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray


class Column:
    """A column's cells. Each distinct text is judged once.

    Attributes:
        texts, codes: The distinct texts, and the place of each row's text among them.
        fits: For each decimal mark, which texts are numbers under it.
        marks: The decimal marks that some number allows alone, as 0.5 does and 1.234 does not.
        quoted: Which rows spell a word for "empty" in quote marks, as a label would be.
        notes: What `values` did that the user should know.
    """

    def __init__(self, name: str, rows: Grid, place: int) -> None:
        self.name, self.lines = name, rows.lines
        self.notes: list[str] = []
        self.percent = False
        encoded = rows.column(place).dictionary_encode()
        self.texts, self.codes = encoded.dictionary, np.asarray(encoded.indices)
        self.counts = np.bincount(self.codes)
        self.missing, self.no_number = among(self.texts, MISSING), among(self.texts, NO_NUMBER)
        self.bare = bare(self.texts)
        self.fits = {mark: matches(self.bare, number) for mark, number in NUMBER.items()}
        self.number = self.fits["."] | self.fits[","]
        self.stray = ~(self.number | self.missing | self.no_number)
        self.numeric = self._is_numeric()
        self.marks = {m for m, fit in self.fits.items() if self.numeric and self._only(fit).any()}
        self.quoted = np.zeros(len(rows), bool)
        if rows.quoted is not None:
            self.quoted = rows.quoted[rows.spots(place)]
        self._all_quoted = rows.all_quoted

    @property
    def estimates(self) -> np.ndarray:
        """Each text as a number, or NaN. It takes a doubtful mark for a decimal point."""
        estimates = np.full(len(self.texts), np.nan)
        estimates[self.number] = self._parsed
        return estimates

    @cached_property
    def _parsed(self) -> np.ndarray:
        if len(self.marks) == 1 or not self._only(self.fits[","]).any():
            return parsed(self.bare.filter(self.number), min(self.marks, default="."))
        return np.full(self.number.sum(), np.nan)

    def has_quoted_empties(self) -> bool:
        """A quoted "NA" is empty among numbers or, if all is quoted, unless beside such as "ZA"."""
        if not self.quoted.any():
            return False
        if self.numeric:
            return bool(self.number.any())
        return self._all_quoted and not self.words("[A-Z]{2}")[self.stray].all()

    def words(self, pattern: str) -> np.ndarray:
        """Return which texts are `pattern`, and no number."""
        found = self.stray.copy()
        found[self.stray] = matches(self.texts.filter(self.stray), pattern)
        return found

    def values(
        self,
        decimal: str | None,
        percent: str | None,
        usual: str | None,
        doubt_points: bool,
        quoted_labels: bool,
    ) -> Values:
        """`usual` is the other columns' decimal mark. With `doubt_points`, 1.234 may be 1234.

        With `quoted_labels`, "NA" in quote marks is a label.
        """
        if (counts := self._open_counts()) is not None:
            return counts
        if not self.numeric:
            return self._labels(quoted_labels)
        if self._is_code():
            self.notes.append("Codes with leading zeros or many digits were kept as text")
            codes = [text.removeprefix("'") for text in self.texts.to_pylist()]
            # A model would read plain text that is all digits as numbers.
            return pd.Categorical(self._spread(codes, self.missing | self.no_number))
        self._note_no_numbers()
        if (mark := self._mark(decimal, usual, doubt_points)) == min(self.marks, default="."):
            numbers = self._parsed
        else:
            numbers = parsed(self.bare.filter(self.number), mark)
        if self.bare is not self.texts:
            numbers = self._in_one_unit(numbers, percent)
        if self.number.all():
            return numbers[self.codes]
        # A stray word stays as it is, so that whatever needs the column can name it.
        values = np.full(len(self.texts), np.nan, object if self.stray.any() else float)
        values[self.number], values[self.stray] = numbers, self.texts.filter(self.stray).to_pylist()
        return values[self.codes]

    def _open_counts(self) -> pd.Categorical | None:
        """Return counts such as 1, 2 and "3+" as labels in their order."""
        empty = self.missing | self.no_number
        if not self.stray.any() or (~empty).sum() > MOST_LABELS:
            return None
        empty &= ~matches(self.texts, "(?i)none|nil")  # Beside "3+", that may mean 0.
        if not (order := count_order(self.texts.filter(~empty).to_pylist())):
            return None
        self._note_no_numbers()
        self.notes.append("Counts with an open end were read as ordered labels")
        return pd.Categorical(self._spread(self.texts.to_pylist(), empty), order, ordered=True)

    def _is_numeric(self) -> bool:
        if not self.number.any():
            # With no number in sight, "none" is a label, and a * among blanks is a flag.
            label = matches(self.texts, r"\w+|\*" if self.missing.any() else r"\w+")
            return not (self.stray | self.no_number & label).any()
        numbers, strays = self.counts[self.number].sum(), self.counts[self.stray].sum()
        guarded = strays and matches(self.texts.filter(self.stray), "'+[-=+@].*").any()
        return bool(numbers >= MOSTLY * (numbers + strays) and not guarded)

    def _note_no_numbers(self) -> None:
        if self.no_number.any():
            marks = listed(self.texts.filter(self.no_number).to_pylist())
            self.notes.append(f"{marks} was read as an empty cell")

    def _is_code(self) -> bool:
        """As numbers, 007 and 07 would be one, and so would long codes that differ at the end."""
        if not (odd := matches(self.texts, r"'?(0\d+|\d{16,})")).any():
            return False
        if matches(self.texts.filter(odd), "'?0.*").any():
            return True
        exact = self.number.all() and not matches(self.texts, r"\d{19,}").any()
        return not exact and bool(matches(self.bare, r"\d+")[self.number].all())

    def _only(self, fit: np.ndarray) -> np.ndarray:
        return fit & ~(self.fits["."] & self.fits[","])

    def _example(self, chosen: np.ndarray) -> tuple[str, int]:
        """Return the first of the chosen texts, and its line."""
        row = chosen[self.codes].argmax()
        return self.texts[self.codes[row]].as_py(), self.lines[row]

    def _both(self, one: np.ndarray, other: np.ndarray) -> str:
        return "{} in line {}, and {} in line {}".format(*self._example(one), *self._example(other))

    def _mark(self, decimal: str | None, usual: str | None, doubt_points: bool) -> str:
        if len(self.marks) > 1:
            both = self._both(*map(self._only, self.fits.values()))
            raise InputError(f"Column {self.name!r} has two decimal marks: {both}. Use one.")
        if mark := next(iter(self.marks), decimal):
            return mark
        # Any mark that is left stands before three digits.
        comma, point = (self.number & matches(self.bare, f".*[{mark}].*") for mark in ",.")
        if not (comma | point).any():
            return "."
        money = matches(self.texts, f".*[{CURRENCY}].*")  # It has no third decimal.
        if usual:
            unsure = money & (point if usual == "." else comma)
        else:
            # No program writes a fraction as 12.500 beside 950.
            padded = matches(self.bare, ".*0") & (self.number & ~point).any()
            dollars = matches(self.texts, r"['(-]*[$£¥].*")  # These go with a decimal point.
            unsure = comma & ~dollars | point & (doubt_points | money | padded)
        if unsure.any():
            text, line = self._example(unsure)
            raise InputError(
                f"In line {line}, {self.name!r} is {text}, which may have decimals or thousands. "
                "Give the decimal mark, '.' or ',', as `decimal` (--decimal)."
            )
        return usual or "."

    def _in_one_unit(self, numbers: np.ndarray, percent: str | None) -> np.ndarray:
        signs = {sign: matches(self.texts, f".*[{sign}].*") for sign in (*CURRENCY, "%％")}
        if len(used := [has & self.number for has in signs.values() if has[self.number].any()]) > 1:
            raise InputError(
                f"Column {self.name!r} has two units: {self._both(*used[:2])}. Convert one, or "
                "leave the column out with `drop` (--drop)."
            )
        if not (marked := signs["%％"] & self.number).any():
            return numbers
        plain = self.number & ~marked
        plain[self.number] &= numbers != 0
        if plain.any() and percent is None:
            raise InputError(
                f"Column {self.name!r} has {self._both(marked, plain)}. Give `percent` "
                "(--percent): 'all' if both are per cent, or 'marked' if only the first is."
            )
        self.percent = True
        return numbers / np.where(marked[self.number] | (percent == "all"), 100, 1)

    def _labels(self, quoted_labels: bool) -> Values:
        """Spellings that differ in case or a full stop are one label."""
        labels, empty = [unguarded(text) for text in self.texts.to_pylist()], self.missing.copy()
        # Tetrad writes * and Stata . in an empty cell, but beside + or ** they are labels.
        signs = [i for i in np.flatnonzero(~empty) if not re.search(r"\w", labels[i])]
        if len(signs) == 1 < (~empty).sum() and (sign := labels[signs[0]]) in ("*", "."):
            empty[signs] = True
            self.notes.append(f"{sign!r} was read as an empty cell")
        commonest: dict[str, str] = {}
        rarer = []
        for i in np.argsort(-self.counts, kind="stable").tolist():
            if not empty[i]:
                spelling = commonest.setdefault(_key(labels[i]), labels[i])
                if spelling != labels[i]:
                    rarer.append(i)
                    labels[i] = spelling
        if commonest.keys() <= {"true", "false"}:
            truth = np.array([label == commonest.get("true") for label in labels])[self.codes]
            return pd.arrays.BooleanArray(truth, empty[self.codes]) if empty.any() else truth
        if rarer:
            where = named(self.lines[np.isin(self.codes, rarer)])  # The label may be a name.
            self.notes.append(f"A label on {where} was read as a commoner spelling")
        values = self._spread(labels, empty)
        if (durations := as_durations(values, commonest.values())) is not None:
            return durations
        if self.quoted.any():
            words = self.texts.take(self.codes[self.quoted]).to_pylist()
            meaning = "a label" if quoted_labels else "an empty cell"
            self.notes.append(
                f"{listed(dict.fromkeys(words))} in quote marks was read as {meaning}"
            )
            values[self.quoted] = words if quoted_labels else None
        return values

    def _spread(self, labels: list[str], empty: np.ndarray) -> Values:
        return pd.array(pa.array(labels, pa.large_string(), mask=empty).take(self.codes), "str")


def typed(
    columns: list[Column],
    wanted: Collection[str],
    decimal: str | None,
    percent: str | None,
    separator: str,
    notes: list[str],
) -> pd.DataFrame:
    """One column's decimal mark settles the others', but a workbook's numbers have no mark."""
    marks = set().union(*(column.marks for column in columns if len(column.marks) == 1))
    usual = min(marks) if separator and len(marks) == 1 else None
    doubt_points = separator in (";", "") or "," in marks
    quoted_labels = not any(column.has_quoted_empties() for column in columns)
    by_name = {column.name: column for column in columns}
    values = {
        name: by_name[name].values(decimal, percent, usual, doubt_points, quoted_labels)
        for name in wanted
    }
    places = defaultdict(list)
    for column in columns:
        for note in column.notes:
            places[note].append(column.name)
    notes += [f"{note} in {listed(names)}." for note, names in places.items()]
    table = pd.DataFrame(values, copy=False)
    if percentages := [column.name for column in columns if column.percent]:
        table.attrs["percent"] = percentages
    return table


def _key(label: str) -> str:
    """Pairs of letters keep their case: Aa and AA are two genotypes."""
    key = normalize("NFKC", label).lower().rstrip(".")
    return label.rstrip(".") if len(key) == 2 and key != "no" else key or label
