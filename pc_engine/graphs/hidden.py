"""Hidden causes: latent nodes, and bidirected edges."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import combinations

import networkx as nx

from ..errors import InputError, check_names, listed
from .graph import CausalGraph, Edge, Kind


def projected(graph: CausalGraph, hidden: Iterable[Hashable] = ()) -> CausalGraph:
    """Return the graph over the measured nodes: the latent projection (Verma and Pearl 1990).

    A path through latent nodes becomes an arrow. Two measured effects of one latent node get a
    bidirected edge, whose `why` is that node's name. `hidden` names more latent nodes.
    """
    check_names(hidden := list(hidden), graph.nodes, "node")
    if not (latent := graph.latent.union(hidden)):
        return graph
    if vague := [pair for pair in graph.pairs(Kind.UNDIRECTED) if latent.intersection(pair)]:
        raise InputError(f"A latent node has an undirected edge: {listed(vague)}. Direct it.")
    from_latent = nx.empty_graph(graph.nodes, nx.DiGraph)
    from_latent.add_edges_from(edge for edge in graph.pairs(Kind.DIRECTED) if edge[0] in latent)
    measured = [node for node in graph.nodes if node not in latent]
    below = {node: nx.descendants(from_latent, node) for node in latent}
    reach = {n: [m for m in measured if m in below[n]] if n in latent else [n] for n in graph.nodes}
    edges = [edge for edge in graph.edges if latent.isdisjoint(edge.ends)]
    for node in (node for node in graph.nodes if node in latent):
        why = {"why": str(node)}
        edges += [Edge(*pair, Kind.BIDIRECTED, why) for pair in combinations(reach[node], 2)]
    for edge in graph.edges:
        if edge.kind is Kind.BIDIRECTED or edge.source not in latent:
            ends = ((one, other) for one in reach[edge.source] for other in reach[edge.target])
            edges += [replace(edge, source=a, target=b) for a, b in ends if a != b]
    return replace(
        graph,
        nodes=tuple(measured),
        edges=CausalGraph.of(measured, edges).edges,
        latent=frozenset(),
    )


def without(graph: CausalGraph, unusable: Iterable[Hashable]) -> CausalGraph:
    """Project out nodes that were measured, but cannot be read. Their edges run as drawn."""
    unusable = set(unusable)
    edges = [
        replace(edge, kind=Kind.DIRECTED)
        if edge.kind is Kind.UNDIRECTED and unusable.intersection(edge.ends)
        else edge
        for edge in graph.edges
    ]
    return projected(replace(graph, edges=tuple(edges)), unusable) if unusable else graph


def without_hidden_causes(graph: CausalGraph) -> CausalGraph:
    """Return the graph over the measured nodes, or refuse if something hidden causes two."""
    graph = projected(graph)
    if causes := described(graph, graph.nodes):
        raise InputError(
            f"The graph has hidden common causes, which only `CausalModel` allows for: {causes}. "
            "Measure them, or take them out if you can assume them away."
        )
    return graph


def described(graph: CausalGraph, nodes: Iterable[Hashable]) -> str:
    """Say which hidden causes any of `nodes` share with another node. It is "" if none."""
    wanted, effects, pairs = set(nodes), dict[str, dict[Hashable, None]](), []
    for edge in graph.edges:
        if edge.kind is Kind.BIDIRECTED and wanted.intersection(edge.ends):
            if edge.why:
                effects.setdefault(edge.why, {}).update(dict.fromkeys(edge.ends))
            else:
                pairs.append(f"{edge.source!r} ↔ {edge.target!r}")
    named = [f"{name!r} is latent, and causes {listed(own)}" for name, own in effects.items()]
    return "; ".join(pairs + named)


def factorised(graph: CausalGraph) -> nx.DiGraph:
    """Return a DAG that can hold the joint distribution of a `projected` graph.

    A node depends on the earlier nodes that hidden causes join it to, and on their parents (Tian
    and Pearl 2002). Those added arrows are no causes.
    """
    if not (pairs := graph.pairs(Kind.BIDIRECTED)):
        return graph.dag
    dag, joined, earlier = graph.dag.copy(), nx.Graph(pairs), []
    for node in nx.lexicographical_topological_sort(graph.dag, graph.nodes.index):
        earlier.append(node)
        if node in joined:
            district = nx.node_connected_component(joined.subgraph(earlier), node)
            around = district.union(*(graph.dag.pred[other] for other in district))
            dag.add_edges_from((other, node) for other in earlier[:-1] if other in around)
    return dag
