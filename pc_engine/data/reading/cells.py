"""Columns of text, turned into numbers, Booleans and labels."""

import warnings

import pandas as pd

from ...errors import InputError, listed

MISSING = ("", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>")
# Among labels, these may be labels.
NO_NUMBER = ("-", "--", "–", "—", ".", "..", "none", "nil", "missing", "#div/0!", "#value!")
ORNAMENTS = "[$€£¥%]|^'|[ '’\u00a0\u202f\u2009]"
SPACED = r"\d \d\d?(?:\D|$)|\d \d{4}"  # Two numbers, not one with its thousands apart.
NUMBER = {
    mark: rf"[-+]?((\d+|[1-9]\d?\d?(\{group}\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)([eE][-+]?\d+)?"
    r"|[-+]?(?i:inf|infinity)"
    for mark, group in (".,", ",.")
}


def looks_numeric(column: pd.Series) -> pd.Series:
    bare = _bare(column)
    return bare.str.fullmatch(NUMBER["."]) | bare.str.fullmatch(NUMBER[","])


def typed(rows: pd.DataFrame, decimal: str | None, doubt_points: bool = False) -> pd.DataFrame:
    """With `doubt_points`, 1.234 may be a thousand and more, as 1,234 always may."""
    columns, unsure, marks = {}, {}, set()
    for name, column in rows.items():
        lower = column.str.lower()
        column, cells = column.mask(lower.isin(MISSING)), column[~lower.isin(MISSING + NO_NUMBER)]
        bare = _bare(cells)
        fits = pd.DataFrame({mark: bare.str.fullmatch(number) for mark, number in NUMBER.items()})
        if len(cells) and fits.any(axis=1).mean() < 0.9:
            columns[name] = _labels(column)
        elif len(own := fits.columns[(fits & ~fits.all(axis=1).to_numpy()[:, None]).any()]) > 1:
            point, comma = (cells[fits[mark] & ~fits.all(axis=1)] for mark in own)
            raise InputError(
                f"Column {name!r} has two decimal marks: {point.iloc[0]} in line {point.index[0]}, "
                f"and {comma.iloc[0]} in line {comma.index[0]}. Use one."
            )
        elif len(own):
            columns[name] = _numbers(cells, bare[fits[own[0]]], own[0])
            marks.add(own[0])
        else:
            unsure[name] = cells, bare[fits["."]]
    mark = decimal or (marks.pop() if len(marks) == 1 else None)
    for name, (cells, bare) in unsure.items():
        if not mark and len(odd := bare[bare.str.contains("[,.]" if doubt_points else ",")]):
            raise InputError(
                f"In line {odd.index[0]}, {name!r} is {odd.iloc[0]}, which may have decimals or "
                "thousands. Give the mark, '.' or ',', as `decimal`."
            )
        columns[name] = _numbers(cells, bare, mark or ".")
    return pd.DataFrame(columns, rows.index)[rows.columns].reset_index(drop=True)


def _bare(cells: pd.Series) -> pd.Series:
    """Take off currency signs and the spaces in thousands, and write a minus as a leading -."""
    if cells.str.fullmatch(r"-?[\d.,]*").all():
        return cells
    bare = cells.mask(cells.str.contains(SPACED), "")
    if (wide := bare.str.contains("[！-～]")).any():
        bare = bare.mask(wide, bare[wide].str.normalize("NFKC"))
    bare = bare.str.replace(ORNAMENTS, "", regex=True).str.replace("[−–]", "-", regex=True)
    return bare.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(
        r"^(.+)-$", r"-\1", regex=True
    )


def _numbers(cells: pd.Series, bare: pd.Series, mark: str) -> pd.Series:
    """A stray word stays as it is, so that whatever needs the column can name it."""
    bare = bare.str.replace({".": ",", ",": "."}[mark], "").str.replace(",", ".")
    whole = bare.str.fullmatch(r"-?\d{1,18}").all() and len(bare)
    numbers = bare.astype("int64[pyarrow]" if whole else "float64[pyarrow]")
    numbers = numbers.astype(int if whole else float)
    if (percent := cells[bare.index].str.endswith("%")).any():
        numbers = numbers / (1 + 99 * percent)
    if len(numbers) == len(cells):
        return numbers
    return numbers.astype(object).combine_first(cells.astype(object))


def _labels(column: pd.Series) -> pd.Series:
    """Spellings that differ in case or a full stop are one label; pairs such as Aa, AA are not."""
    spellings = column.value_counts().index.to_series()
    keys = spellings.str.normalize("NFKC").str.lower().str.rstrip(".")
    keys = keys.where((keys.str.len() != 2) | (keys == "no"), spellings.str.rstrip("."))
    if keys.isin(["true", "false"]).all():
        truth = column.map(keys == "true")
        return truth.astype("boolean" if column.hasnans else bool)
    if (twice := keys.duplicated()).any():
        others = listed(spellings[twice])
        warnings.warn(f"In {column.name!r}, read as a commoner spelling: {others}.", stacklevel=5)
        return column.map(spellings.groupby(keys).transform("first"))
    return column
