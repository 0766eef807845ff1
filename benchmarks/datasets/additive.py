"""Non-linear data on random DAGs, made as for CASTLE (Kyono et al. 2020)."""

import random
from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np
from scipy.special import expit

from .random_graphs import seeded

# The authors' code means a sigmoid, but lacks a bracket. The cap only stops an overflow.
LINKS = {"released": lambda x: 1 + np.exp(np.minimum(-x, 30)), "sigmoid": expit}


def random_pairs(nodes: int, degree: int, draw: Callable[[], list[int]]) -> nx.DiGraph:
    """Accept degree × nodes of the drawn pairs that close no cycle. Repeats count."""
    graph, accepted = nx.empty_graph(nodes, nx.DiGraph), 0
    while accepted < degree * nodes:
        source, target = draw()
        if not nx.has_path(graph, target, source):
            graph.add_edge(source, target)
            accepted += 1
    return graph


def _released_pair(nodes: int, rng: random.Random) -> list[int]:
    """Draw two nodes with the same random numbers as the authors' script."""
    source = target = rng.randrange(nodes)
    while target == source:
        target = rng.randrange(nodes)
    return [source, target]


def additive(
    nodes: int,
    degree: int,
    rows: int,
    seed: int,
    link: str = "released",
    noise: float = 0.0,
    repeated: bool = False,
) -> dict[str, np.ndarray]:
    """Return a new `graph` and standardised `data` with xₖ = Σ link(parents) + N(0, 1).

    `noise` × nodes unrelated columns come first. The target, which has a parent, comes last. The
    graph depends on neither the rows, the link nor the noise, so that settings can be paired.
    If `repeated`, it and its target are those that Russo and Toni's script has for every seed.
    """
    rng = seeded("additive", nodes, degree, seed)
    if repeated:
        graph = random_pairs(nodes, degree, partial(_released_pair, nodes, random.Random(0)))
    else:
        graph = random_pairs(nodes, degree, lambda: rng.choice(nodes, 2, replace=False).tolist())
    children = [node for node in graph if graph.in_degree(node)]
    target = children[0] if repeated else rng.choice(children)
    edges, extra = nx.to_numpy_array(graph).astype(bool), round(noise * nodes)
    data = rng.standard_normal((rows, nodes))
    for node in nx.topological_sort(graph):
        data[:, node] += LINKS[link](data[:, edges[:, node]]).sum(axis=1)
    order = [*np.delete(np.arange(nodes), target), target]
    data = np.hstack([rng.standard_normal((rows, extra)), data[:, order]])
    return {
        "graph": np.pad(edges[np.ix_(order, order)], (extra, 0)),
        "data": ((data - data.mean(axis=0)) / data.std(axis=0)).astype(np.float32),
    }


def known_edges(graph: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Return a uniform sample of the edges, rounded down. A larger share holds a smaller one."""
    edges, known = seeded("known", seed).permutation(np.argwhere(graph)), np.zeros_like(graph)
    known[*edges[: int(share * len(edges))].T] = True
    return known
