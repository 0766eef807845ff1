"""Algorithm 2 as the estimators run it: `CastleNetwork.refine`, with our additions.

They are required edges, the cutting of longer cycles, a candidate whose edges point into the
target, and some slack in the choice.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ..graphs.acyclic import break_cycles
from ..graphs.knowledge import Constraints
from .network import CastleNetwork

# Each candidate τ keeps this share of the edges that Eq. 2 leaves. Each is about twice the last,
# since every candidate costs a fit.
SHARES = (0.1, 0.25, 0.5, 1.0)
# Two fits of one graph differ by about this share of their loss, so a smaller gain is chance.
SLACK = 0.01
# On a DAG no edge is in question, and shrinking one biases the predictions: λ₁ is divided by this.
SPARSITY_DIVISOR = 10


class Dag(NamedTuple):
    """Its `edges`, a Boolean matrix, and the (source, target) that were `cut` to end cycles."""

    edges: np.ndarray
    cut: list[Any]


class Refined(NamedTuple):
    network: CastleNetwork
    dag: Dag
    threshold: float


def acyclic(weights: np.ndarray, edges: np.ndarray, required: np.ndarray) -> Dag:
    """Return `edges` and the `required` ones, less the weakest of each cycle."""
    graph = nx.empty_graph(len(weights), nx.DiGraph)
    strength = np.where(required, np.inf, weights)
    graph.add_weighted_edges_from((i, j, strength[i, j]) for i, j in np.argwhere(edges | required))
    cut = break_cycles(graph)
    return Dag(nx.to_numpy_array(graph, weight=None).astype(bool), cut)


def thresholded(weights: np.ndarray, threshold: float, required: np.ndarray) -> Dag:
    """Apply Eq. 3. That ends only cycles of two, so cut the longer ones too."""
    return acyclic(weights, CastleNetwork.edges(weights, threshold), required)


def fit_dag(
    network: CastleNetwork,
    rows: np.ndarray,
    validation: np.ndarray,
    known: Constraints,
    threshold: float | None,
    expert: Callable[[np.ndarray, Dag], Dag] | None,
    **training: Any,
) -> Refined:
    """Return a network of one member that obeys a DAG. Without `threshold`, validation picks τ."""
    base = network.inject(known.allowed).fit(rows, validation, **training)
    (weights,) = base.adjacency()
    training["sparsity"] /= SPARSITY_DIVISOR

    def best_of(candidates: list[tuple[Dag, float]]) -> Refined:
        graphs = [dag.edges for dag, _ in candidates]
        # The target's loss alone says nothing of the other edges.
        networks, (chosen,) = base.refine(
            graphs, rows, validation, choose_on=["target", "all"], slack=SLACK, **training
        )
        return Refined(networks[chosen], *candidates[chosen])

    if np.array_equal(known.allowed, known.required):  # A whole DAG was given: Algorithm 1.
        best = Refined(base, Dag(known.required, []), 0.0)
    elif threshold is None:
        best = best_of(_candidates(base, known.required))
    else:
        best = best_of([(thresholded(weights, threshold, known.required), threshold)])
    if expert and not np.array_equal((dag := expert(weights, best.dag)).edges, best.dag.edges):
        return best_of([(dag, best.threshold)])
    return best


def _candidates(network: CastleNetwork, required: np.ndarray) -> list[tuple[Dag, float]]:
    """Return each DAG with its τ: those of `SHARES`, sparsest first, and then the inward one."""
    (weights,) = network.adjacency()
    thresholds = np.unique(network.thresholds(SHARES))[::-1].tolist()
    candidates = [(thresholded(weights, tau, required), tau) for tau in thresholds]
    # Eq. 3 may turn a predictor's edge away from the target. Offer a graph in which every edge
    # into the target that passes τ wins, at the smallest τ that leaves some edge out.
    tau = min((tau for tau in thresholds if tau > 0), default=0.0)
    inward = weights.copy()
    inward[weights[:, -1] > tau, -1] += weights.max()
    return [*candidates, (thresholded(inward, tau, required), tau)]
