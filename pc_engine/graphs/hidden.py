"""Hidden causes: latent nodes, and bidirected edges."""

from dataclasses import replace

import networkx as nx

from ..errors import InputError, listed
from .graph import CausalGraph, Edge, Kind


def without_hidden_causes(graph: CausalGraph) -> CausalGraph:
    """Return the graph over the measured nodes, or refuse if something hidden causes two of them.

    A latent node with one measured effect is part of that variable's noise, and its own causes
    become that variable's: the latent projection (Verma and Pearl 1990).
    """
    causes = [f"{one!r} ↔ {other!r}" for one, other in graph.pairs(Kind.BIDIRECTED)]
    measured = [node for node in graph.nodes if node not in graph.latent]
    from_latent = nx.empty_graph(graph.nodes, nx.DiGraph)
    from_latent.add_edges_from(e for e in graph.pairs(Kind.DIRECTED) if e[0] in graph.latent)
    effects = {}
    for node in (node for node in graph.nodes if node in graph.latent):
        below = nx.descendants(from_latent, node)
        effects[node] = [name for name in measured if name in below]
        if len(effects[node]) > 1:
            causes.append(f"{node!r} is latent, and causes {listed(effects[node])}")
    if causes:
        raise InputError(
            f"The graph has hidden common causes, which this version cannot allow for: "
            f"{'; '.join(causes)}. Measure them, or take them out if you can assume them away."
        )
    if not graph.latent:
        return graph
    if vague := [pair for pair in graph.pairs(Kind.UNDIRECTED) if graph.latent.intersection(pair)]:
        raise InputError(f"A latent node has an undirected edge: {listed(vague)}. Direct it.")
    edges = [edge for edge in graph.edges if graph.latent.isdisjoint(edge.ends)]
    edges += [
        Edge(source, effect)
        for source, target in graph.pairs(Kind.DIRECTED)
        if source not in graph.latent
        for effect in effects.get(target, ())
    ]
    return replace(CausalGraph.of(measured, edges, found=graph.found), knowledge=graph.knowledge)
