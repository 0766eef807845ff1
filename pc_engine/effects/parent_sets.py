"""The sets of variables that could come before a treatment. Each gives one answer.

Adjusting for a treatment's parents closes every back door (Pearl 2009, Theorem 3.2.2), and so does
any larger set of variables that it does not change. So nothing else in the graph needs to be right.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import networkx as nx

from ..graphs.equivalence import Pair
from .alternatives import MAX_OPEN, Doubts
from .screening import Screen

Parents = frozenset[Hashable]

# The search keeps only strong edges. A pair that fails a test of independence at this level may
# have a weak one. It is laxer than the search, since a false alarm costs only a question.
MISSED_EDGE_LEVEL = 0.01


@dataclass(frozen=True)
class ParentSets:
    """What a graph leaves open about the variables before a treatment.

    Attributes:
        always: What is adjusted for in any case.
        optional: The neighbours that may come before the treatment, or after it.
        effects: For sets of those, the screen's effect, or None where the graph has no path.
        guess: The set behind the best guess.
        reversible: Whether the outcome may be a parent of the treatment.
        in_class: Whether the sets are those of an equivalence class that the user gave.
    """

    always: Parents
    optional: list[Hashable]
    effects: dict[Parents, float | None]
    guess: Parents
    reversible: bool
    in_class: bool = False


def of_found_graph(
    doubts: Doubts, screen: Screen, ends: Pair, given: Collection[Hashable]
) -> ParentSets:
    """Doubt every guessed arrow at the treatment, and every edge that it may have been denied."""
    (treatment, outcome), dag = ends, doubts.graph.dag
    copies = {copy for end in ends for copy in screen.copies(end)}
    others = [node for node in screen.terms if node not in ends and node not in copies]
    skeleton = nx.Graph(dag)
    skeleton.add_edges_from(
        (end, node)
        for end in ends
        for node in (*ends, *others)
        if doubts.graph.found and node != end
        if not skeleton.has_edge(end, node) and _missed(dag, screen, end, node)
    )
    known = {node for node in others if doubts.is_before(node, treatment)}
    unknown = [
        node
        for node in others
        if node not in known and node in skeleton[treatment]
        if doubts.could_be_parent(node, treatment)
    ]
    # A neighbour that is joined to the outcome only through the treatment can bias nothing.
    joined = nx.node_connected_component(nx.restricted_view(skeleton, [treatment], []), outcome)
    optional = [node for node in unknown if node in joined]
    always = frozenset(known | _earlier(dag, ends, given).difference(optional))

    arrows = doubts.trusted_arrows(*ends)
    guessed = frozenset(nx.ancestors(arrows, treatment).intersection(optional))
    effects = _effects(screen.given(always), optional, guessed)
    guess = _best_guess(doubts, ends, effects, guessed)
    unexplained = outcome in skeleton[treatment] or not nx.has_path(skeleton, *ends)
    against = nx.has_path(doubts.graph.to_networkx(), outcome, treatment)
    reversible = (unexplained or against) and doubts.could_be_parent(outcome, treatment)
    return ParentSets(always, optional, dict(effects), guess, reversible)


def of_own_graph(
    doubts: Doubts, screen: Screen, ends: Pair, given: Collection[Hashable]
) -> ParentSets:
    """Take the undirected edges for an equivalence class."""
    (treatment, outcome), dag = ends, doubts.graph.dag
    edges = doubts.edges_that_matter(*ends)
    if not (fitting := list(doubts.graphs_that_fit(edges))):  # No class has them, so try them all.
        return of_found_graph(doubts, screen, ends, given)
    optional = [node for edge in edges for node in edge if node not in ends]
    always = frozenset([*dag.pred[treatment], *_earlier(dag, ends, given)]).difference(
        optional, ends
    )
    effects: dict[Parents, float | None] = {}
    reversible, screen = False, screen.given(always)
    for other in [dag, *fitting]:
        parents = frozenset(optional).intersection(other.pred[treatment])
        if other.has_edge(outcome, treatment):
            reversible = True
        elif effects.get(parents) is None:
            effects[parents] = screen.effect(parents) if nx.has_path(other, *ends) else None
    fitted = frozenset(optional).intersection(dag.pred[treatment])
    with_path = {parents: x for parents, x in effects.items() if x is not None}
    guess = _median(with_path) if with_path and not nx.has_path(dag, *ends) else fitted
    return ParentSets(always, optional, {guess: None} | effects, guess, reversible, in_class=True)


def _earlier(dag: nx.DiGraph, ends: Pair, given: Collection[Hashable]) -> set[Hashable]:
    """Return the subgroup's variables that neither end changes. They are adjusted for."""
    return set(given).difference(ends, *(nx.descendants(dag, end) for end in ends))


def _missed(dag: nx.DiGraph, screen: Screen, one: Hashable, other: Hashable) -> bool:
    """Two nodes with no edge are independent given the parents of both, if the graph is right."""
    return screen.p_value(one, other, {*dag.pred[one], *dag.pred[other]}) < MISSED_EDGE_LEVEL


def _effects(screen: Screen, optional: Sequence[Hashable], start: Parents) -> dict[Parents, float]:
    """Try every set. If there are too many, climb from `start` to the least and greatest effect."""
    if len(optional) <= MAX_OPEN:
        subsets = chain(*(combinations(optional, size) for size in range(len(optional) + 1)))
        return {parents: screen.effect(parents) for parents in map(frozenset, subsets)}
    effects = {start: screen.effect(start)}
    for sign in -1, 1:
        best, before = start, None
        while best != before:
            before = best
            for node in optional:
                if (other := best ^ {node}) not in effects:
                    effects[other] = screen.effect(other)
                best = other if sign * effects[other] > sign * effects[best] else best
    return effects


def _best_guess(
    doubts: Doubts,
    ends: Pair,
    effects: dict[Parents, float],
    guessed: Parents,
) -> Parents:
    """Return the median of the sets that agree with the arrows, if the outcome is no cause.

    A set agrees if it holds the `guessed` ancestors of the treatment, no descendant of either end,
    and no collider that the graph lacks (Maathuis et al. 2009, Lemma 3.1). Sets that leave a path
    to the outcome go first, since whoever asks for an effect has reason to expect one.
    """
    (treatment, outcome), dag = ends, doubts.graph.dag
    arrows = doubts.trusted_arrows(*ends)
    after = nx.descendants(arrows, treatment) | nx.descendants(arrows, outcome)
    paths = nx.compose(dag, dag.reverse())
    paths.remove_edges_from(arrows.reverse().edges)

    def agrees(parents: Parents) -> bool:
        added = parents - guessed
        whole = {*added, *arrows.pred[treatment]}
        joined = all(
            dag.has_edge(one, other) or dag.has_edge(other, one)
            for one in added
            for other in {treatment, *whole} - {one}
        )
        return guessed <= parents and added.isdisjoint(after) and joined

    agreeing = [parents for parents in effects if agrees(parents)]
    open_ = [p for p in agreeing if nx.has_path(nx.restricted_view(paths, p, []), *ends)]
    return _median({parents: effects[parents] for parents in open_ or agreeing})


def _median(effects: dict[Parents, float]) -> Parents:
    """The median is off by least on average. Of two, take the one that adjusts for more."""
    ranked = sorted(effects, key=effects.__getitem__)
    return max(ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2], key=len)
