"""Which nodes a query frees, which errors it keeps, and so which edges it needs."""

from collections.abc import Iterable, Set
from functools import cached_property

import networkx as nx
from torch import Tensor

from .edges import Edge, ModuleEdge
from .links import Route
from .nodes import Nodes, width


class Query:
    """The plan of a query, made once and used for every batch.

    Arguments:
        clamped: The nodes whose values are fixed.
        dropped: The nodes whose errors are zero. An intervened node is in both.
        like: A tensor with the graph's type and device.
    """

    def __init__(
        self, nodes: Nodes, edges: list[Edge], clamped: Set[str], dropped: Set[str], like: Tensor
    ) -> None:
        self.nodes, self.edges = nodes, edges
        self.free = nodes.columns.keys() - clamped
        kept = nodes.columns.keys() - dropped
        self.free_span, self.kept_span = nodes.span(self.free), nodes.span(kept)
        self.free_mask = nodes.mask(self.free, like)[self.free_span]
        self.kept_mask = nodes.mask(kept, like)[self.kept_span]
        self._like = like.new_empty(0)
        # Predictions from clamped nodes do not change while the others relax.
        self.still: list[Route] = []
        self.moving: list[Route] = []
        for route in self._routes(kept):
            self._divide(route, kept)

    @cached_property
    def generations(self) -> list[tuple[slice, Tensor, list[Route]]]:
        """The free nodes, parents first, as (span, mask, routes in). A cycle is one generation."""
        graph = nx.DiGraph(p for edge in self.edges for p in edge.pairs if self.free.issuperset(p))
        graph.add_nodes_from(self.free)
        cycles = nx.condensation(graph)
        generations = []
        for level in nx.topological_generations(cycles):
            names = {name for cycle in level for name in cycles.nodes[cycle]["members"]}
            span = self.nodes.span(names)
            mask = self.nodes.mask(names, self._like)[span].bool()
            generations.append((span, mask, list(self._routes(names))))
        return generations

    def _routes(self, targets: Set[str]) -> Iterable[Route]:
        for edge in self.edges:
            if pairs := [pair for pair in edge.pairs if pair[1] in targets]:
                yield Route(edge, *(self.nodes.span(end) for end in zip(*pairs, strict=True)))

    def _divide(self, route: Route, kept: Set[str]) -> None:
        edge, sources, _ = route
        free = self.nodes.span(s for s, t in edge.pairs if s in self.free and t in kept)
        if not width(free):
            self.still.append(route)
        elif isinstance(edge, ModuleEdge):
            self.moving.append(route)
        else:
            self.moving.append(route._replace(sources=free))
            sides = slice(sources.start, free.start), slice(free.stop, sources.stop)
            self.still += [route._replace(sources=side) for side in sides if width(side)]
