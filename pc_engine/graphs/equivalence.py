"""Markov equivalence: DAGs with one skeleton fit the same data if they have the same colliders."""

from collections.abc import Hashable, Sequence

import networkx as nx
import numpy as np

Pair = tuple[Hashable, Hashable]


def collider_edges(arrows: np.ndarray, undirected: np.ndarray | None = None) -> np.ndarray:
    """Return the arrows whose target has another parent that is not joined to their source."""
    joined = arrows if undirected is None else arrows | undirected
    apart = ~(joined | joined.T | np.eye(len(arrows), dtype=bool))
    return arrows & (apart.astype(np.float32) @ arrows > 0)


def adds_a_collider(chosen: Sequence[Pair], arrows: Sequence[Pair]) -> bool:
    """Whether `chosen`, which directs every edge, has a collider that `arrows` alone lack."""
    dag = nx.DiGraph(chosen)
    whole = nx.to_numpy_array(dag, dtype=bool)
    given = nx.to_numpy_array(nx.compose(nx.empty_graph(dag, nx.DiGraph), nx.DiGraph(arrows)))
    return bool((collider_edges(whole) & ~collider_edges(given > 0, whole)).any())


def consistent_extension(arrows: Sequence[Pair], undirected: Sequence[Pair]) -> list[Pair] | None:
    """Direct every edge with no cycle and no new collider, as listed if that will do.

    Otherwise it takes sinks away one by one (Dor and Tarsi 1992), and returns None if none is left.
    """
    partial = nx.DiGraph(as_listed := [*arrows, *undirected])
    if nx.is_directed_acyclic_graph(partial) and not (
        undirected and adds_a_collider(as_listed, arrows)
    ):
        return as_listed
    partial.add_edges_from(pair[::-1] for pair in undirected)
    skeleton, chosen = partial.to_undirected(), []

    def is_sink(node: Hashable) -> bool:
        around = set(partial.pred[node])
        return all(n in around and around - {n} <= set(skeleton[n]) for n in partial.succ[node])

    while partial:
        if (sink := next(filter(is_sink, partial), None)) is None:
            return None
        chosen += partial.in_edges(sink)
        partial.remove_node(sink)
    return chosen
