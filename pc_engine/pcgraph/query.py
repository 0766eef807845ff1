"""Which nodes a query frees, which errors it keeps, and so which edges it needs."""

from collections.abc import Set
from functools import cached_property

import networkx as nx
import torch
from torch import Tensor

from .edges import Edge, LinearBlock, ModuleEdge
from .links import Route
from .nodes import Nodes, width


class Query:
    """The plan of a query, made once and used for every batch.

    Arguments:
        nodes: The layout of the state.
        edges: All of the graph's.
        given: Clamped nodes whose errors count.
        do: Clamped nodes that are never predicted.
        flat: Free nodes whose errors are zero.
        like: A tensor with the graph's type and device.

    Attributes:
        clamped_in_span: The clamped columns among those of `free_span`.
        kept: 1 where an error of `predicted_span` counts and 0 elsewhere, or `None` if all count.
        fixed_routes: The routes from clamped nodes, whose predictions stay put.
        free_routes: The routes from free nodes.
    """

    def __init__(
        self,
        nodes: Nodes,
        edges: list[Edge],
        given: Set[str],
        do: Set[str],
        flat: Set[str],
        like: Tensor,
    ) -> None:
        self.nodes, self._like = nodes, like.new_empty(0)
        predicted = nodes.columns.keys() - do
        self.free = predicted - given
        self.free_span, self.predicted_span = nodes.span(self.free), nodes.span(predicted)
        self.clamped_in_span = nodes.mask(given | do, like)[self.free_span].nonzero().flatten()
        kept = nodes.mask(predicted - flat, like)[self.predicted_span]
        self.kept = None if kept.all() else kept
        self.fixed_routes: list[Route] = []
        self.free_routes: list[Route] = []
        for edge in edges:
            if pairs := [pair for pair in edge.pairs if pair[1] in predicted]:
                self._add_routes(edge, pairs)
        self._gradients: dict[LinearBlock, Tensor] = {}

    def gradient(self, block: LinearBlock) -> Tensor:
        """Return the buffer for a block's gradient. Outside this query's routes it stays 0."""
        if block not in self._gradients:
            self._gradients[block] = torch.zeros_like(block.weight)
        return self._gradients[block]

    @cached_property
    def generations(self) -> list[tuple[slice, Tensor, list[Route]]]:
        """The free nodes, parents first, as (span, mask, free routes in). A cycle is one."""
        pairs = (pair for route in self.free_routes for pair in route.edge.pairs)
        graph = nx.DiGraph(pair for pair in pairs if self.free.issuperset(pair))
        graph.add_nodes_from(self.free)
        cycles = nx.condensation(graph)
        generations = []
        for level in nx.topological_generations(cycles):
            names = {name for cycle in level for name in cycles.nodes[cycle]["members"]}
            span = self.nodes.span(names)
            routes = [
                route._replace(targets=self.nodes.span(targets))
                for route in self.free_routes
                if (targets := [target for _, target in route.edge.pairs if target in names])
            ]
            generations.append((span, self.nodes.mask(names, self._like)[span].bool(), routes))
        return generations

    def _add_routes(self, edge: Edge, pairs: list[tuple[str, str]]) -> None:
        sources, targets = (self.nodes.span(end) for end in zip(*pairs, strict=True))
        free = self.nodes.span(source for source, _ in pairs if source in self.free)
        if not width(free):
            self.fixed_routes.append(Route(edge, sources, targets))
        elif isinstance(edge, ModuleEdge):
            self.free_routes.append(Route(edge, sources, targets))
        else:
            self.free_routes.append(Route(edge, free, targets))
            sides = slice(sources.start, free.start), slice(free.stop, sources.stop)
            self.fixed_routes += [Route(edge, side, targets) for side in sides if width(side)]
