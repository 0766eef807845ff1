"""Hands a batch and the graph's tensors to the compiled functions."""

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from ..dynamics import Descent, Dynamics
from ..links import add_gradient
from ..nodes import width
from ..query import Query
from ..relaxation import Aims, Parameters
from . import learning, relaxing
from .adam import claim_steps
from .memory import LINE_CELLS
from .products import WIDTH
from .threads import run
from .weights import prepare
from .workspace import Workspace, pairs, spans

F = np.float32
# Torch shares one product of this many weights among many threads at little cost.
LARGE_ROUTE = 2**18


def keeps_the_threads_busy(query: Query, rows: int) -> bool:
    """A panel is one thread's work, so with many threads and few rows torch may be faster."""
    sizes = (width(route.sources) * width(route.targets) for route in query.free_routes)
    return torch.get_num_threads() <= 2 * _panels(rows) or max(sizes, default=0) <= LARGE_ROUTE


class CompiledRelaxation:
    """`Relaxation`, for float32 graphs of learned linear edges on the processor."""

    def __init__(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> None:
        if query.compiled is None:
            query.compiled = Workspace(query)
        self.query, self.parameters, self.state = query, parameters, state
        self._space = query.compiled
        rows, units = state.shape
        # Whole panels and one line more, so that rows fall in different sets of the cache.
        self._padded_units = (_panels(units) + 1) * WIDTH + LINE_CELLS
        activity = errors = velocity = np.empty((0, 0), F)
        if dynamics.learns:
            terms = pairs(rows) if parameters.bfloat16 else rows
            one = relaxing.PAIR_OF_ONES if parameters.bfloat16 else 1.0
            activity = self._space.buffer("activity", units + 1, terms, fill=one).numpy()
            errors = self._space.buffer("errors", terms, self._padded_units).numpy()
        if dynamics.incremental and dynamics.momentum:
            velocity = np.zeros((units, rows), F)
        self._batch = relaxing.Batch(
            values=state.numpy().T,
            velocity=velocity,
            activity=activity,
            errors=errors,
            aimed=spans([span for span, _ in aims]),
            aims=np.array([aim.expand(rows).numpy() for _, aim in aims], F).reshape(-1, rows),
            energies=np.zeros((_panels(rows), 3)),
        )
        self._steps = relaxing.Steps(
            sweeps=int(dynamics.sweeps),
            moves=int(dynamics.steps) if query.free and not dynamics.incremental else 0,
            rate=F(dynamics.rate),
            momentum=F(dynamics.momentum),
            decay=F(parameters.value_decay),
            aim_weight=F(dynamics.aim_weight),
            incremental=bool(dynamics.incremental),
            learns=dynamics.learns,
        )

    def relax(self) -> Descent:
        """As `Relaxation.relax`. Under iPC it takes the step too, after the errors."""
        space, steps, (rows, units) = self._space, self._steps, self.state.shape
        self._weights = space.weights(self.parameters)
        if self.parameters.bfloat16 or self.parameters.adjacency is not None:
            run(prepare, torch.get_num_threads(), self._weights)
        threads = min(_panels(rows), torch.get_num_threads())
        work = space.buffer("panels", threads, relaxing.PANELS, units, WIDTH).numpy()
        run(relaxing.relax, threads, space.plan, self._weights, steps, self._batch, work)
        self._steps = steps._replace(sweeps=0)
        before, after, error = (self._batch.energies.sum(axis=0) / rows).tolist()
        moved = bool(self.query.free and (steps.moves or steps.incremental))
        return Descent(before, after, error, moved)

    def learn(self, optimizer: Optimizer) -> dict[Tensor, Tensor]:
        """As `Relaxation.learn`. It takes Adam's step itself, while the weights are in cache."""
        space, (_, bias, bias_mask, _, adjacency, *_) = self._space, self.parameters
        units = len(bias)
        parts: dict[Tensor, tuple[slice, slice, Tensor, Tensor]] = {
            block.weight: (block.sources, block.targets, self.query.gradient(block), mask)
            for block, mask in zip(space.blocks, space.masks, strict=True)
            if block.weight.requires_grad or adjacency is not None
        }
        parts[bias] = slice(units, units + 1), slice(0, units), bias.clone(), bias_mask.byte()
        claimed = claim_steps(optimizer, parts)
        blocks, adam, first_row = [], [], 0
        for weight, (sources, targets, gradient, mask) in parts.items():
            mean, square, numbers = claimed.get(weight, (None, None, learning.Adam()))
            ends = sources.start, sources.stop, targets.start, targets.stop
            tensors = weight, gradient, mean, square, mask
            blocks.append([*ends, *(0 if t is None else t.data_ptr() for t in tensors), first_row])
            adam.append(numbers)
            first_row += width(sources)
        by_node = space.buffer("by node", first_row, len(self._weights.adjacency))
        lesson = learning.Lesson(
            activity=self._batch.activity,
            errors=self._batch.errors,
            scale=F(-1 / len(self.state)),
            blocks=np.array(blocks, np.int64),
            adam=np.array(adam, F),
            by_node=by_node.numpy(),
        )
        work = space.buffer("bands", torch.get_num_threads(), learning.BAND, self._padded_units)
        run(learning.learn, len(work), lesson, self._weights, work.numpy())
        if adjacency is not None and space.blocks:
            owners = torch.cat([block.source_nodes for block in space.blocks])
            add_gradient(adjacency, torch.zeros_like(adjacency).index_add_(0, owners, by_node[:-1]))
        for weight, (_, _, gradient, _) in parts.items():
            weight.grad = gradient if weight.requires_grad and weight not in claimed else None
        return {weight: parts[weight][2] for weight in claimed}


def _panels(rows: int) -> int:
    return -(-rows // WIDTH)
