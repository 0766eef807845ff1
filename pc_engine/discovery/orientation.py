"""Which edges of a DAG have a direction that can be defended, and why."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from ..graphs.equivalence import collider_edges
from ..graphs.graph import INTERVENTION, KNOWLEDGE
from ..graphs.knowledge import Constraints
from .assumptions import ASSUMPTIONS, AssumptionScores

COLLIDER = "collider"
SUBJECTS = {INTERVENTION: "an intervention"}


def implied(dag: np.ndarray, directed: np.ndarray) -> np.ndarray:
    """Add the directions without which there would be a cycle or a new collider (Meek 1995)."""
    joined, directed = dag | dag.T, directed.copy()
    apart = ~joined & ~np.eye(len(dag), dtype=bool)
    count = -1
    while count < (count := directed.sum()):
        for i, j in np.argwhere(dag & ~directed):
            into_j = directed[:, j]
            beside = np.flatnonzero(joined[i] & ~directed[i] & ~directed[:, i] & into_j)
            directed[i, j] = (
                (directed[:, i] & apart[j]).any()
                or (directed[i] & into_j).any()
                or apart[np.ix_(beside, beside)].any()
                or directed[np.ix_(joined[i] & apart[j], into_j & joined[i])].any()
            )
    return directed


def reasons(dag: np.ndarray, known: Constraints, intervened: np.ndarray) -> np.ndarray:
    """Return why each edge is directed without any further assumption, or "", (D, D)."""
    why = np.full(dag.shape, "", dtype=object)
    explain(why, dag, known.required | ~known.allowed.T, KNOWLEDGE, spread=False)
    explain(why, dag, collider_edges(dag), COLLIDER, spread=False)
    # Colliders alone first, so that what follows from them is not put down to knowledge.
    explain(why, dag, implied(dag, collider_edges(dag)), f"implied by a {COLLIDER}", spread=False)
    explain(why, dag, why != "", KNOWLEDGE)
    one_end = np.zeros_like(dag)
    for i, j in np.argwhere(dag & (why == "")):
        one_end[i, j] = (intervened[:, i] != intervened[:, j]).any()
    explain(why, dag, one_end, INTERVENTION)
    return why


def explain(
    why: np.ndarray, dag: np.ndarray, edges: np.ndarray, reason: str, spread: bool = True
) -> None:
    """Give `reason` to those `edges` that have none; with `spread`, to what they imply too."""
    why[dag & edges & (why == "")] = reason
    if spread and edges.any():
        why[implied(dag, why != "") & (why == "")] = f"implied by {SUBJECTS.get(reason, reason)}"


def orient(
    dag: np.ndarray, why: np.ndarray, scores: AssumptionScores, penalty: float
) -> np.ndarray:
    """Return the best DAG of the class. An edge that costs `penalty` to reverse joins `why`."""
    fixed, continuous = why != "", scores.design.continuous
    open_ = dag & ~implied(dag, collider_edges(dag))
    evidence = np.full(dag.shape, -1)
    for part in nx.connected_components(nx.Graph(open_)):
        members, improved = np.array(sorted(part)), len(part) > 1
        while improved:
            improved, now = False, scores.total(dag, members)
            evidence[np.ix_(members, members)] = -1
            for edge, other in _reversals(dag, members, fixed):
                # A category's energy has no shape, so turning its edge would compare unlike things.
                if not continuous[(other != dag).any(axis=0)].all():
                    continue
                change = scores.total(other, members) - now
                if change.sum() < -1e-6 and other[fixed].all():
                    dag, improved = other, True
                    break
                if change.sum() > penalty:
                    evidence[edge] = change.argmax()
    for index, name in enumerate(ASSUMPTIONS):
        explain(why, dag, evidence == index, name, spread=False)
    explain(why, dag, why != "", "an assumption")
    return dag


def _reversals(
    dag: np.ndarray, members: np.ndarray, fixed: np.ndarray
) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    """For each free edge among `members`, yield a DAG of the same class in which it is reversed.

    Taking next the node with the most neighbours taken makes no collider. Ties keep their order.
    """
    window = np.ix_(members, members)
    own, joined = dag[window], (dag | dag.T)[window]
    rank = np.argsort(list(nx.topological_sort(nx.DiGraph(own))))
    for i, j in np.argwhere(own & ~fixed[window]):
        # The two ends' common parents form a clique with them, and stay first.
        first = [*sorted(np.flatnonzero(own[:, i] & own[:, j]), key=rank.__getitem__), j, i]
        place, appeal = np.empty_like(rank), -rank / len(rank)
        for step in range(len(rank)):
            node = first[step] if step < len(first) else appeal.argmax()
            place[node], appeal[node] = step, -np.inf
            appeal += joined[node]
        other = dag.copy()
        other[window] = joined & (place[:, None] < place)
        yield (members[i], members[j]), other
