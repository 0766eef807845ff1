"""Where the layers of a query's edges lie among the compiled code's units, and their order."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np

from ..edges import ModuleEdge
from ..layers import Chain, Layer
from ..query import Query


@dataclass
class Placed:
    """One layer.

    Attributes:
        sources, own: The units that it reads, and those that it writes.
        moves: Whether it depends on a free node.
        output: The first unit from which its error comes: its own, a node's, or a sum of codes'.
        addend: The first unit of the code that is added to its own, or 0.
    """

    edge: ModuleEdge
    layer: Layer
    sources: slice
    own: slice
    moves: bool
    output: int
    addend: int = 0

    def strength(self, adjacency: np.ndarray) -> float:
        """An edge's strength multiplies its last layer."""
        if self.output != self.edge.targets.start:
            return 1
        if len(adjacency):
            return adjacency[self.edge.entry]
        return 1 if self.edge.strength is None else self.edge.strength.item()


class Layout:
    """The layers of `edges`, under one query.

    Attributes:
        layers: Each comes after those that it reads, and those that do not move come first.
        size: The count of all units, the nodes' and the layers'.
    """

    def __init__(self, query: Query, edges: Iterable[ModuleEdge]) -> None:
        self.layers: list[Placed] = []
        self.size = query.nodes.size
        for edge in edges:
            chain, free = cast(Chain, edge.module), [s in query.free for s, _ in edge.pairs]
            sources = slice(edge.inputs[0].start, edge.inputs[-1].stop)
            if chain.encoders:
                sources = self._encode(edge, chain, free)
            self._place(edge, chain.decoder, sources, any(free))
            self.layers[-1].output = edge.targets.start
        self.layers.sort(key=lambda placed: placed.moves)

    def _encode(self, edge: ModuleEdge, chain: Chain, free: list[bool]) -> slice:
        """Return the units of the code. The last layers are neighbours, in case they are joined."""
        encoders = [list(encoder.children()) for encoder in chain.encoders]
        inner = zip(encoders, edge.inputs, free, strict=True)
        spans = [self._place(edge, layers[:-1], span, moves) for layers, span, moves in inner]
        first = self.size
        for layers, span, moves in zip(encoders, spans, free, strict=True):
            self._place(edge, layers[-1:], span, moves)
        if chain.layers.codes == "joined":
            return slice(first, self.size)
        codes = sorted(self.layers[-len(encoders) :], key=lambda placed: placed.moves)
        for before, after in pairwise(codes):  # The last one holds the sum.
            after.addend, before.output = before.own.start, codes[-1].own.start
        return codes[-1].own

    def _place(self, edge: ModuleEdge, layers: Iterable, sources: slice, moves: bool) -> slice:
        """Return the units of the last of the `layers`, which follow each other."""
        for layer in layers:
            own = slice(self.size, self.size + len(layer.bias))
            self.layers.append(Placed(edge, layer, sources, own, moves, own.start))
            sources, self.size = own, own.stop
        return sources
