"""Algorithm 2: inject what is known, threshold, let an expert refine, and inject again."""

from collections.abc import Callable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ..graphs.acyclic import break_cycles
from ..graphs.knowledge import Constraints
from .network import CastleNetwork

# Each candidate τ keeps this share of the edges that Eq. 2 leaves.
SHARES = (0.1, 0.25, 0.5, 1.0)
# Two fits of one graph differ by about this share of their loss.
SLACK = 0.01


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
    """Keep wᵢₖ > max(wₖᵢ, τ) (Eq. 3). That ends only cycles of two, so cut the longer ones too."""
    return acyclic(weights, (weights > weights.T) & (weights > threshold), required)


def refine(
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

    def injected(dags: list[Dag]) -> CastleNetwork:
        stack = base.members([0] * len(dags)).inject([dag.edges for dag in dags])
        # On a DAG no edge is in question, and shrinking one would only bias the predictions.
        return stack.fit(rows, validation, **training | {"sparsity": training["sparsity"] / 10})

    if np.array_equal(*known):  # A whole DAG was given: Algorithm 1.
        best = Refined(base, Dag(known.required, []), 0.0)
    else:
        thresholds = _candidates(weights) if threshold is None else [threshold]
        dags = [thresholded(weights, tau, known.required) for tau in thresholds]
        if threshold is None:
            # Eq. 3 may turn a predictor's edge away from the target. Offer a graph that does not.
            thresholds.append(tau := thresholds[-2:][0])
            inward = weights.copy()
            inward[weights[:, -1] > tau, -1] += weights.max()
            dags.append(thresholded(inward, tau, known.required))
        stack = injected(dags)
        chosen = _sparsest_as_good(stack.errors(validation))
        best = Refined(stack.members([chosen]), dags[chosen], thresholds[chosen])
    if expert and not np.array_equal((dag := expert(weights, best.dag)).edges, best.dag.edges):
        return Refined(injected([dag]), dag, best.threshold)
    return best


def _candidates(weights: np.ndarray) -> list[float]:
    """Return values of τ, largest first."""
    ranked = np.append(np.sort(weights[weights > weights.T])[::-1], 0)
    kept = np.ceil(np.multiply(SHARES, len(ranked) - 1)).astype(int)
    return ranked[np.unique(kept)].tolist()


def _sparsest_as_good(errors: np.ndarray) -> int:
    """Pick from `errors`, (candidates, rows, variables), sparsest first.

    Of those as good as the best on the target, to a standard error and `SLACK`, take the first
    that is as good on all variables too. The target alone says nothing of the other edges.
    """
    left = np.arange(len(errors))
    for losses in (errors[..., -1], errors.sum(axis=2)):
        gaps = losses[left] - losses[left[losses[left].mean(axis=1).argmin()]]
        slack = gaps.std(axis=1) / np.sqrt(gaps.shape[1]) + SLACK * losses[left].mean(axis=1).min()
        left = left[gaps.mean(axis=1) <= slack]
    return int(left[0])
