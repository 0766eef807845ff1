"""What the compiled update keeps between one query's batches: its plan as arrays, and buffers."""

import numpy as np
import torch
from torch import Tensor

from ...vectors import CELL_BYTES
from ..activations import ACTIVATIONS
from ..edges import LinearBlock, ModuleEdge
from ..links import Route
from ..nodes import width
from ..query import Query
from ..relaxation import Parameters
from .activations import CODES
from .layers import LAYER_COLUMNS
from .layout import Layout, Placed
from .memory import LINE_CELLS
from .relaxing import Plan
from .weights import ROUTE_COLUMNS, Weights

# Rows whose length is a multiple of this fall in too few cache sets, so products read a copy.
CROWDED_ROW = 512


class Workspace:
    """One query's plan as arrays, and the buffers that its batches share.

    Attributes:
        masks: The blocks of linear edges that the query uses, each with its mask as bytes.
        layers: The layers that it uses.
        units: The count of the nodes' units and of theirs.
        plan: The query's spans, activations and order, as the compiled code reads them.
    """

    def __init__(self, query: Query) -> None:
        routes = query.fixed_routes + query.free_routes
        self._routes = [(r.edge, r) for r in routes if isinstance(r.edge, LinearBlock)]
        self._fixed = sum(isinstance(route.edge, LinearBlock) for route in query.fixed_routes)
        self.masks = {block: block.mask.to(torch.uint8) for block, _ in self._routes}
        layout = Layout(query, (r.edge for r in routes if isinstance(r.edge, ModuleEdge)))
        self.layers, self.units = layout.layers, layout.size
        self.plan = _plan(query, list(self.masks))
        self._owners = query.nodes.owners().numpy()
        self._starts = np.searchsorted(self._owners, range(len(query.nodes.columns) + 1))
        self._buffers: dict[object, Tensor] = {}

    def buffer(self, key: object, *shape: int, fill: float = 0) -> Tensor:
        """Return the same memory for each key. Fresh pages are slow, and torch aligns its own."""
        if key not in self._buffers or self._buffers[key].shape != shape:
            self._buffers[key] = torch.full(shape, fill, dtype=torch.float32, device="cpu")
        return self._buffers[key]

    def weights(self, parameters: Parameters) -> Weights:
        """Look up where the parameters lie now, since torch is free to move them."""
        adjacency = np.empty((0, 0), np.float32)
        if parameters.adjacency is not None:
            adjacency = np.ascontiguousarray(parameters.adjacency.numpy(), np.float32)
        routes = [self._route(i, *route, parameters) for i, route in enumerate(self._routes)]
        layers = [self._layer(placed, parameters.bfloat16) for placed in self.layers]
        return Weights(
            routes=np.array(routes, np.int64).reshape(-1, ROUTE_COLUMNS),
            fixed=self._fixed,
            layers=np.array(layers, np.int64).reshape(-1, LAYER_COLUMNS),
            fixed_layers=sum(not placed.moves for placed in self.layers),
            strengths=np.array([placed.strength(adjacency) for placed in self.layers], np.float32),
            bias=np.ascontiguousarray(parameters.bias.numpy()),
            adjacency=adjacency,
            owners=self._owners,
            starts=self._starts,
            paired=parameters.bfloat16,
        )

    def _route(
        self, index: int, block: LinearBlock, route: Route, parameters: Parameters
    ) -> list[int]:
        _, sources, targets = route
        rows, columns = block.within(sources, targets)
        length = width(block.targets)
        offset = CELL_BYTES * (rows.start * length + columns.start)
        weight = block.weight.data_ptr() + offset, length
        feeds_back, gated = index >= self._fixed, parameters.adjacency is not None
        return self._row(index, sources, targets, weight, parameters.bfloat16, feeds_back, gated)

    def _layer(self, placed: Placed, bfloat16: bool) -> list[int]:
        layer, sources, own = placed.layer, placed.sources, placed.own
        weight = layer.weight.data_ptr(), width(own)
        feeds_back = placed.moves or sources.start >= len(self._owners)
        route = self._row(layer, sources, own, weight, bfloat16, feeds_back)
        ends = placed.edge.targets.start, placed.output, placed.addend
        return [*route, layer.bias.data_ptr(), CODES[layer.activation], *ends]

    def _row(
        self,
        key: object,
        sources: slice,
        targets: slice,
        weight: tuple[int, int],
        bfloat16: bool,
        feeds_back: bool,
        gated: bool = False,
    ) -> list[int]:
        """Return a row of `Weights.routes`. Products read a copy of `weight` where they must."""
        rows, columns = width(sources), width(targets)
        forward = backward = weight
        if bfloat16:
            forward, backward = self._matrix((key, "forward"), pairs(rows), columns), (0, 0)
            if feeds_back:
                backward = self._matrix((key, "backward"), rows, pairs(columns))
        elif gated or weight[1] % CROWDED_ROW == 0:
            forward = backward = self._matrix((key, "padded"), rows, columns)
        ends = sources.start, sources.stop, targets.start, targets.stop
        return [*ends, *weight, *forward, *backward]

    def _matrix(self, key: object, rows: int, columns: int) -> tuple[int, int]:
        """Return its address, and the length of a row."""
        return self.buffer(key, rows, length := padded(columns)).data_ptr(), length


def padded(cells: int) -> int:
    """An odd count of whole lines, so that rows fall in different sets of the cache."""
    return (-(-cells // LINE_CELLS) | 1) * LINE_CELLS


def pairs(count: int) -> int:
    return (count + 1) // 2


def spans(slices: list[slice]) -> np.ndarray:
    return np.array([(span.start, span.stop) for span in slices], np.int64).reshape(-1, 2)


def _plan(query: Query, blocks: list[LinearBlock]) -> Plan:
    nodes = query.nodes
    activations = dict.fromkeys(nodes.columns, "identity")
    activations |= {source: block.activation for block in blocks for source, _ in block.pairs}
    generation = np.full(nodes.size, -1, np.int64)
    for index, members in enumerate(query.generations):
        generation[members.span][members.mask.numpy()] = index
    kept = torch.ones(width(query.predicted_span)) if query.kept is None else query.kept
    whole, free, predicted = spans([slice(0, nodes.size), query.free_span, query.predicted_span])
    return Plan(
        whole_span=whole,
        free_span=free,
        predicted_span=predicted,
        activations=np.array([CODES[name] for name in activations.values()], np.int64),
        kept=query.padded(kept.float()).numpy(),
        generations=spans([members.span for members in query.generations]),
        generation=generation,
        softmax=spans(query.softmax),
        flat_at_zero=all(ACTIVATIONS[activations[name]].flat_at_zero for name in query.free),
    )
