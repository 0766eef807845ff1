"""A table with one edge in each row. A row with no target is a node, and every cell is text."""

import csv
import io
import re
from itertools import islice, product

import pandas as pd

from ...data.spreadsheets import to_csv, unguarded
from ...errors import InputError
from ..graph import TRUTH, CausalGraph, Edge, Kind, flag, is_explained
from .common import MARKS, marked_edge

SUFFIXES = (".csv",)
ENDS = (("source", "target"), ("cause", "effect"), ("from", "to"), ("parent", "child"))
SIGNATURE = re.compile("|".join(rf"^(?=.*\b{a}\b)(?=.*\b{b}\b)" for a, b in ENDS), re.I | re.M)

SEPARATORS = ",;\t| "
# A title and notes may stand above the names of the columns.
HEADER_LINES = 100
# What a column such as Gephi's `Type` may say, in place of a mark.
WORDS = {"directed": "->", "undirected": "--", "bidirected": "<->"}


def read(text: str) -> CausalGraph:
    lines = io.StringIO(text, newline="").readlines()
    start, separator, header, ends = _header(lines)
    if separator == " ":
        lines = [line.strip() for line in lines]
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    nodes, edges, latent = list[str](), list[Edge](), list[str]()
    for cells in reader:
        try:
            row = _row(header, cells)
            names = [row.pop(end) for end in ends]
            nodes += filter(None, names)
            if all(names):
                edges.append(_edge(names[0], names[1], row))
            elif names[1]:  # As under a spreadsheet's merged cell.
                raise InputError(f"an edge lacks one end. Write its `{ends[0]}` in this row too.")
            elif row.get("directed") and any(names):
                raise InputError("an edge lacks one end. For a lone node, leave `directed` empty.")
            if flag(row, "latent"):
                if all(names):
                    raise InputError("mark a latent node in a row of its own, with no target.")
                latent += filter(None, names)
        except InputError as error:
            raise InputError(f"In line {start + reader.line_num}, {error}") from None
    graph = CausalGraph.of(nodes, edges, latent, found=is_explained(header))
    return _whole_numbers(graph) if graph.found else graph


def write(graph: CausalGraph) -> str:
    directed = {Kind.DIRECTED: True, Kind.UNDIRECTED: False, Kind.BIDIRECTED: "<->"}
    rows = [
        {"source": str(edge.source), "target": str(edge.target), "directed": directed[edge.kind]}
        | {**edge.attributes, **graph.mark(edge)}
        for edge in graph.edges
    ]
    joined = {node for edge in graph.edges for node in edge.ends}
    rows += [{"source": str(n), "latent": True} for n in graph.nodes if n in graph.latent]
    rows += [{"source": str(n)} for n in graph.nodes if n not in joined and n not in graph.latent]
    first = ["source", "target", "directed", *(["weight", "why"] if graph.found else [])]
    others = [name for row in rows for name in row if name not in ("why", "known")]
    columns = dict.fromkeys([*first, *others, *(["known"] if graph.found else [])])
    return to_csv(pd.DataFrame(rows, columns=list(columns), dtype=object))


def _whole_numbers(graph: CausalGraph) -> CausalGraph:
    """Where columns were numbered, version 0.1.0 could write the source 1 as the target 1.0."""
    targets = {str(edge.target) for edge in graph.edges}
    others = {str(edge.source) for edge in graph.edges} | set(map(str, graph.nodes)) - targets
    if all(map(str.isdigit, others)) and all(re.fullmatch(r"\d+\.0", name) for name in targets):
        graph = graph.renamed({name: name.removesuffix(".0") for name in targets})
    return CausalGraph.of(graph.nodes, graph.edges, graph.latent, graph.found)


def _header(lines: list[str]) -> tuple[int, str, list[str], tuple[str, str]]:
    """Return the header's line and separator, its names, and the two that are an edge's ends."""
    for separator, (number, line) in product(SEPARATORS, enumerate(islice(lines, HEADER_LINES), 1)):
        line = line.strip() if separator == " " else line
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        names = [cell.strip().lower() for cell in cells]
        for ends in ENDS:
            if set(ends) <= set(names) and (separator != " " or names[0] in ends):
                if any(names.count(end) > 1 for end in ends):
                    raise InputError(f"Line {number} names `{ends[0]}` or `{ends[1]}` twice.")
                return number, separator, names, ends
    raise InputError(
        "It is not a graph in dagitty, DOT, GML, GraphML or Tetrad's format, nor a table with the "
        "columns `source` and `target`."
    )


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    cells = [unguarded(cell.strip()) for cell in cells]
    if any(cells[len(header) :]):
        raise InputError(
            f"there are more than {len(header)} cells. Quote a name that holds the separator."
        )
    return dict(zip(header, cells + [""] * len(header), strict=False))


def _edge(source: str, target: str, row: dict[str, str]) -> Edge:
    """Any column may hold the edge's mark, since ignoring a <-> would hide a common cause."""
    marks = {WORDS.get(cell.lower(), cell) for cell in row.values()}.intersection(MARKS)
    directed = row.get("directed", "").lower()
    if directed and directed not in (*TRUTH, *MARKS, *WORDS):
        raise InputError("`directed` must be true or false.")
    if flag(row, "bidirected"):
        marks.add("<->")
    if len(marks) > 1:
        raise InputError(f"the edge is both {' and '.join(sorted(marks))}. Keep one.")
    mark = marks.pop() if marks else "->" if TRUTH.get(directed, True) else "--"
    own = {"why": row.get("why", "").lower(), "known": row.get("known", "")}
    return marked_edge(source, mark, target, own).marked()
