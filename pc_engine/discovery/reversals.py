"""How much worse the data fit if an edge is turned round."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from ..graphs.equivalence import collider_edges
from ..threads import in_parallel
from .assumptions import ASSUMPTION_TERMS, AssumptionScores
from .orders import search
from .orientation import implied
from .parents import GAIN, Problem, new_memo

# The search with an edge turned reads only this many variables, nearest first, and restarts this
# often, so that its cost does not grow with the table.
NEAREST, RESTARTS = 25, 3


def reversal_costs(
    problem: Problem, dag: np.ndarray, edges: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return, for each of `edges`, the rise in energy to the best graph that has it reversed.

    That graph may add and drop other edges. So it finds a collider out that rests on one weak
    edge's presence or absence.
    """
    costs, skeleton = np.zeros(dag.shape), nx.Graph(dag)
    order = np.array(list(nx.topological_sort(nx.DiGraph(dag))))

    def cost(job: tuple[np.ndarray, np.random.Generator]) -> float:
        (source, target), own = job
        steps = nx.multi_source_dijkstra_path_length(skeleton, {source, target}, weight=None)
        near = order[np.isin(order, sorted(steps, key=steps.get)[:NEAREST])]
        part, start = _among(problem, near), np.arange(len(near))
        memo, required = new_memo(part), part.required.copy()
        required[near == source, near == target] = True
        turned = search(part._replace(required=required), start, RESTARTS, own, memo)
        return turned.energy - search(part, start, 0, own, memo).energy

    jobs = list(zip(np.argwhere(edges), rng.spawn(edges.sum()), strict=True))
    costs[edges] = in_parallel(cost, jobs, "arrows tested")
    return costs


def best_in_class(
    dag: np.ndarray, fixed: np.ndarray, scores: AssumptionScores
) -> tuple[np.ndarray, np.ndarray]:
    """Return the equivalent DAG with the lowest `scores` that keeps the `fixed` edges.

    Also return what reversing each other edge adds to each of their terms, (D, D, terms).
    """
    continuous = scores.design.continuous
    open_ = dag & ~implied(dag, collider_edges(dag))
    costs = np.zeros((*dag.shape, len(ASSUMPTION_TERMS)))
    for part in nx.connected_components(nx.Graph(open_)):
        members, improved = np.array(sorted(part)), len(part) > 1
        while improved:
            improved, now = False, scores.total(dag, members)
            costs[np.ix_(members, members)] = 0
            for edge, other in _equivalent_reversals(dag, members, fixed):
                # A category's energy has no shape, so turning its edge would compare unlike things.
                if not continuous[(other != dag).any(axis=0)].all():
                    continue
                costs[edge] = scores.total(other, members) - now
                if costs[edge].sum() < -GAIN and other[fixed].all():
                    dag, improved = other, True
                    break
    return dag, costs


def _equivalent_reversals(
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


def _among(problem: Problem, variables: np.ndarray) -> Problem:
    """Return the problem of these variables alone, in this order."""
    starts, pairs = problem.starts, np.ix_(variables, variables)
    columns = np.concatenate([np.arange(starts[v], starts[v + 1]) for v in variables])
    groups, group = np.unique(problem.group[variables], return_inverse=True)
    return Problem(
        problem.covariances[np.ix_(groups, columns, columns)],
        group,
        problem.rows[variables],
        np.cumsum([0, *np.diff(starts)[variables]]),
        problem.widths[variables],
        problem.precision[variables],
        problem.penalties[pairs],
        problem.required[pairs],
    )
