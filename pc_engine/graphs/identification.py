"""What a graph needs in order to give an effect: an adjustment set, an instrument or a front door.

These three do not cover every effect that the do-calculus can identify.
"""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from ..errors import listed
from .graph import CausalGraph, Kind

ADJUSTMENT, INSTRUMENT, FRONT_DOOR = "adjustment", "instrument", "front door"
Nodes = frozenset[Hashable]


@dataclass(frozen=True)
class Hidden:
    """The node that stands for one bidirected edge. It may have the `name` of a latent node."""

    name: str
    effects: tuple[Hashable, Hashable]


class Strategy(NamedTuple):
    """A `method`, what it adjusts for, and the instruments or mediators that it works `through`."""

    method: str
    covariates: Nodes
    through: Nodes = frozenset()


def with_hidden_nodes(graph: CausalGraph) -> nx.DiGraph:
    """Return the DAG in which each bidirected edge is a `Hidden` cause of its two ends."""
    dag = graph.dag.copy()
    for edge in graph.edges:
        if edge.kind is Kind.BIDIRECTED:
            dag.add_edges_from((Hidden(edge.why, edge.ends), end) for end in edge.ends)
    return dag


@dataclass(frozen=True)
class Identification:
    """The ways to the effect of `treatment` on `outcome` in a `dag` that may have `Hidden` nodes.

    Every set of covariates holds those in `given`, none of which descends from the treatment.
    """

    dag: nx.DiGraph
    treatment: Hashable
    outcome: Hashable
    given: Nodes = frozenset()

    def strategy(self, avoided: Collection[Hashable] = ()) -> Strategy | None:
        """Return the first that works. Adjustment does without the `avoided` nodes if it can."""
        return (
            self.adjustment(avoided) or self.adjustment() or self.instrument() or self.front_door()
        )

    def adjustment(self, avoided: Collection[Hashable] = ()) -> Strategy | None:
        """If any set closes the back doors, the measured ancestors do (van der Zander et al. 2014).

        Those that say nothing more of the outcome only add variance (Henckel et al. 2022).
        """
        covariates = self._before(self.dag, self.outcome).difference(avoided) | self.given
        if not self._apart(self._cut([self.treatment]), self.treatment, self.outcome, covariates):
            return None
        return Strategy(ADJUSTMENT, self._pruned(self.dag, covariates, self.treatment))

    def instrument(self) -> Strategy | None:
        """Given the covariates, an instrument moves the treatment, and the outcome only by that."""
        cut, before = self._cut([self.treatment]), self._before(self.dag, self.outcome)
        nearest_first = sorted(
            (node for node in self.dag if node in before - self.given),
            key=lambda node: not self.dag.has_edge(node, self.treatment),
        )

        def valid(node: Hashable, covariates: Nodes) -> bool:
            excluded = self._apart(cut, node, self.outcome, covariates)
            return excluded and not self._apart(cut, node, self.treatment, covariates)

        for first in nearest_first:
            every = self._before(cut, first, self.outcome) - {first}
            fewest = nx.find_minimal_d_separator(
                cut, {first}, {self.outcome}, included=set(self.given), restricted=set(every)
            )
            for covariates in () if fewest is None else (self._pruned(cut, every, first), fewest):
                if valid(first, covariates := frozenset(covariates)):
                    chosen = {first}
                    for node in nearest_first:
                        if node not in covariates | chosen and valid(node, covariates | chosen):
                            chosen.add(node)
                    return Strategy(INSTRUMENT, covariates, frozenset(chosen))
        return None

    def front_door(self) -> Strategy | None:
        """Unconfounded mediators carry the whole effect (Pearl 1995; Jeong et al. 2022)."""
        cut = self._cut([self.treatment])
        for covariates in self._before(self.dag, self.outcome), self.given:
            mediators = {
                m for m in self.between() if self._apart(cut, self.treatment, m, covariates)
            }
            while confounded := self._confounded(mediators, covariates):
                mediators -= confounded
            if not nx.has_path(self._cut(mediators), self.treatment, self.outcome):
                return Strategy(FRONT_DOOR, covariates, frozenset(mediators))
        return None

    def mediation(self, mediators: Nodes) -> Nodes | list[Hashable]:
        """Return covariates that give the natural effects (Imai et al. 2010), or an open path."""
        covariates = self._before(self.dag, self.outcome)
        for end in self.outcome, *(node for node in self.dag if node in mediators):
            if path := _open_path(self._cut([self.treatment]), self.treatment, end, covariates):
                return path
        held = covariates | {self.treatment}
        for mediator in (node for node in self.dag if node in mediators):
            if path := _open_path(self._cut(mediators), mediator, self.outcome, held):
                return path
        return self._pruned(self.dag, covariates, self.treatment, mediators)

    def between(self) -> Nodes:
        """Return the nodes on directed paths from the treatment to the outcome."""
        below = nx.descendants(self.dag, self.treatment)
        return frozenset(below & nx.ancestors(self.dag, self.outcome))

    def obstacles(self) -> tuple[list[Hashable], list[Hidden]]:
        """Return a path that no adjustment closes, and hidden causes that would close them all."""
        cut, covariates = self._cut([self.treatment]).copy(), self._before(self.dag, self.outcome)
        paths, needed = [], list[Hidden]()
        while path := _open_path(cut, self.treatment, self.outcome, covariates):
            paths.append(path)
            needed.append(cause := next(node for node in path if isinstance(node, Hidden)))
            cut.remove_node(cause)
        return paths[0], needed

    def _before(self, dag: nx.DiGraph, *nodes: Hashable) -> Nodes:
        """Return `given`, and the measured ancestors that the treatment does not change."""
        above = set().union(*(nx.ancestors(dag, node) for node in (*nodes, *self.given)))
        above -= nx.descendants(self.dag, self.treatment) | {self.treatment}
        return self.given.union(node for node in above if not isinstance(node, Hidden))

    def _cut(self, nodes: Iterable[Hashable]) -> nx.DiGraph:
        """Return the DAG without the arrows that leave `nodes`."""
        cut = self.dag.copy()
        cut.remove_edges_from(list(self.dag.out_edges(list(nodes))))
        return cut

    def _confounded(self, mediators: set[Hashable], covariates: Nodes) -> set[Hashable]:
        cut, held = self._cut(mediators), covariates | {self.treatment}
        return {node for node in mediators if not self._apart(cut, node, self.outcome, held)}

    def _pruned(
        self, dag: nx.DiGraph, covariates: Nodes, cause: Hashable, mediators: Nodes = frozenset()
    ) -> Nodes:
        """Drop each covariate that tells nothing of the outcome, given the rest and `cause`."""
        ends = mediators | {self.outcome}
        for node in (node for node in dag if node in covariates - self.given):
            rest = covariates - {node}
            if ends.isdisjoint(dag.succ[node]) and nx.is_d_separator(
                dag, {node}, set(ends), {cause, *rest}
            ):
                covariates = rest
        return covariates

    @staticmethod
    def _apart(dag: nx.DiGraph, one: Hashable, other: Hashable, given: Nodes) -> bool:
        return nx.is_d_separator(dag, {one}, {other}, set(given))


