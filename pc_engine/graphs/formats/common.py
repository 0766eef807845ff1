"""What several formats share."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx

from ...errors import InputError, listed
from ..graph import CausalGraph, Edge, Kind

# Discovery takes 1,000 columns and a model 200, so no graph that can be used comes near these.
MAX_NODES, MAX_EDGES = 5000, 100_000

ARROWS = {"->": False, "-->": False, "→": False, "<-": True, "<--": True, "←": True}  # Reversed?
LINES = {
    **dict.fromkeys(["--", "---"], Kind.UNDIRECTED),
    **dict.fromkeys(["<->", "↔"], Kind.BIDIRECTED),
}
# The edges of a partial ancestral graph, which has a circle where an end is unknown.
CIRCLES = ("o->", "<-o", "o-o", "o--", "--o", "@->", "<-@", "@-@", "@--", "--@")
MARKS = (*ARROWS, *LINES, *CIRCLES)
# Graphviz's name for such a circle, and yEd's.
DRAWN_CIRCLES = ("odot", "transparent_circle")


def check_size(nodes: int = 0, edges: int = 0) -> None:
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise InputError(f"A graph may have at most {MAX_NODES:,} nodes and {MAX_EDGES:,} edges.")


def marked_edge(left: Hashable, mark: str, right: Hashable, attributes: Mapping[str, Any]) -> Edge:
    """Return the edge that is written `left mark right`."""
    if mark in CIRCLES:
        raise _circle(left, mark, right)
    if mark in LINES:
        return Edge(left, right, LINES[mark], attributes)
    source, target = (right, left) if ARROWS[mark] else (left, right)
    return Edge(source, target, Kind.DIRECTED, attributes)


def remarks(graph: CausalGraph, edge: Edge) -> dict[str, str]:
    """Return, as text, whether an edge's direction is `known`, and `why` it has one."""
    known = {name: str(value).lower() for name, value in graph.mark(edge).items()}
    return known | ({"why": edge.why} if edge.why else {})


def drawn_mark(tail: str, head: str) -> str:
    """Return the mark of a line, given the name of the shape at each end, or "none"."""
    signs = {"none": "-", **dict.fromkeys(DRAWN_CIRCLES, "o")}
    return f"{signs.get(tail, '<')}-{signs.get(head, '>')}"


def add_marked(
    parsed: nx.MultiDiGraph, left: str, mark: str, right: str, attributes: Mapping[str, Any]
) -> None:
    """Add the edge `left mark right` between two identifiers, as `from_parsed` reads it."""
    if mark in CIRCLES:
        raise _circle(_label(left, parsed.nodes[left]), mark, _label(right, parsed.nodes[right]))
    edge = marked_edge(left, mark, right, attributes)
    kinds = {Kind.UNDIRECTED: {"directed": False}, Kind.BIDIRECTED: {"bidirected": True}}
    parsed.add_edges_from([(*edge.ends, {**attributes, **kinds.get(edge.kind, {})})])


def refuse_selection(nodes: list[str]) -> None:
    if nodes:
        raise InputError(
            f"The rows were selected by {listed(nodes)}, which this version cannot allow for. "
            "Take the mark off if you can assume that away."
        )


def names_of(nodes: Mapping[Any, Mapping[str, Any]], labels_first: bool = False) -> dict[Any, str]:
    """Name each node by its identifier or, if those are serial numbers, its `name` or `label`."""
    names = {node: str(node) for node in nodes}
    if labels_first or all(re.fullmatch(r"n?\d+", name) for name in names.values()):
        names = {node: _label(node, own) for node, own in nodes.items()}
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise InputError(f"More than one node is called {listed(twice)}. Rename one.")
    return names


def from_parsed(parsed: nx.Graph, labels_first: bool = False) -> CausalGraph:
    check_size(len(parsed), parsed.number_of_edges())
    return CausalGraph.from_networkx(nx.relabel_nodes(parsed, names_of(parsed.nodes, labels_first)))


def _label(node: Hashable, attributes: Mapping[str, Any]) -> str:
    names = (attributes.get("name"), attributes.get("label"), node)
    return str(next((name for name in names if name not in (None, "")), node))


def _circle(left: Hashable, mark: str, right: Hashable) -> InputError:
    return InputError(
        f"The circle in {left!r} {mark} {right!r} leaves open whether something hidden causes "
        "both. Decide, and write an arrow or an undirected edge."
    )
