"""Open a file of any supported kind."""

import gzip
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pandas as pd

from ...errors import InputError, check_count, check_names, listed
from ...files import decoded, naming
from ...progress import showing
from ..tables import check_frame
from .cells import Column, typed
from .grid import Grid
from .layout import body
from .limits import MAX_BYTES, check_bytes, check_shape
from .matrices import OTHER_LINES, refuse_matrix
from .ragged import check_ragged
from .stata import read_stata
from .text import split
from .totals import find_totals

EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TYPED = (".parquet", ".pq", ".dta")


def read_table(
    path: str | PathLike[str],
    *,
    columns: Sequence[str] | None = None,
    drop: Sequence[str] | None = None,
    header: int | bool | None = None,
    footer: int | None = None,
    separator: str | None = None,
    quote: str | None = None,
    decimal: str | None = None,
    percent: str | None = None,
    sheet: str | None = None,
    totals: str | None = None,
    ragged: str | None = None,
) -> pd.DataFrame:
    """Read text (CSV, TSV or aligned columns, gzipped or not), Excel, Parquet or Stata.

    Each line becomes a row, or a warning names it as skipped. A file that could be read in two
    ways is refused, and the message names the argument that settles it. So most files need no
    argument but the first.

    Arguments:
        path: The file to read.
        columns: A list of the columns to keep, in this order. A text that is no column's name is
            cut at its commas.
        drop: A list of the columns to leave out, named in the same way.
        header: The number of the line that holds the names, from 1, or `False` if there is none.
        footer: How many closing rows to skip. With 0, totals and notes are read as rows.
        separator: The character between cells. A space stands for any number of them.
        quote: The mark around cells, `"` or `'`, or the text `"none"` if quote marks are text.
        decimal: The decimal mark, `.` or `,`.
        percent: Which numbers are per cent, where only some have the sign: `all` or `marked`.
        sheet: The name of a workbook's sheet.
        totals: `skip` leaves out rows that are labelled as totals although they do not add up.
            `keep` reads all totals among the rows as data.
        ragged: `end`, if rows with too few or too many cells differ only at their ends.

    Returns:
        A DataFrame in which numbers are numbers, and empty cells are NaN.

    Example:
        >>> with open("costs.csv", "w") as file:
        ...     for line in ["id;cost;share", "1;1.234,50;12%", "2;980,00;n/a"]:
        ...         print(line, file=file)
        >>> pce.read_table("costs.csv", drop=["id"])
             cost  share
        0  1234.5   0.12
        1   980.0    NaN
    """
    for value, choices, kind in (
        (decimal, (".", ","), "decimal mark"),
        (quote, ('"', "'", "none"), "quote mark"),
        (percent, ("all", "marked"), "choice of `percent`"),
        (totals, ("skip", "keep"), "choice of `totals`"),
        (ragged, ("end",), "choice of `ragged`"),
    ):
        check_names([] if value is None else [value], choices, kind)
    for name, count in ("header", header), ("footer", footer):
        check_count(name, 0 if count is None else count, least=0)
    file = Path(path)
    notes: list[str] = []
    with showing("Reading the table"), _reading(path):
        if file.suffix.lower() in TYPED:
            table = read_stata(file, notes) if file.suffix.lower() == ".dta" else _parquet(file)
            table = table[_chosen(list(table), columns, drop)]
        else:
            grid, separator = _grid(file, separator, quote, sheet, notes)
            names, grid = body(grid, header, footer, notes)
            wanted = _chosen([name for name in names if name], columns, drop)
            cells = _columns(names, grid)
            if (totals := totals or ("keep" if footer == 0 else None)) != "keep":
                skipped = find_totals(list(cells.values()), totals, notes)
                if skipped.any():
                    cells = _columns(names, grid := grid[~skipped])
            check_ragged(grid, cells, bool(ragged), separator == " ", notes)
            del grid  # The columns hold their own text.
            table = typed(list(cells.values()), wanted, decimal, percent, separator, notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table


@contextmanager
def _reading(path: str | PathLike[str]) -> Iterator[None]:
    with naming(path):
        check_bytes(Path(path).stat().st_size)
        try:
            yield
        except (InputError, OSError, MemoryError):
            raise
        except Exception as error:  # Each format's library has errors of its own.
            raise InputError(f"It cannot be read as a table: {error}".strip()) from error


def _chosen(
    names: list[str], columns: Sequence[str] | None, drop: Sequence[str] | None
) -> list[str]:
    def cut(texts: Sequence[str]) -> list[str]:
        texts = [texts] if isinstance(texts, str) else texts
        parts = ([x] if x in names else map(str.strip, str(x).split(",")) for x in texts)
        return [name for part in parts for name in part if name != ""]

    kept, dropped = names if columns is None else cut(columns), cut([] if drop is None else drop)
    check_names([*kept, *dropped], names, "column")
    if not (chosen := [name for name in dict.fromkeys(kept) if name not in dropped]):
        raise InputError("No column is left. Check `columns` (--columns) and `drop` (--drop).")
    check_frame(pd.DataFrame(0, [0], [name for name in names if name in chosen]))
    return chosen


def _columns(names: list[str], rows: Grid) -> dict[int, Column]:
    if not len(rows):
        raise InputError("The table has 0 rows: no data.")
    return {place: Column(name, rows, place) for place, name in enumerate(names) if name}


def _parquet(file: Path) -> pd.DataFrame:
    from pyarrow.parquet import read_metadata

    check_shape((about := read_metadata(file)).num_rows, about.num_columns)
    return pd.read_parquet(file)


def _grid(
    file: Path, separator: str | None, quote: str | None, sheet: str | None, notes: list[str]
) -> tuple[Grid, str]:
    if file.suffix.lower() in EXCEL:
        return _sheet(file, sheet, notes), ""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
        check_bytes(len(content := stream.read(MAX_BYTES + 1)))
    text = decoded(content)
    del content
    return split(text, separator, quote, notes)


def _sheet(file: Path, name: str | None, notes: list[str]) -> Grid:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
    with pd.ExcelFile(file, engine="calamine") as book:
        names = book.sheet_names if name is None else [name]
        check_names(names, book.sheet_names, "sheet")
        sheets = pd.read_excel(book, names, header=None, dtype=object, na_filter=False)
    tables = [n for n, cells in sheets.items() if len(cells) >= 5 and cells.shape[1] > 1]
    if len(tables) > 1:
        raise InputError(
            f"The sheets {listed(tables)} each hold a table. Name one with `sheet` (--sheet)."
        )
    name = max(tables or sheets, key=lambda n: sheets[n].size)
    if others := [n for n, cells in sheets.items() if cells.size and n != name]:
        notes.append(f"Read the sheet {name!r}, and skipped {listed(others)}.")
    grid = Grid.of([_written(cell) for cell in row] for row in sheets[name].to_numpy())
    if len(grid) <= sheets[name].shape[1] + OTHER_LINES:
        refuse_matrix(["\t".join(grid.row(place)) for place in range(len(grid))])
    return grid


def _written(cell: object) -> str:
    """A number's third decimal gets a fourth, so that nothing takes 1.234 for thousands."""
    text = str(cell)
    return text + "0" if isinstance(cell, float) and text[-4:-3] == "." else text
