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


def check_size(nodes: int = 0, edges: int = 0) -> None:
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise InputError(f"A graph may have at most {MAX_NODES:,} nodes and {MAX_EDGES:,} edges.")


def marked_edge(left: Hashable, mark: str, right: Hashable, attributes: Mapping[str, Any]) -> Edge:
    """Return the edge that is written `left mark right`."""
    if mark in CIRCLES:
        raise InputError(
            f"The circle in {left!r} {mark} {right!r} leaves open whether something hidden causes "
            "both. Decide, and write an arrow or an undirected edge."
        )
    if mark in LINES:
        return Edge(left, right, LINES[mark], attributes)
    source, target = (right, left) if ARROWS[mark] else (left, right)
    return Edge(source, target, Kind.DIRECTED, attributes)


def remarks(graph: CausalGraph, edge: Edge) -> dict[str, str]:
    """Return, as text, whether an edge's direction is `known`, and `why` it has one."""
    known = {name: str(value).lower() for name, value in graph.mark(edge).items()}
    return known | ({"why": edge.why} if edge.why else {})


def mark_of(tail: bool, head: bool) -> str:
    """Return the mark of a drawn line, given which of its ends have an arrowhead."""
    return ("<->" if head else "<-") if tail else ("->" if head else "--")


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
        names = {node: str(own.get("name", own.get("label", node))) for node, own in nodes.items()}
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise InputError(f"More than one node is called {listed(twice)}. Rename one.")
    return names


def from_parsed(parsed: nx.Graph, labels_first: bool = False) -> CausalGraph:
    check_size(len(parsed), parsed.number_of_edges())
    return CausalGraph.from_networkx(nx.relabel_nodes(parsed, names_of(parsed.nodes, labels_first)))
