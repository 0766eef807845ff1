"""Which nodes a query frees, which errors it keeps, and so which edges it needs."""

from collections.abc import Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx
import torch
from torch import Tensor, nn

from ..errors import InputError, listed
from .edges import Edge, LinearBlock, ModuleEdge
from .links import Route
from .nodes import Nodes, width

if TYPE_CHECKING:
    from .captured import Captures
    from .compiled.workspace import Workspace


class Generation(NamedTuple):
    """Free nodes that a sweep sets together.

    Attributes:
        span: The columns from the first to the last.
        mask: Which of those are theirs.
        routes: The routes into them from free nodes.
        softmax: The columns of each softmax node among them.
    """

    span: slice
    mask: Tensor
    routes: list[Route]
    softmax: list[slice]


class Query:
    """The plan of a query, made once and used for every batch.

    Arguments:
        nodes: The layout of the state.
        edges: All of the graph's.
        given: Clamped nodes whose errors count.
        do: Clamped nodes that are never predicted.
        flat: Free nodes whose errors are zero.
        released: The columns of clamped nodes that are free all the same.
        in_order: Whether a sweep takes the nodes as they were listed, and not parents first.
        like: A tensor with the graph's type and device.

    Attributes:
        free: The nodes that have a free unit.
        is_free: 1 in the free columns of `free_span`, and 0 in the others.
        clamped_in_span: Those others.
        gaussian: 0 in the columns of softmax nodes, and 1 in the others.
        softmax: The columns of each softmax node whose error counts.
        free_softmax: The columns of each free one.
        kept: 1 where an error of `predicted_span` counts and 0 elsewhere, or `None` if all count.
        fixed_routes: The routes from clamped nodes, whose predictions stay put.
        free_routes: The routes from free nodes.
        edges: The edges of both.
        compiled: The plan of the compiled update, once one was needed.
        captures: The same for a GPU.
    """

    def __init__(
        self,
        nodes: Nodes,
        edges: list[Edge],
        given: Set[str],
        do: Set[str],
        flat: Set[str],
        released: Set[int],
        in_order: bool,
        like: Tensor,
    ) -> None:
        if both := given & do:
            raise InputError(f"{listed(sorted(both))} cannot be in both `given` and `do`.")
        nodes.check(flat)
        if classes := flat & set(nodes.softmax):
            raise InputError(f"A softmax node cannot be `flat`: remove {listed(sorted(classes))}.")
        self.nodes, self._like, self._in_order = nodes, like.new_empty(0), in_order
        self._free_units = 1 - nodes.mask(given | do, like)
        names, columns = list(nodes.columns), torch.tensor(list(released), dtype=torch.long)
        self._free_units[columns] = 1
        partly = {names[owner] for owner in nodes.owners()[columns].tolist()}
        predicted = (nodes.columns.keys() - do) | partly
        self._given, self._predicted = given, predicted
        self.free = (predicted - given) | partly
        self.free_span, self.predicted_span = nodes.span(self.free), nodes.span(predicted)
        self.is_free = self._free_units[self.free_span]
        self.clamped_in_span = (self.is_free == 0).nonzero().flatten()
        self.gaussian = 1 - nodes.mask(nodes.softmax, like)
        self.softmax, self.free_softmax = self._softmax(predicted), self._softmax(self.free)
        kept = (self._free_units + nodes.mask(given, like)).clamp(max=1)
        kept = (kept * (1 - nodes.mask(flat, like)))[self.predicted_span]
        self.kept = None if kept.all() else kept
        self.fixed_routes: list[Route] = []
        self.free_routes: list[Route] = []
        for edge in edges:
            if pairs := [pair for pair in edge.pairs if pair[1] in predicted]:
                self._add_routes(edge, pairs)
        self.edges = list(dict.fromkeys(r.edge for r in self.fixed_routes + self.free_routes))
        self._gradients: dict[Tensor, Tensor] = {}
        self.compiled: Workspace | None = None
        self.captures: Captures | None = None

    def weights(self) -> list[Tensor]:
        """Return the parameters of its edges, which are all linear or `Layers`."""
        return [getattr(owner, name) for owner, name in self._weight_names]

    def gradient(self, weight: Tensor) -> Tensor:
        """Return the buffer for a weight's gradient. Outside this query's routes it stays 0."""
        if weight not in self._gradients:
            self._gradients[weight] = torch.zeros_like(weight)
        return self._gradients[weight]

    def padded(self, values: Tensor) -> Tensor:
        """Return a value for every column, from those of `predicted_span`."""
        padded = values.new_zeros(self.nodes.size)
        padded[self.predicted_span] = values
        return padded

    @cached_property
    def generations(self) -> list[Generation]:
        """The free nodes in the order of a sweep. Parents first, a cycle is one generation."""
        if self._in_order:
            return [self._generation({name}) for name in self.nodes.columns if name in self.free]
        cycles = nx.condensation(self._free_graph)
        return [
            self._generation({name for cycle in level for name in cycles.nodes[cycle]["members"]})
            for level in nx.topological_generations(cycles)
        ]

    @cached_property
    def cycle(self) -> list[str]:
        """The nodes of one cycle among the free nodes, if they have any."""
        return next(nx.simple_cycles(self._free_graph), [])

    @cached_property
    def only_predicts(self) -> bool:
        """Whether one sweep leaves no error that a free node could change."""
        return self._children.isdisjoint(self._given) and not self.cycle

    @cached_property
    def varies(self) -> Tensor:
        """1 where an error of `predicted_span` depends on a free node, and 0 elsewhere."""
        return self.nodes.mask(self.free | self._children, self._like)[self.predicted_span]

    @cached_property
    def has_own_edges(self) -> bool:
        """Whether no edge is a user's module, which may do anything."""
        return all(isinstance(edge, LinearBlock) or edge.is_layers for edge in self.edges)

    @cached_property
    def has_compiled_edges(self) -> bool:
        """Whether no weight is fixed, and each layer can read its sources where they lie.

        The compiled update keeps one f(x) for each node, and a layer needs x itself.
        """
        blocks = [edge for edge in self.edges if isinstance(edge, LinearBlock)]
        activated = {
            s for block in blocks if block.activation != "identity" for s, _ in block.pairs
        }
        return all(
            edge.learned
            if isinstance(edge, LinearBlock)
            else edge.reads_runs and activated.isdisjoint(source for source, _ in edge.pairs)
            for edge in self.edges
        )

    @cached_property
    def _weight_names(self) -> list[tuple[nn.Module, str]]:
        """A walk through the modules is too slow for each batch, but torch may swap a parameter."""
        owners = (owner for edge in self.edges for owner in edge.modules())
        return [(o, name) for o in owners for name, _ in o.named_parameters(recurse=False)]

    @cached_property
    def _children(self) -> set[str]:
        """The predicted nodes that have a free parent."""
        pairs = (pair for route in self.free_routes for pair in route.edge.pairs)
        return {target for source, target in pairs if source in self.free} & self._predicted

    @cached_property
    def _free_graph(self) -> nx.DiGraph:
        pairs = (pair for route in self.free_routes for pair in route.edge.pairs)
        graph = nx.DiGraph(pair for pair in pairs if self.free.issuperset(pair))
        graph.add_nodes_from(self.free)
        return graph

    def _generation(self, names: set[str]) -> Generation:
        span = self.nodes.span(names)
        routes = [
            route._replace(targets=self.nodes.span(targets))
            for route in self.free_routes
            if (targets := [target for _, target in route.edge.pairs if target in names])
        ]
        mask = (self.nodes.mask(names, self._like) * self._free_units)[span].bool()
        return Generation(span, mask, routes, self._softmax(names))

    def _softmax(self, names: Set[str]) -> list[slice]:
        return [self.nodes.columns[name] for name in self.nodes.softmax if name in names]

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
