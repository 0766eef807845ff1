"""Open a file of any supported kind."""

import gzip
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pandas as pd

from ...errors import InputError, check_count, check_names, listed
from ...files import decoded, naming
from .cells import typed
from .layout import body
from .limits import MAX_BYTES, check_bytes, check_shape
from .text import split

EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_table(
    path: str | PathLike[str],
    *,
    header: int | bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read text (CSV, TSV or aligned columns, gzipped or not), Excel, Parquet or Stata.

    Titles, empty rows and totals are skipped. A file that could be read in two ways is refused,
    and the message names the argument that settles it.

    Arguments:
        header: The line that holds the names, from 1; or `False` if there is none.
        separator: The character between cells. A space stands for any number of them.
        decimal: The decimal mark, `.` or `,`.
        sheet: The name of a workbook's sheet.
    """
    check_names([decimal], (None, ".", ","), "decimal mark")
    if header is not None:
        check_count("header", header, least=0)
    with _reading(path):
        if (suffix := Path(path).suffix.lower()) in (".parquet", ".pq"):
            from pyarrow.parquet import read_metadata

            check_shape((about := read_metadata(path)).num_rows, about.num_columns)
            return pd.read_parquet(path)
        if suffix == ".dta":
            check_shape(*(table := pd.read_stata(path)).shape)
            return table
        cells, separator = _grid(Path(path), separator, sheet)
        mark = decimal or ("." if suffix in EXCEL else None)
        return typed(body(cells, header), mark, doubt_points=separator == ";")


def read_cells(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a table of names, in which NA and 007 are what they say."""
    with _reading(path):
        return body(_grid(Path(path), None, None)[0], None)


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


def _grid(file: Path, separator: str | None, sheet: str | None) -> tuple[pd.DataFrame, str]:
    if file.suffix.lower() in EXCEL:
        return _sheet(file, sheet), ""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
        check_bytes(len(content := stream.read(MAX_BYTES + 1)))
    return split(decoded(content), separator)


def _sheet(file: Path, name: str | None) -> pd.DataFrame:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
    with pd.ExcelFile(file, engine="calamine") as book:
        names = book.sheet_names if name is None else [name]
        check_names(names, book.sheet_names, "sheet")
        sheets = pd.read_excel(book, names, header=None, dtype=str, na_filter=False)
    tables = [n for n, cells in sheets.items() if len(cells) >= 5 and cells.shape[1] > 1]
    if len(tables) > 1:
        raise InputError(f"The sheets {listed(tables)} each hold a table. Name one with `sheet`.")
    check_shape(*(cells := sheets[max(tables or sheets, key=lambda n: sheets[n].size)]).shape)
    return cells
