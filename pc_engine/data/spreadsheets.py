"""CSV in which text stays text when a spreadsheet opens it, and the way back."""

import csv
import re
from functools import partial
from typing import Any

import pandas as pd

# Text that already has quote marks before a formula gets one more, so that no two texts meet.
FORMULA = re.compile("'*[-=+@\t\r]")


def to_csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run text that starts like a formula, so such text gets a leading '."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    table = table.copy(deep=False)
    table[texts.columns] = texts.astype(object).map(_guarded)
    write = partial(table.rename(columns=_guarded).to_csv, index=False, lineterminator="\n")
    # Python before 3.13 does not quote a carriage return, so what follows it would start a row.
    # And without quote marks, the label NA would read back as an empty cell.
    if "\r" in (text := write()) or texts.isin(["NA"]).any(axis=None):
        return write(quoting=csv.QUOTE_NONNUMERIC)
    return text


def unguarded(text: str) -> str:
    """Return a cell or a name as it was before `to_csv` wrote it."""
    return text.removeprefix("'") if FORMULA.match(text) else text


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
