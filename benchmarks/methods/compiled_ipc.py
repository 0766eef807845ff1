"""iPC for long runs on a GPU.

A step is so little work there that `PCGraph.learn` would spend its time in starting kernels, and in
waiting for its own checks. Here torch compiles the step, and a batch's steps are one CUDA graph. A
test shows that the updates are the same.
"""

from collections.abc import Callable
from functools import partial
from math import isfinite

import torch
from torch import Tensor, nn

from pc_engine import InputError
from pc_engine.adamw import BETA_1, BETA_2, EPSILON

# From the weights by name, the free values and the facts, to F summed over the rows.
Energy = Callable[..., Tensor]
WEIGHT_DECAY = 0.01  # The default of `torch.optim.AdamW`.


class CompiledIPC(torch.optim.Optimizer):
    """Each step moves the free values down the `energy`, and the `module`'s weights by AdamW.

    The energy is given the weights as the type `products`. The learning rate is constant.
    """

    def __init__(
        self,
        module: nn.Module,
        energy: Energy,
        steps: int,
        rate: float,
        learning_rate: float,
        products: torch.dtype,
    ) -> None:
        self.weights = {name: weight.detach() for name, weight in module.named_parameters()}
        super().__init__(self.weights.values(), {"lr": learning_rate})
        self.energy, self.steps, self.rate, self.products = energy, steps, rate, products
        for weight in self.weights.values():
            self.state[weight] = {n: torch.zeros_like(weight) for n in ("mean", "square")}
        self.state[weight]["count"] = weight.new_zeros(())  # One count serves all the weights.
        self._batch: list[Tensor] = []
        self._graph: torch.cuda.CUDAGraph | None = None

    def learn(self, start: Tensor, *facts: Tensor) -> float:
        """Learn from one batch, with free values from `start`. Return a row's last energy."""
        if self._graph:
            for held, given in zip(self._batch, (start, *facts), strict=True):
                held.copy_(given)
            self._graph.replay()
            energy = self._replayed
        else:
            energy = self._update_and_record(start, *facts)
        if not isfinite(mean := energy.item() / len(start)):
            raise InputError("Training diverged.")
        return mean

    def _update_and_record(self, *batch: Tensor) -> Tensor:
        """A CUDA graph keeps its tensors' addresses, so it is made after a checkpoint is loaded."""
        self._batch, on_gpu = [part.clone() for part in batch], batch[0].is_cuda
        self._rounded = {name: x.to(self.products, copy=True) for name, x in self.weights.items()}
        compiled = torch.compile(_step, dynamic=False, disable=not on_gpu)
        states, rates = (
            [self.state[x] for x in self.weights.values()],
            (self.rate, self.defaults["lr"]),
        )
        step = partial(compiled, self.energy, self.weights, self._rounded, states, *rates)
        for _ in range(self.steps):
            energy = step(*self._batch)
        if on_gpu:
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):  # Recording runs nothing.
                for _ in range(self.steps):
                    self._replayed = step(*self._batch)
        return energy


def _step(
    energy: Energy,
    weights: dict[str, Tensor],
    rounded: dict[str, Tensor],
    states: list[dict[str, Tensor]],
    rate: float,
    learning_rate: float,
    free: Tensor,
    *facts: Tensor,
) -> Tensor:
    (gradients, slope), total = torch.func.grad_and_value(energy, (0, 1))(rounded, free, *facts)
    free.sub_(rate * slope)
    count = states[-1]["count"].add_(1)
    size, correction = learning_rate / (1 - BETA_1**count), (1 - BETA_2**count).rsqrt()
    for (name, weight), state in zip(weights.items(), states, strict=True):
        gradient = gradients[name].float() / len(free)
        mean = state["mean"].lerp_(gradient, 1 - BETA_1)
        square = state["square"].lerp_(gradient.square(), 1 - BETA_2)
        weight.mul_(1 - learning_rate * WEIGHT_DECAY)
        weight.sub_(size * mean / (square.sqrt() * correction + EPSILON))
        rounded[name].copy_(weight)
    return total
