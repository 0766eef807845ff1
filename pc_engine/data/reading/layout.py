"""Find the table in a grid of cells: its header, its rows, and what stands around them."""

import warnings

import pandas as pd

from ...errors import InputError
from ..tables import check_frame
from .cells import MISSING, looks_numeric

HEAD = 100
RULE = r"[-=:+_ ]{3,}|```\w*|"
TOTAL = r"(?i)(grand )?(totals?|sum|average|mean):?"


def body(cells: pd.DataFrame, header: int | None) -> pd.DataFrame:
    """Return the rows under their names. The index counts the file's lines from 1."""
    cells = cells.set_axis(pd.RangeIndex(1, len(cells) + 1)).apply(lambda c: c.str.strip())
    cells = cells[~cells.apply(lambda column: column.str.fullmatch(RULE)).all(axis=1)]
    if cells.empty:
        raise InputError("It has no rows.")
    line = _header(cells) if header is None else int(header)
    if line and line not in cells.index:
        raise InputError(f"Line {line} is empty, so it cannot be the header.")
    rows = _without_notes(cells.loc[line + 1 :])
    names = cells.loc[line] if line else pd.Series("", cells.columns)
    used = names.ne("") | rows.ne("").any()
    rows, names = rows.loc[:, used], names[used]
    if line:
        rows = rows[rows.ne(names).any(axis=1)]  # Files that were joined repeat their header.
        rows = _without_units(rows).set_axis(_names(names, rows), axis=1)
    else:
        rows = rows.set_axis([f"X{i + 1}" for i in range(rows.shape[1])], axis=1)
        if header is None:
            _say("The first row looks like data, so the columns are called X1, X2 and so on.")
    check_frame(rows)
    return rows


def _header(cells: pd.DataFrame) -> int:
    """Return the header's line, or 0 if the first full row is like those under it."""
    head = cells.head(HEAD)
    filled = head.ne("").sum(axis=1)
    full = head[filled >= max(min(2, filled.max()), filled.median() * 2 / 3)]
    full = full[~(full.iloc[:, 0].str.startswith("# ") & (filled[full.index] != filled.median()))]
    lower = full.iloc[max(1, min(len(full) // 2, 10)) :]
    is_number = full.apply(looks_numeric)
    is_word = ~is_number & ~full.apply(lambda column: column.str.lower().isin(MISSING))
    numeric = is_number.loc[lower.index].sum() > is_word.loc[lower.index].sum()
    wordy = is_word.loc[:, numeric].mean(axis=1).ge(0.5).cummin()
    lines = list(wordy.index[wordy])
    if lines:
        if (upper := lines[-1] - 1) in lines and filled[upper] >= filled[lines[-1]]:
            raise InputError(
                f"Lines {upper} and {lines[-1]} both look like headers. Give the number of the one "
                "with the names as `header`."
            )
        return lines[-1]
    first, below = full.iloc[0], cells.loc[full.index[0] + 1 :]
    counting = first[first != ""].tolist() in (
        [str(i) for i in range(start, start + filled[first.name])] for start in (0, 1)
    )
    labels = [
        n for n in cells.columns[~numeric] if below[n].nunique() * 2 < len(below) and first[n]
    ]
    strange = [first[n] not in below[n].to_numpy() for n in labels]
    named = all(strange) if strange else not numeric.any()
    return first.name if named or (counting and len(first) > 2) else 0


def _without_notes(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop comments, and a total or a remark at either end."""
    if rows.empty:
        return rows
    filled, first = rows.ne("").sum(axis=1), rows.iloc[:, 0]
    alone = (filled == 1) & (filled.median() > 1) & first.str.contains(r"\pL.* ")
    total = pd.Series(False, rows.index)
    for _, column in rows.iloc[:, :2].items():
        if (marked := column.str.fullmatch(TOTAL)).sum() <= 2:
            total |= marked
    ends = alone.cummin() | (alone | total)[::-1].cummin()[::-1]
    if (dropped := ends | (first.str.startswith("# ") & (filled < filled.median()))).any():
        _say(f"Skipped as a note or a total: line {', '.join(map(str, rows.index[dropped][:9]))}.")
    return rows[~dropped]


def _without_units(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop a first row that has words over the numbers, and no number."""
    numbers = rows.head(HEAD).apply(looks_numeric)
    if len(rows) < 3 or numbers.iloc[0].any():
        return rows
    if rows.iloc[0][numbers.mean() > 0.5].str.lower().isin(MISSING).all():
        return rows
    _say(f"Line {rows.index[0]} has no number, and was skipped as a row of units.")
    return rows.iloc[1:]


def _names(names: pd.Series, rows: pd.DataFrame) -> list[str]:
    found = [" ".join(name.split()) for name in names]
    if not found[-1] and len(rows):
        if not (last := rows.iloc[:, -1].ne("")).all() or not rows.iloc[:, 0].is_unique:
            raise InputError(
                f"Line {last.idxmax()} has more cells than the header has names. Put quotes "
                "around a cell that holds the separator, or name the column."
            )
        _say("The header is one name short, so the first column is taken to name the rows.")
        found = ["", *found[:-1]]
    return [name or f"Unnamed: {i}" for i, name in enumerate(found)]


def _say(note: str) -> None:
    warnings.warn(note, stacklevel=5)
