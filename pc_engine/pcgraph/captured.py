"""A batch's relaxation and gradients as a CUDA graph.

A step is so little work for a GPU that Python would spend its time in starting kernels. So once the
same kind of batch has come a few times in a row, `Relaxation` runs once while CUDA records its
kernels, and later batches replay them. The checks and the optimizer's step stay outside.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.optim import Optimizer

from .dynamics import Descent, Dynamics
from .query import Query
from .relaxation import Aims, Parameters, Relaxation

# Recording costs several batches, and CUDA's libraries must have run before it.
PLAIN_BATCHES = 3


class Update(NamedTuple):
    """What was recorded of one update, and where each replay leaves its results."""

    graph: torch.cuda.CUDAGraph
    energies: Tensor
    gradients: dict[Tensor, Tensor]


class CapturedRelaxation:
    """`Relaxation` for `learn`. A replay reads and writes the memory that the recording did."""

    def __init__(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> None:
        self.state, self._moves = state.clone(), bool(query.free and dynamics.steps)
        self._aims = [(span, aim.clone()) for span, aim in aims]
        weights, pool = _weights(query, parameters), torch.cuda.graph_pool_handle()
        self._updates: list[Update] = []
        relaxation = None
        for _ in range(1 + dynamics.incremental):  # iPC's later updates have no start.
            for weight in weights:
                weight.grad = None
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool, capture_error_mode="thread_local"):
                relaxation = relaxation or _Unread(
                    query, parameters, dynamics, self.state, self._aims
                )
                energies: Any = relaxation.relax()[:3]
                energies = torch.stack(energies)
                relaxation.learn(None)
            gradients = {weight: weight.grad for weight in weights if weight.grad is not None}
            self._updates.append(Update(graph, energies, gradients))

    def start(self, state: Tensor, aims: Aims) -> None:
        self.state.copy_(state)
        for (_, held), (_, aim) in zip(self._aims, aims, strict=True):
            held.copy_(aim)
        self._coming = iter(self._updates)

    def relax(self) -> Descent:
        self._update = next(self._coming, self._updates[-1])
        self._update.graph.replay()
        before, after, error = self._update.energies.tolist()
        return Descent(before, after, error, self._moves)

    def learn(self, optimizer: Optimizer | None) -> bool:
        for weight, gradient in self._update.gradients.items():
            weight.grad = gradient
        return False


class Captures:
    """A query's one recording, and the count of batches like the last."""

    def __init__(self) -> None:
        self._kind: object = None
        self._count = 0
        self._recorded: CapturedRelaxation | None = None

    def relaxation(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> Relaxation | CapturedRelaxation:
        strengths = [tensor for edge in query.edges for tensor in edge.buffers()]
        held = [*_weights(query, parameters), *strengths, parameters.bias_mask]
        places = [(tensor.data_ptr(), tensor.requires_grad) for tensor in held]
        shapes = state.shape, [(span, aim.shape) for span, aim in aims]
        if (kind := (dynamics, parameters.bfloat16, places, shapes)) != self._kind:
            self._kind, self._count, self._recorded = kind, 0, None
        self._count += 1
        if self._count <= PLAIN_BATCHES:
            return Relaxation(query, parameters, dynamics, state, aims)
        if self._recorded is None:
            with torch.cuda.device(state.device):
                self._recorded = CapturedRelaxation(query, parameters, dynamics, state, aims)
        self._recorded.start(state, aims)
        return self._recorded


class _Unread(Relaxation):
    """Nothing runs while it is recorded, so its energies stay tensors."""

    def _read(self, total: Tensor) -> Any:
        return total


def _weights(query: Query, parameters: Parameters) -> list[Tensor]:
    own = parameters.bias, parameters.adjacency
    return [*query.weights(), *(tensor for tensor in own if tensor is not None)]
