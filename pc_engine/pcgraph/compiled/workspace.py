"""What the compiled update keeps between one query's batches: its plan as arrays, and buffers."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from ..edges import LinearBlock
from ..links import Route
from ..nodes import width
from ..query import Query
from ..relaxation import Parameters
from .activations import CODES
from .memory import CELL_BYTES
from .relaxing import Plan
from .weights import ROUTE_COLUMNS, Weights


class Workspace:
    """One query's plan as arrays, and the buffers that its batches share.

    Attributes:
        blocks: The blocks of linear edges that the query uses.
        masks: Each block's mask, as bytes.
        plan: The query's spans, activations and order, as the compiled code reads them.
    """

    def __init__(self, query: Query) -> None:
        self._routes, self._fixed = query.fixed_routes + query.free_routes, len(query.fixed_routes)
        self.blocks = list(dict.fromkeys(cast(LinearBlock, route.edge) for route in self._routes))
        self.masks = [block.mask.to(torch.uint8) for block in self.blocks]
        self.plan = _plan(query, self.blocks)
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
        adjacency = (
            self.buffer("none", 0, 0) if parameters.adjacency is None else parameters.adjacency
        )
        routes = [self._route(i, route, parameters) for i, route in enumerate(self._routes)]
        return Weights(
            routes=np.array(routes, np.int64).reshape(-1, ROUTE_COLUMNS),
            fixed=self._fixed,
            bias=np.ascontiguousarray(parameters.bias.numpy()),
            adjacency=np.ascontiguousarray(adjacency.numpy(), np.float32),
            owners=self._owners,
            starts=self._starts,
            paired=parameters.bfloat16,
        )

    def _route(self, index: int, route: Route, parameters: Parameters) -> list[int]:
        block, (_, sources, targets) = cast(LinearBlock, route.edge), route
        rows, columns = block.within(sources, targets)
        length = width(block.targets)
        offset = CELL_BYTES * (rows.start * length + columns.start)
        weight = forward = backward = block.weight.data_ptr() + offset, length

        def scratch(name: str, rows: int, columns: int) -> tuple[int, int]:
            return self.buffer((index, name), rows, columns).data_ptr(), columns

        if parameters.bfloat16:
            forward = scratch("forward", pairs(width(sources)), width(targets))
            if index >= self._fixed:
                backward = scratch("backward", width(sources), pairs(width(targets)))
        elif parameters.adjacency is not None:
            forward = backward = scratch("gated", width(sources), width(targets))
        ends = sources.start, sources.stop, targets.start, targets.stop
        return [*ends, *weight, *forward, *backward]


def pairs(count: int) -> int:
    return (count + 1) // 2


def spans(slices: list[slice]) -> np.ndarray:
    return np.array([(span.start, span.stop) for span in slices], np.int64).reshape(-1, 2)


def _plan(query: Query, blocks: list[LinearBlock]) -> Plan:
    nodes = query.nodes
    activations, generation = np.zeros(nodes.size, np.int64), np.full(nodes.size, -1, np.int64)
    for block in blocks:
        for source, _ in block.pairs:
            activations[nodes.columns[source]] = CODES[block.activation]
    for index, members in enumerate(query.generations):
        generation[members.span][members.mask.numpy()] = index
    kept = torch.ones(width(query.predicted_span)) if query.kept is None else query.kept
    whole, free, predicted = spans([slice(0, nodes.size), query.free_span, query.predicted_span])
    return Plan(
        whole_span=whole,
        free_span=free,
        predicted_span=predicted,
        activations=activations,
        kept=query.padded(kept.float()).numpy(),
        generations=spans([members.span for members in query.generations]),
        generation=generation,
        softmax=spans(query.softmax),
    )
