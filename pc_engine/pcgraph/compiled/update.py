"""Hands a batch and the graph's tensors to the compiled functions."""

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from ...adam import step_numbers
from ..dynamics import Descent, Dynamics
from ..links import add_gradient
from ..nodes import width
from ..query import Query
from ..relaxation import Aims, Parameters
from . import learning, relaxing
from .adam import claim_steps
from .panels import PANELS
from .products import WIDTH
from .threads import run
from .weights import has_copies, prepare
from .workspace import Workspace, padded, pairs, spans

F = np.float32
NO_STEP = step_numbers(1, rate=0)
# Torch shares one product of this many weights among many threads at little cost.
LARGE_ROUTE = 2**18


def keeps_the_threads_busy(query: Query, rows: int) -> bool:
    """A panel is one thread's work, so with many threads and few rows torch may be faster."""
    sizes = (width(route.sources) * width(route.targets) for route in query.free_routes)
    return torch.get_num_threads() <= 2 * _panels(rows) or max(sizes, default=0) <= LARGE_ROUTE


class CompiledRelaxation:
    """`Relaxation`, for float32 graphs of learned linear edges and `Layers` on the processor."""

    def __init__(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> None:
        if query.compiled is None:
            query.compiled = Workspace(query)
        self.query, self.parameters, self.state = query, parameters, state
        self._space = query.compiled
        rows, units = len(state), self._space.units
        self._padded_units = padded(units + WIDTH)  # A block's last product overhangs its end.
        activity = errors = velocity = np.empty((0, 0), F)
        if dynamics.learns:
            terms = pairs(rows) if parameters.bfloat16 else rows
            one = relaxing.PAIR_OF_ONES if parameters.bfloat16 else 1.0
            activity = self._space.buffer("activity", units + 1, padded(terms), fill=one).numpy()
            errors = self._space.buffer("errors", terms, self._padded_units).numpy()
        if dynamics.incremental and dynamics.momentum:
            velocity = np.zeros((query.nodes.size, rows), F)
        self._batch = relaxing.Batch(
            values=state.numpy().T,
            velocity=velocity,
            activity=activity,
            errors=errors,
            aimed=spans([span for span, _ in aims]),
            aims=np.array([aim.expand(rows).numpy() for _, aim in aims], F).reshape(-1, rows),
            energies=np.zeros((_panels(rows), 3)),
            strength_slopes=np.zeros((_panels(rows), len(self._space.layers)), F),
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
        space, steps, rows = self._space, self._steps, len(self.state)
        self._weights = space.weights(self.parameters)
        if has_copies(self._weights):
            run(prepare, torch.get_num_threads(), self._weights)
        threads = min(_panels(rows), torch.get_num_threads())
        work = space.buffer("panels", threads, PANELS, space.units, WIDTH).numpy()
        run(relaxing.relax, threads, space.plan, self._weights, steps, self._batch, work)
        self._steps = steps._replace(sweeps=0)
        before, after, error = (self._batch.energies.sum(axis=0) / rows).tolist()
        moved = bool(self.query.free and (steps.moves or steps.incremental))
        return Descent(before, after, error, moved)

    def learn(self, optimizer: Optimizer) -> bool:
        """As `Relaxation.learn`. It takes Adam's step itself, while the weights are in cache."""
        space, adjacency, parts = self._space, self.parameters.adjacency, self._parts()
        claimed = claim_steps(optimizer, parts)
        blocks, adam, first_row = [], [], 0
        for weight, (sources, targets, mask) in parts.items():
            mean, square, numbers = claimed.get(weight, (None, None, NO_STEP))
            gradient = None if weight in claimed else self.query.gradient(weight)
            weight.grad = gradient if weight.requires_grad else None
            ends = sources.start, sources.stop, targets.start, targets.stop
            tensors = weight, mean, square, gradient, mask
            blocks.append([*ends, *(0 if t is None else t.data_ptr() for t in tensors), first_row])
            adam.append(numbers)
            first_row += width(sources)
        by_node = space.buffer("by node", first_row, len(self._weights.adjacency))
        factors = learning.Factors(
            activity=self._batch.activity,
            errors=self._batch.errors,
            scale=F(-1 / len(self.state)),
            blocks=np.array(blocks, np.int64),
            adam=np.array(adam, F),
            by_node=by_node.numpy(),
        )
        work = space.buffer("bands", torch.get_num_threads(), learning.BAND, self._padded_units)
        run(learning.learn, len(work), factors, self._weights, work.numpy())
        if adjacency is not None:
            add_gradient(adjacency, self._adjacency_gradient(adjacency, by_node))
        return bool(claimed)

    def _parts(self) -> dict[Tensor, tuple[slice, slice, Tensor | None]]:
        """Return each parameter's sources, targets and mask. A bias's source is the last unit."""
        space, (_, bias, bias_mask, _, adjacency, *_) = self._space, self.parameters
        one = slice(space.units, space.units + 1)
        parts: dict[Tensor, tuple[slice, slice, Tensor | None]] = {
            block.weight: (block.sources, block.targets, mask)
            for block, mask in space.masks.items()
            if block.weight.requires_grad or adjacency is not None
        }
        for placed in space.layers:
            for weight, sources in (placed.layer.weight, placed.sources), (placed.layer.bias, one):
                if weight.requires_grad:
                    parts[weight] = sources, placed.own, None
        return parts | {bias: (one, slice(0, len(bias)), bias_mask.byte())}

    def _adjacency_gradient(self, adjacency: Tensor, by_node: Tensor) -> Tensor:
        gradient = torch.zeros(adjacency.shape)
        if blocks := self._space.masks:
            owners = torch.cat([block.source_nodes for block in blocks])
            gradient.index_add_(0, owners, by_node[: len(owners)])
        cells, slopes = gradient.numpy(), self._batch.strength_slopes.sum(axis=0)
        for placed, slope in zip(self._space.layers, slopes, strict=True):
            cells[placed.edge.entry] -= slope / len(self.state)
        return gradient.to(adjacency)


def _panels(rows: int) -> int:
    return -(-rows // WIDTH)
