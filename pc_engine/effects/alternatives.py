"""The graphs that fit the data as well as the one found, and give another effect.

Among them an effect depends only on the treatment's parents (Maathuis et al. 2009).
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, product

import networkx as nx

from ..errors import InputError, listed

Edge = tuple[Hashable, Hashable]
MAX_OPEN = 8


def edges_that_matter(dag: nx.DiGraph, treatment: Hashable, outcome: Hashable) -> list[Edge]:
    """Return the open edges that could begin a directed path from `treatment` to `outcome`."""
    undirected = _undirected(dag)
    possible = nx.DiGraph([*dag.edges, *(edge[::-1] for edge in undirected)])
    possible.add_node(outcome)
    possible.remove_nodes_from([treatment])
    leading = nx.ancestors(possible, outcome) | {outcome}
    edges = [edge for edge in undirected if treatment in edge and leading.intersection(edge)]
    if len(edges) > MAX_OPEN:
        raise InputError(
            f"The effect depends on {len(edges)} open edges, and at most {MAX_OPEN} can be tried. "
            f"Give `discover` the direction of some: {listed(edges)}."
        )
    return edges


def graphs_that_fit(dag: nx.DiGraph, edges: Sequence[Edge]) -> Iterator[nx.DiGraph]:
    """Yield one DAG for each way of directing `edges` that makes no cycle and no new collider."""
    rest = [edge for edge in _undirected(dag) if edge not in edges]
    for directions in product(*[(edge, edge[::-1]) for edge in edges]):
        partial = nx.DiGraph(dag)
        partial.remove_edges_from(edges)
        partial.add_edges_from([*directions, *(edge[::-1] for edge in rest)])
        if (whole := _extended(partial)) is not None and _colliders(whole) <= _colliders(dag):
            yield whole


def _undirected(dag: nx.DiGraph) -> list[Edge]:
    return [edge[:2] for edge in dag.edges(data="directed", default=True) if not edge[2]]


def _extended(partial: nx.DiGraph) -> nx.DiGraph | None:
    """Direct the edges that run both ways, by taking sinks away (Dor and Tarsi 1992)."""
    whole, skeleton = nx.empty_graph(partial, nx.DiGraph), partial.to_undirected()

    def is_sink(node: Hashable) -> bool:
        around = set(partial.pred[node])
        return all(n in around and around - {n} <= set(skeleton[n]) for n in partial.succ[node])

    while partial:
        if not (sinks := list(filter(is_sink, partial))):
            return None
        whole.add_edges_from(partial.in_edges(sinks[0]))
        partial.remove_node(sinks[0])
    return whole


def _colliders(dag: nx.DiGraph) -> set[tuple[Hashable, frozenset[Hashable]]]:
    return {
        (node, frozenset((one, other)))
        for node in dag
        for one, other in combinations(dag.pred[node], 2)
        if not (dag.has_edge(one, other) or dag.has_edge(other, one))
    }
