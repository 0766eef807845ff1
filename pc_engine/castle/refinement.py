"""Algorithm 2 as the estimators run it: `CastleNetwork.refine`, with our additions.

They are required edges, the cutting of longer cycles, candidates whose edges point into the target,
some slack in the choice, and a measure of what the chosen graph costs.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np

from ..graphs.acyclic import break_cycles
from ..graphs.knowledge import Constraints
from .network import CastleNetwork
from .selection import choose
from .splitting import Split
from .training import weighted

# Each candidate τ keeps this share of the edges that Eq. 2 leaves. Each is about twice the last,
# since every candidate costs a fit.
SHARES = (0.1, 0.25, 0.5, 1.0)
# The target's loss alone says nothing of the other edges.
CHOOSE_ON: tuple[Literal["target", "all"], ...] = ("target", "all")
# Two fits of one graph differ by about this share of their loss, so a smaller gain is chance.
SLACK = 0.01
# On a DAG no edge is in question, and shrinking one biases the predictions: λ₁ is divided by this.
SPARSITY_DIVISOR = 10
# With fewer rows of a rare class, a column of noise may well fit them best.
FEWEST_EVENTS = 10
# A graph's cost is worth a note above this share of the loss, and this many standard errors.
NOTABLE_SHARE, NOTABLE_ERRORS = 0.05, 2


class Dag(NamedTuple):
    """Its `edges`, a Boolean matrix, and the (source, target) that were `cut` to end cycles."""

    edges: np.ndarray
    cut: list[Any]


class Cost(NamedTuple):
    """What a DAG takes from the target.

    Attributes:
        before, after: Its validation loss with every edge that knowledge allows, and on the DAG.
        lost: The variables that it may no longer read, strongest first.
        by_expert: Whether the expert's changes made the difference.
    """

    before: float
    after: float
    lost: list[int]
    by_expert: bool


class Refined(NamedTuple):
    network: CastleNetwork
    dag: Dag
    threshold: float
    cost: Cost | None = None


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


def on_a_dag(training: dict[str, Any]) -> dict[str, Any]:
    """Return the options of training, for a network whose edges are settled."""
    return training | {"sparsity": training["sparsity"] / SPARSITY_DIVISOR}


def fit_dag(
    network: CastleNetwork,
    rows: np.ndarray,
    split: Split,
    known: Constraints,
    threshold: float | None,
    expert: Callable[[np.ndarray, Dag], Dag] | None,
    **training: Any,
) -> Refined:
    """Return a network of one member that obeys a DAG. Without `threshold`, validation picks τ."""
    base = network.inject(known.allowed).fit(**split.arguments(rows), **training)
    (weights,) = base.adjacency()

    def trained_on(start: CastleNetwork, edges: np.ndarray) -> CastleNetwork:
        return start.inject(edges).fit(**split.arguments(rows), **on_a_dag(training))

    def beats_no_parents(candidate: CastleNetwork) -> bool:
        pair = [trained_on(base, np.zeros_like(known.allowed)), candidate]
        return bool(choose(pair, rows, split.weights, ["target"], SLACK).item())

    def best_of(candidates: list[tuple[Dag, float]]) -> Refined:
        graphs = [dag.edges for dag, _ in candidates]
        networks, (chosen,) = base.refine(
            graphs, choose_on=CHOOSE_ON, slack=SLACK, **split.arguments(rows), **on_a_dag(training)
        )
        if split.events:
            # A few validation events cannot show that a cause matters. All the rows lean to a
            # denser graph, which is the lesser harm.
            (chosen,) = choose(networks, rows, split.weights, CHOOSE_ON, SLACK)
            if split.events < FEWEST_EVENTS or not beats_no_parents(networks[chosen]):
                # Keep every parent, and start afresh: sparsity may have taken their weights to 0.
                chosen = np.argmax([graph[:, -1].sum() for graph in graphs])
                networks[chosen] = trained_on(network, graphs[chosen])
        return Refined(networks[chosen], *candidates[chosen])

    def cost(found: Refined, by_expert: bool) -> Cost | None:
        errors = [n.errors(rows[split.validation], True)[0] for n in (base, found.network)]
        before, after = weighted(np.array(errors), split.weights_of(split.validation))
        gaps, cut = after - before, (weights[:, -1] > 0) & ~found.dag.edges[:, -1]
        chance = NOTABLE_ERRORS * gaps.std() / np.sqrt(len(gaps))
        if not cut.any() or gaps.mean() <= max(chance, NOTABLE_SHARE * before.mean()):
            return None
        lost = [int(i) for i in np.argsort(-weights[:, -1]) if cut[i]]
        return Cost(float(before.mean()), float(after.mean()), lost, by_expert)

    if np.array_equal(known.allowed, known.required):  # A whole DAG was given: Algorithm 1.
        best = Refined(base, Dag(known.required, []), 0.0)
    else:
        best = best_of(_candidates(base, known.required, threshold))
    own_cost = cost(best, by_expert=False)
    if expert and not np.array_equal((dag := expert(weights, best.dag)).edges, best.dag.edges):
        best = best_of([(dag, best.threshold)])
        return best._replace(cost=cost(best, by_expert=own_cost is None))
    return best._replace(cost=own_cost)


def _candidates(
    network: CastleNetwork, required: np.ndarray, threshold: float | None
) -> list[tuple[Dag, float]]:
    """Return each DAG with its τ: those of Eq. 3, sparsest first, and then the inward ones.

    Eq. 3 may turn a predictor's edge away from the target, or drop it as weak. In an inward graph,
    every edge into the target that passes a floor wins. Without `threshold`, the last floor is 0,
    so one candidate always keeps all that predicts the target.
    """
    (weights,) = network.adjacency()
    taus = (
        np.unique(network.thresholds(SHARES))[::-1].tolist() if threshold is None else [threshold]
    )
    candidates = [(thresholded(weights, tau, required), tau) for tau in taus]
    tau = min((tau for tau in taus if tau > 0), default=0.0)
    for floor in [tau, 0.0] if threshold is None else [tau]:
        inward = weights.copy()
        inward[weights[:, -1] > floor, -1] += weights.max()
        dag = thresholded(inward, tau, required)
        if not any(np.array_equal(dag.edges, other.edges) for other, _ in candidates):
            candidates.append((dag, tau))
    return candidates
