"""The directions that follow from colliders, knowledge and interventions, by Meek's rules."""

import numpy as np

from ..graphs.equivalence import collider_edges
from ..graphs.graph import INTERVENTION, KNOWLEDGE
from ..graphs.knowledge import Constraints

COLLIDER = "collider"
SUBJECTS = {INTERVENTION: "an intervention"}


def implied(dag: np.ndarray, directed: np.ndarray, apart: np.ndarray | None = None) -> np.ndarray:
    """Add the directions without which there would be a cycle or a new collider (Meek 1995).

    By default, any two variables with no edge count as `apart`.
    """
    joined, directed = dag | dag.T, directed.copy()
    apart = ~joined & ~np.eye(len(dag), dtype=bool) if apart is None else apart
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
