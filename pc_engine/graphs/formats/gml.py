"""GML. It has no mixed graphs, so an edge that is no arrow is two arcs, as in `to_networkx`.

networkx's reader refuses Gephi's values without quote marks, and a second edge between two nodes.
"""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import networkx as nx

from ...errors import InputError, check_names
from ..graph import CausalGraph, flag
from .common import add_marked, check_size, drawn_mark, from_parsed

SUFFIXES = (".gml",)
# A key and its value follow, with no = between them as there is in DOT.
SIGNATURE = re.compile(r"^[ \t]*graph\s*\[\s*\w+(\s+[^\s=]|\[)", re.M)

TOKEN = re.compile(r'#.*|("[^"]*"|[\[\]"]|[^\s\[\]"]+)')
CREATOR = re.compile(r'\bCreator\s+"?(Gephi|yFiles|yEd)')
# Gephi gives an identifier a line of its own, and no quote marks even if it has spaces.
BARE_IDENTIFIER = re.compile(r'^([ \t]*(?:id|source|target) )([^"\r\n]+)(?=\r?$)', re.M)
# The ends of an edge that have a head, for each value of its `arrow`.
ARROW = {"first": ["source"], "last": ["target"], "both": ["source", "target"]}
# Each key's values: texts, or sections in square brackets.
Section: TypeAlias = dict[str, list[Any]]


def read(text: str) -> CausalGraph:
    creator = match[1] if (match := CREATOR.search(text)) else ""
    if creator == "Gephi":
        text = BARE_IDENTIFIER.sub(r'\1"\2"', text)
    tokens = filter(None, (match[1] for match in TOKEN.finditer(text)))
    if len(graphs := _sections(_section(tokens, closing=""), "graph")) != 1:
        raise InputError(f"It must hold one graph, not {len(graphs)}.")
    (graph,) = graphs
    nodes, edges = _sections(graph, "node"), _sections(graph, "edge")
    check_size(len(nodes), len(edges))
    parsed = nx.MultiDiGraph()
    parsed.graph.update(_texts(graph))
    for node in nodes:
        _add_node(parsed, node)
    directed = flag(parsed.graph, "directed")
    for edge in edges:
        own = _texts(edge, "source", "target")
        check_names(ends := (own.pop("source"), own.pop("target")), parsed, "node with the id")
        mark = _mark(edge, directed, by_yed=creator.startswith("y"))
        add_marked(parsed, ends[0], mark, ends[1], {k: _typed(k, x) for k, x in own.items()})
    # In GML the label names a node, whatever its identifier. igraph writes `name`.
    return from_parsed(parsed, labels_first=True)


def write(graph: CausalGraph) -> str:
    named = graph.renamed({node: str(node) for node in graph.nodes})
    return "\n".join(nx.generate_gml(named.to_networkx())) + "\n"


def _add_node(parsed: nx.MultiDiGraph, node: Section) -> None:
    own = _texts(node, "id")
    if own["id"] in parsed:
        raise InputError(f"More than one node has the id {own['id']}.")
    if flag(own, "isGroup"):
        raise InputError("It has a group of nodes, which is no variable. Ungroup them.")
    for label in _sections(node, "LabelGraphics"):
        own.setdefault("label", _texts(label).get("text", ""))
    parsed.add_nodes_from([(own["id"], own)])


def _mark(edge: Section, directed: bool, by_yed: bool) -> str:
    """An edge means what is drawn. yEd leaves out an end that has no head."""
    for graphics in map(_texts, _sections(edge, "graphics")):
        if by_yed or graphics.keys() & {"arrow", "sourceArrow", "targetArrow"}:
            heads = dict.fromkeys(ARROW.get(graphics.get("arrow", ""), []), "standard")
            ends = ("source", "target")
            return drawn_mark(*(graphics.get(f"{x}Arrow", heads.get(x, "none")) for x in ends))
    return "->" if directed else "--"


def _section(tokens: Iterator[str], closing: str = "]") -> Section:
    section: Section = {}
    while (key := next(tokens, "")) != closing:
        if not key:
            raise InputError("It is not valid GML: it ends before its closing bracket.")
        if key[0] in '[]"' or (value := next(tokens, "")) in ("", "]", '"'):
            raise InputError(f"It is not valid GML: {key!r} is no key with a value.")
        section.setdefault(key, []).append(_section(tokens) if value == "[" else _plain(value))
    return section


def _plain(token: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), token.strip('"'))


def _sections(section: Section, key: str) -> list[Section]:
    if any(isinstance(value, str) for value in section.get(key, [])):
        raise InputError(f"It is not valid GML: square brackets must follow `{key}`.")
    return section.get(key, [])


def _texts(section: Section, *needed: str) -> dict[str, str]:
    texts = {key: values[-1] for key, values in section.items() if isinstance(values[-1], str)}
    if lacking := [key for key in needed if key not in texts]:
        raise InputError(f"It is not valid GML: a node or an edge has no `{lacking[0]}`.")
    return texts


def _typed(key: str, text: str) -> str | float:
    with suppress(ValueError):
        return text if key == "why" else float(text)
    return text
