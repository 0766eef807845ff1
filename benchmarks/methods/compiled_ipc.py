"""iPC for long runs on a GPU.

A step is so little work there that `PCGraph.learn` would spend its time in starting kernels, and in
waiting for its own checks. Here torch compiles the step, and a batch's steps are one CUDA graph.
Tests show that the updates are the same.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import isfinite

import torch
from torch import Tensor, nn

from pc_engine import InputError

Weights = dict[str, Tensor]
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # The defaults of `torch.optim.AdamW`.


def gpu() -> str | None:
    return "cuda" if torch.cuda.is_available() else None


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """What iPC does with a batch of facts.

    Attributes:
        start: From the weights and the facts to the free values.
        energy: From the weights, the free values and the facts to ½ Σ e², over all the rows.
        steps, rate: The paper's T and γ.
        learning_rate, weight_decay: AdamW's, which stay constant.
        rounding: The type in which `start` and `energy` are given the weights.
    """

    start: Callable[..., Tensor]
    energy: Callable[..., Tensor]
    steps: int
    rate: float
    learning_rate: float
    weight_decay: float = 0.0
    rounding: torch.dtype = torch.float32


class CompiledIPC(torch.optim.Optimizer):
    """Teaches a module its `lesson`. It is an optimizer so that a checkpoint holds its moments."""

    def __init__(self, module: nn.Module, lesson: Lesson) -> None:
        self.weights = {name: weight.detach() for name, weight in module.named_parameters()}
        super().__init__(self.weights.values(), {"lr": lesson.learning_rate})
        for weight in self.weights.values():
            self.state[weight] = {n: torch.zeros_like(weight) for n in ("mean", "square")}
        self.state[weight]["count"] = weight.new_zeros(())  # One count serves all the weights.
        self.lesson, self.device = lesson, weight.device
        self._graph: torch.cuda.CUDAGraph | None = None
        self._facts: list[Tensor] = []

    def learn(self, *facts: Tensor) -> float:
        """Learn from one batch. Return a row's ½ Σ e² at the last step."""
        if self._graph:
            for held, fact in zip(self._facts, facts, strict=True):
                held.copy_(fact)
            self._graph.replay()
            error = self._replayed
        else:
            error = self._update_and_record(*facts)
        if not isfinite(mean := error.item() / len(facts[0])):
            raise InputError("Training diverged.")
        return mean

    def _update_and_record(self, *facts: Tensor) -> Tensor:
        """A CUDA graph keeps its tensors' addresses, so it is made after a checkpoint is loaded."""
        lesson, on_gpu = self.lesson, self.device.type == "cuda"
        self._facts = [fact.to(self.device, copy=True) for fact in facts]
        self._rounded = {n: x.to(lesson.rounding, copy=True) for n, x in self.weights.items()}
        states = [self.state[weight] for weight in self.weights.values()]
        compiled = torch.compile(_step, dynamic=False, disable=not on_gpu)
        step = partial(compiled, lesson, self.weights, self._rounded, states)

        def update() -> Tensor:
            free = lesson.start(self._rounded, *self._facts)
            for _ in range(lesson.steps):
                error = step(free, *self._facts)
            return error

        error = update()
        if on_gpu:
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):  # Recording runs nothing.
                self._replayed = update()
        return error


def _step(
    lesson: Lesson,
    weights: Weights,
    rounded: Weights,
    states: list[dict[str, Tensor]],
    free: Tensor,
    *facts: Tensor,
) -> Tensor:
    slopes = torch.func.grad_and_value(lesson.energy, argnums=(0, 1))
    (gradients, slope), error = slopes(rounded, free, *facts)
    free.sub_(lesson.rate * slope)
    count = states[-1]["count"].add_(1)
    for_mean, for_root = 1 / (1 - BETA_1**count), (1 - BETA_2**count).rsqrt()
    for (name, weight), state in zip(weights.items(), states, strict=True):
        gradient = gradients[name].float() / len(free)
        mean = state["mean"].lerp_(gradient, 1 - BETA_1) * for_mean
        root = state["square"].lerp_(gradient.square(), 1 - BETA_2).sqrt() * for_root
        weight.mul_(1 - lesson.learning_rate * lesson.weight_decay)
        weight.sub_(lesson.learning_rate * mean / (root + EPSILON))
        rounded[name].copy_(weight)
    return error
