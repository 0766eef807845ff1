"""Open and save a graph's file, in whichever of the `FORMATS` it is."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from types import ModuleType

import pandas as pd

from ..errors import InputError, check_names
from ..files import decoded, naming, write_text
from .conversions import svg
from .formats import FORMATS, edge_table, tetrad
from .formats.common import check_size
from .graph import CausalGraph

# GraphML is the longest, at some 250 bytes an edge.
MAX_BYTES = 2**24
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WRITERS: dict[str, Callable[[CausalGraph], str]] = {
    suffix: kind.write for kind in FORMATS for suffix in kind.SUFFIXES
} | {
    ".svg": svg,
    ".tetrad": partial(tetrad.write, brackets=True),
}


def read_graph(path: str | PathLike[str]) -> CausalGraph:
    with naming(path):
        return parse_graph(read_text(path), Path(path).suffix)


def write_graph(path: str | PathLike[str], graph: CausalGraph) -> None:
    check_names([suffix := Path(path).suffix.lower()], WRITERS, "kind of file")
    write_text(path, WRITERS[suffix](graph))


def parse_graph(text: str, suffix: str) -> CausalGraph:
    try:
        graph = (format_of(text, suffix) or edge_table).read(text)
    except RecursionError:
        raise InputError("It is nested too deeply.") from None
    except csv.Error as error:
        raise InputError(f"It cannot be read as a table: {error}. Check its quote marks.") from None
    check_size(len(graph.nodes), len(graph.edges))
    return graph


def format_of(text: str, suffix: str) -> ModuleType | None:
    """Go by the text, and by the suffix where the text fits several formats or none."""
    named = [kind for kind in FORMATS if suffix.lower() in kind.SUFFIXES]
    fitting = [kind for kind in [*named, *FORMATS] if kind.SIGNATURE.search(text)]
    # A .txt file may be anything.
    return next(iter(fitting + (named if suffix.lower() != ".txt" else [])), None)


def read_text(path: str | PathLike[str]) -> str:
    """Return a file's text, unpacked; of a workbook, the CSV of its sheet of edges."""
    suffix = Path(path).suffix.lower()
    try:
        with gzip.open(path) if suffix == ".gz" else Path(path).open("rb") as stream:
            _check_bytes(len(content := stream.read(MAX_BYTES + 1)))
    except (EOFError, zlib.error):
        raise InputError("It is cut short, or damaged.") from None
    text = _sheet(path) if suffix in WORKBOOKS else decoded(content)
    if "\0" in text:
        raise InputError("It is not text.")
    # Beside line feeds, a carriage return may be part of a name.
    return (text if "\n" in text else text.replace("\r", "\n")).removeprefix("\ufeff")


def _sheet(path: str | PathLike[str]) -> str:
    from python_calamine import CalamineError

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_bytes(sum(member.file_size for member in archive.infolist()))
        sheets = pd.read_excel(
            path, None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"It cannot be read as a workbook: {error}.") from None
    texts = (cells.to_csv(header=False, index=False) for cells in sheets.values())
    if len(tables := [text for text in texts if edge_table.SIGNATURE.search(text)]) != 1:
        raise InputError("One sheet, and only one, must have the columns `source` and `target`.")
    return tables[0]


def _check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"It may have at most {MAX_BYTES // 2**20} MB, once unpacked.")
