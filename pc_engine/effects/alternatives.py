"""What a graph leaves open about an effect.

Among the graphs that fit, it depends only on the treatment's parents (Maathuis et al. 2009).
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import networkx as nx
import numpy as np

from ..errors import InputError, listed
from ..graphs.equivalence import Pair, adds_a_collider, consistent_extension
from ..graphs.graph import KNOWLEDGE, CausalGraph, Kind
from ..graphs.knowledge import Knowledge, ruled_out_paths

# All 2⁸ ways of directing this many edges are tried.
MAX_OPEN = 8


@dataclass(frozen=True)
class Doubts:
    """What is certain, and what is a guess, in a `graph` without hidden causes."""

    graph: CausalGraph

    @cached_property
    def known(self) -> nx.DiGraph:
        """The arrows that are no guess."""
        known = nx.empty_graph(self.graph.nodes, nx.DiGraph)
        known.add_edges_from(edge.ends for edge in self.graph.edges if self.graph.is_known(edge))
        return known

    @cached_property
    def open_edges(self) -> list[Pair]:
        """The edges of `graph.dag` that could be turned round."""
        return [edge for edge in self.graph.dag.edges if not nx.has_path(self.known, *edge)]

    @cached_property
    def possible(self) -> nx.DiGraph:
        """`graph.dag`, with its open edges both ways."""
        return nx.compose(self.graph.dag, nx.DiGraph(self.open_edges).reverse())

    @cached_property
    def knowledge(self) -> Knowledge:
        """What the search was told. Of that, a graph's file keeps only the arrows."""
        arrows = [e.ends for e in self.graph.edges if self.graph.is_known(e) and e.why == KNOWLEDGE]
        return self.graph.knowledge or Knowledge(require=arrows)

    def rule_out_path(self, source: Hashable, target: Hashable) -> bool:
        """Whether the user's own graph, or their knowledge, says that there is no directed path."""
        if self.graph.found:
            return bool(self._ruled_out[self._place[source], self._place[target]])
        return nx.has_path(self.known, target, source) or not nx.has_path(
            self.possible, source, target
        )

    def is_before(self, node: Hashable, treatment: Hashable) -> bool:
        """Whether the treatment is known not to change `node`, so that adjusting for it is safe."""
        return nx.has_path(self.known, node, treatment) or self.rule_out_path(treatment, node)

    def could_be_parent(self, node: Hashable, treatment: Hashable) -> bool:
        """Whether nothing that is known excludes an edge from `node` to the treatment."""
        return bool(self._allowed[self._place[node], self._place[treatment]]) and not (
            nx.has_path(self.known, treatment, node) or self.rule_out_path(node, treatment)
        )

    def edges_that_matter(self, treatment: Hashable, outcome: Hashable) -> list[Pair]:
        """Return the open edges that could begin a directed path from `treatment` to `outcome`."""
        leading = nx.ancestors(nx.restricted_view(self.possible, [treatment], []), outcome)
        leading.add(outcome)
        return [e for e in self.open_edges if treatment in e and leading.intersection(e)]

    def trusted_arrows(self, treatment: Hashable, outcome: Hashable) -> nx.DiGraph:
        """Return the arrows, but for guesses on a path that is ruled out or supposed away.

        Those are the paths from the outcome to the treatment, and any that knowledge rules out
        from the treatment, or to it.
        """
        arrows = nx.empty_graph(self.graph.nodes, nx.DiGraph)
        arrows.add_edges_from(self.graph.pairs(Kind.DIRECTED))
        pairs = [(treatment, node) for node in nx.descendants(arrows, treatment)]
        pairs += [(node, treatment) for node in nx.ancestors(arrows, treatment)]
        wrong = []
        for start, end in [(outcome, treatment), *(p for p in pairs if self.rule_out_path(*p))]:
            between = nx.descendants(arrows, start) & nx.ancestors(arrows, end)
            if nx.has_path(arrows, start, end):
                wrong += arrows.subgraph([start, *between, end]).edges
        arrows.remove_edges_from(edge for edge in wrong if not self.known.has_edge(*edge))
        return arrows

    def graphs_that_fit(self, edges: Sequence[Pair]) -> Iterator[nx.DiGraph]:
        """Yield one DAG for each way of directing `edges` with no cycle and no new collider."""
        if len(edges) > MAX_OPEN:
            raise InputError(
                f"The effect depends on {len(edges)} undirected edges, and at most {MAX_OPEN} can "
                f"be tried. Direct some of them: {listed(edges)}."
            )
        arrows = self.graph.pairs(Kind.DIRECTED)
        rest = [e for e in self.graph.dag.edges if e not in edges and not self.known.has_edge(*e)]
        for directions in product(*[(edge, edge[::-1]) for edge in edges]):
            chosen = consistent_extension([*arrows, *directions], rest)
            if chosen is not None and not (chosen and adds_a_collider(chosen, arrows)):
                dag = nx.empty_graph(self.graph.nodes, nx.DiGraph)
                dag.add_edges_from(chosen)
                yield dag

    @cached_property
    def _place(self) -> dict[Hashable, int]:
        return {node: place for place, node in enumerate(self.graph.nodes)}

    @cached_property
    def _ruled_out(self) -> np.ndarray:
        return ruled_out_paths(self.knowledge, self.graph.nodes)

    @cached_property
    def _allowed(self) -> np.ndarray:
        return self.knowledge.constraints(self.knowledge._names_after(self.graph.nodes)).allowed
