"""Paths and cycles: find them, refuse them, or cut them."""

from collections.abc import Hashable

import networkx as nx
import numpy as np

from ..errors import InputError


def reachable(edges: np.ndarray) -> np.ndarray:
    """Return where a directed path, perhaps of no edges, leads from a row to a column, (D, D)."""
    paths = edges | np.eye(len(edges), dtype=bool)
    while (longer := paths.astype(np.float32) @ paths > 0).sum() > paths.sum():
        paths = longer
    return paths


def check_acyclic(graph: nx.DiGraph, subject: str = "The graph has") -> None:
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [source for source, _ in nx.find_cycle(graph)]
        path = " → ".join(map(repr, [*cycle, cycle[0]]))
        raise InputError(f"{subject} the cycle {path}. Remove one of its edges.")


def break_cycles(graph: nx.DiGraph) -> list[tuple[Hashable, Hashable]]:
    """Remove, and return, each edge that would close a cycle among stronger edges."""
    if nx.is_directed_acyclic_graph(graph):
        return []
    strongest_first = sorted(graph.edges(data=True), key=lambda edge: -abs(edge[2]["weight"]))
    graph.clear_edges()
    cut = []
    for source, target, attributes in strongest_first:
        if nx.has_path(graph, target, source):
            cut.append((source, target))
        else:
            graph.add_edge(source, target, **attributes)
    return cut