def _open_path(dag: nx.DiGraph, start: Hashable, end: Hashable, given: Nodes) -> list[Hashable]:
    """Return a shortest walk that `given` leaves open, or [] (Shachter's Bayes ball, 1998)."""
    moves = nx.DiGraph()  # A state is a node, and whether the walk came to it along an arrow.
    moves.add_edges_from(((end, along), "end") for along in (False, True))
    moves.add_node((start, False))
    for node in dag:
        moves.add_edges_from(((node, node in given), (parent, False)) for parent in dag.pred[node])
        for along in () if node in given else (False, True):
            moves.add_edges_from(((node, along), (child, True)) for child in dag.succ[node])
    if not nx.has_path(moves, (start, False), "end"):
        return []
    return [node for node, _ in nx.shortest_path(moves, (start, False), "end")[:-1]]


def drawn(dag: nx.DiGraph, path: list[Hashable]) -> str:
    """Return a path as text, such as 'school' ← 'ability' → 'wage'."""
    text = repr(path[0])
    for last, node in pairwise(path):
        if isinstance(node, Hidden):
            text += f" ← {node.name!r} →" if node.name else " ↔"
        else:
            arrow = "" if isinstance(last, Hidden) else " →" if dag.has_edge(last, node) else " ←"
            text += f"{arrow} {node!r}"
    return text


def to_measure(causes: Iterable[Hidden]) -> str:
    names = (
        repr(cause.name) if cause.name else f"what causes both of {listed(cause.effects)}"
        for cause in causes
    )
    return " and ".join(dict.fromkeys(names))
