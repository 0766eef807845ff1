"""Hands a batch and the graph's tensors to the compiled functions."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from ..dynamics import Descent, Dynamics
from ..edges import LinearBlock
from ..links import Route, add_gradient
from ..nodes import width
from ..query import Query
from ..relaxation import Aims, Parameters
from . import learning, relaxing
from .activations import CODES
from .adam import NO_STEP, claim_step
from .products import LINE_CELLS, WIDTH, pair_columns, pair_rows

F = np.float32
# Torch shares one product of this many weights among many threads at little cost.
LARGE_BLOCK = 2**18


def keeps_the_threads_busy(query: Query, rows: int) -> bool:
    """A panel is one thread's work, so with many threads and few rows torch may be faster."""
    large = any(_block(route).mask.numel() > LARGE_BLOCK for route in query.free_routes)
    return not large or torch.get_num_threads() <= 2 * _panels(rows)


class Workspace:
    """What one query keeps between batches: its plan, and its buffers."""

    def __init__(self, query: Query) -> None:
        self.routes = [*query.fixed_routes, *query.free_routes]
        self.blocks = list(dict.fromkeys(map(_block, self.routes)))
        self.masks = {block: block.mask.to(torch.uint8).numpy() for block in self.blocks}
        self.plan = _plan(query, self.routes, self.blocks)
        self._buffers: dict[object, Tensor] = {}

    def buffer(self, key: object, *shape: int) -> Tensor:
        """Return the same memory for each key. Fresh pages are slow, and torch aligns its own."""
        if key not in self._buffers or self._buffers[key].shape != shape:
            self._buffers[key] = torch.zeros(shape, dtype=torch.float32, device="cpu")
        return self._buffers[key]


class CompiledRelaxation:
    """`Relaxation`, for float32 graphs of learned linear edges on the processor."""

    def __init__(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> None:
        if query.compiled is None:
            query.compiled = Workspace(query)
        self.query, self.parameters, self.state = query, parameters, state
        self._space: Workspace = query.compiled
        rows, units = state.shape
        kept = rows if dynamics.learns else 0
        self._activity = self._space.buffer("activity", units, kept)
        self._errors = self._space.buffer("errors", units, kept)
        self._batch = relaxing.Batch(
            values=state.T.numpy(),
            velocity=np.zeros(
                (units, rows if dynamics.incremental and dynamics.momentum else 0), F
            ),
            activity=self._activity.numpy(),
            errors=self._errors.numpy(),
            aimed=_spans([span for span, _ in aims]),
            aims=np.array([aim.expand(rows).numpy() for _, aim in aims], F).reshape(-1, rows),
            energies=np.zeros((_panels(rows), 3)),
        )
        self._steps = relaxing.Steps(
            sweeps=int(dynamics.sweeps),
            count=int(dynamics.steps) if query.free and not dynamics.incremental else 0,
            rate=F(dynamics.rate),
            momentum=F(dynamics.momentum),
            decay=F(parameters.value_decay),
            incremental=bool(dynamics.incremental),
            learns=dynamics.learns,
        )

    def relax(self) -> Descent:
        """As `Relaxation.relax`. Under iPC it takes the step too, after the errors."""
        space, batch, (rows, units) = self._space, self._batch, self.state.shape
        held = [pair for route in space.routes for pair in self._factors(route)]
        matrices = np.array([(w.data_ptr(), w.stride(0)) for w in held], np.int64).reshape(-1, 4)
        bias = self.parameters.bias.detach().numpy()
        weights = relaxing.Weights(matrices, bias, self.parameters.bfloat16)
        work = space.buffer("panels", _threads(_panels(rows)), relaxing.PANELS, units, WIDTH)
        arguments = space.plan, weights, self._steps, batch, work.numpy()
        _share(relaxing.relax, relaxing.relax_on_threads, arguments)
        moved = bool(self.query.free and (self._steps.count or self._steps.incremental))
        self._steps = self._steps._replace(sweeps=0)
        before, after, error = (batch.energies.sum(axis=0) / rows).tolist()
        return Descent(before, after, error, moved)

    def learn(self, optimizer: Optimizer) -> dict[Tensor, Tensor]:
        """As `Relaxation.learn`. It takes Adam's step on the weights, while they are in cache."""
        _, bias, bias_mask, _, adjacency, *_ = self.parameters
        add_gradient(bias, self._errors.mean(dim=1).mul_(bias_mask).neg_())
        stepped: dict[Tensor, Tensor] = {}
        for block in self._space.blocks:
            weight, gradient = block.weight, self.query.gradient(block)
            if not weight.requires_grad and adjacency is None:
                continue
            adam = claim_step(optimizer, weight) if weight.requires_grad else NO_STEP
            self._learn_block(block, gradient, adam)
            if adam is NO_STEP:
                weight.grad = gradient if weight.requires_grad else None
            else:
                stepped[weight], weight.grad = gradient, None
        return stepped

    def _factors(self, route: Route) -> tuple[Tensor, Tensor]:
        """Return a route's W ∘ A to predict with, and to feed back with."""
        block, buffer = _block(route), self._space.buffer
        rows, columns = block.within(route.sources, route.targets)
        key = block, rows.start
        weight = block.weight.detach()[rows, columns]
        if weight.stride(1) != 1:
            weight = weight.contiguous()
        sources, targets = weight.shape
        if (adjacency := self.parameters.adjacency) is not None:
            gates = adjacency.detach().index_select(1, block.target_nodes[columns])
            gated = buffer((key, "gated"), sources, targets)
            weight = torch.index_select(gates, 0, block.source_nodes[rows], out=gated).mul_(weight)
        if not self.parameters.bfloat16:
            return weight, weight
        values = np.ascontiguousarray(weight.numpy())
        forward = backward = buffer((key, "forward"), _pairs(sources), targets)
        pair_rows(forward.numpy(), values)
        if route in self.query.free_routes:
            backward = buffer((key, "backward"), sources, _pairs(targets))
            pair_columns(backward.numpy(), values)
        return forward, backward

    def _learn_block(self, block: LinearBlock, gradient: Tensor, adam: learning.Adam) -> None:
        buffer, adjacency = self._space.buffer, self.parameters.adjacency
        activity, errors = self._activity[block.sources], self._errors[block.targets]
        if paired := self.parameters.bfloat16:
            activity, errors = (
                self._paired(block, "activity", activity),
                self._paired(block, "errors", errors),
            )
        # One line more than whole tiles, so that its rows fall in different sets of the cache.
        padded = _panels(len(errors)) * WIDTH + LINE_CELLS
        by_row = buffer((block, "by row"), errors.shape[1], padded)
        _transpose(by_row.numpy(), errors.numpy())
        factors = learning.Factors(
            activity.numpy(), by_row.numpy(), F(-1 / len(self.state)), paired
        )
        gates, node_starts = np.empty((0, 0), F), np.zeros(1, np.int64)
        if adjacency is not None:
            gates = adjacency.detach().index_select(1, block.target_nodes).numpy()
            node_starts = np.searchsorted(block.target_nodes.numpy(), range(len(adjacency) + 1))
        by_node = buffer((block, "by node"), len(activity), len(node_starts) - 1)
        weight, sources = block.weight.detach().numpy(), block.source_nodes.numpy()
        mask = self._space.masks[block]
        arrays = learning.Block(
            weight, gradient.numpy(), mask, gates, sources, node_starts, by_node.numpy()
        )
        threads = _threads(-(-len(activity) // learning.BAND))
        work = buffer((block, "bands"), threads, learning.BAND, padded).numpy()
        _share(learning.learn, learning.learn_on_threads, (factors, arrays, adam, work))
        if adjacency is not None:
            by_edge = torch.zeros_like(adjacency).index_add_(0, block.source_nodes, by_node)
            add_gradient(adjacency, by_edge)

    def _paired(self, block: LinearBlock, name: str, values: Tensor) -> Tensor:
        pairs = self._space.buffer((block, name), len(values), _pairs(values.shape[1]))
        pair_columns(pairs.numpy(), values.numpy())
        return pairs


def _plan(query: Query, routes: list[Route], blocks: list[LinearBlock]) -> relaxing.Plan:
    nodes = query.nodes
    activations, generation = np.zeros(nodes.size, np.int64), np.full(nodes.size, -1, np.int64)
    for block in blocks:
        for source, _ in block.pairs:
            activations[nodes.columns[source]] = CODES[block.activation]
    for index, members in enumerate(query.generations):
        generation[members.span][members.mask.numpy()] = index
    kept = torch.ones(width(query.predicted_span)) if query.kept is None else query.kept
    return relaxing.Plan(
        routes=_spans([s for r in routes for s in (r.sources, r.targets)]).reshape(-1, 4),
        fixed=len(query.fixed_routes),
        whole_span=np.array([0, nodes.size], np.int64),
        free_span=_spans([query.free_span])[0],
        predicted_span=_spans([query.predicted_span])[0],
        activations=activations,
        free=generation >= 0,
        kept=query.padded(kept.float()).numpy(),
        generations=_spans([members.span for members in query.generations]),
        generation=generation,
        softmax=_spans(query.softmax),
    )


def _share(alone: Callable[..., None], on_threads: Callable[..., None], arguments: Any) -> None:
    """Run on as many threads as the last argument has parts. One needs no pool."""
    if (threads := len(arguments[-1])) == 1:
        alone(*arguments, 0)
        return
    before = _numba_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    try:
        on_threads(*arguments)
    finally:
        numba.set_num_threads(before)


def _numba_threads() -> int:
    _launch_threads()
    return numba.get_num_threads()


@cache
def _launch_threads() -> None:
    """Numba shares torch's OpenMP, and resets its count of threads when it starts."""
    threads = torch.get_num_threads()
    numba.get_num_threads()
    torch.set_num_threads(threads)


def _threads(parts: int) -> int:
    return min(parts, torch.get_num_threads())


def _block(route: Route) -> LinearBlock:
    return cast(LinearBlock, route.edge)


def _spans(spans: list[slice]) -> np.ndarray:
    return np.array([(span.start, span.stop) for span in spans], np.int64).reshape(-1, 2)


def _panels(rows: int) -> int:
    return -(-rows // WIDTH)


def _pairs(count: int) -> int:
    return (count + 1) // 2


def _transpose(out: np.ndarray, values: np.ndarray) -> None:
    out[:, : len(values)] = values.T
