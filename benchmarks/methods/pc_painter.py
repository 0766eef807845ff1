"""A PC graph of a digit, an angle, a hidden cause and their outcome (the paper's App. F)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from pc_engine import PCGraph

from .compiled_ipc import CompiledIPC, Lesson, Weights, gpu
from .painters import CHANNELS, PAINTERS, PIXELS
from .training import Schedule, train

WEIGHT_DECAY = 0.01  # The paper names AdamW and no decay. This is torch's default.


@dataclass(frozen=True)
class Painter:
    """The angle's node counts in units of `degrees`."""

    graph: PCGraph
    steps: int
    rate: float
    degrees: float

    def abduce(self, digits: Tensor, angles: Tensor, outcomes: Tensor) -> Tensor:
        causes = self.causes(digits, angles)
        relaxed = self.graph.relax(
            {"outcome": outcomes}, causes, steps=self.steps, rate=self.rate, start="zeros"
        )
        return relaxed["hidden"].cpu()

    def predict(self, digits: Tensor, angles: Tensor, hidden: Tensor) -> Tensor:
        causes = self.causes(digits, angles) | {"hidden": hidden}
        return self.graph.relax(do=causes, steps=0, start="prediction")["outcome"].cpu()

    def causes(self, digits: Tensor, angles: Tensor) -> dict[str, Tensor]:
        return {"digit": digits, "angle": angles / self.degrees}


def fit(
    batch_of: Callable[[Tensor], tuple[Tensor, Tensor, Tensor]],
    rows: int,
    seed: int,
    checkpoints: Path,
    *,
    hidden: int,
    edge: dict[str, Any],
    steps: int,
    rate: float,
    learning_rate: float,
    incremental: bool = False,
    abduction_steps: int | None = None,
    products: str = "float32",
    degrees: float = 35,
    prefer_gpu: bool = False,
    **timing: Any,
) -> Painter:
    """`hidden` is d_h. `edge` names one of `PAINTERS` as its `kind`, with that one's options.

    With `prefer_gpu`, iPC at a constant learning rate runs on a GPU if there is one.
    """
    torch.manual_seed(seed)
    options, schedule = dict(edge), Schedule(**timing)
    module = PAINTERS[options.pop("kind")](hidden, **options)
    graph = PCGraph(
        {"digit": PIXELS, "angle": 1, "hidden": hidden, "outcome": CHANNELS * PIXELS},
        [(("digit", "angle", "hidden"), "outcome", module)],
        bias=False,
        products=products,
    )
    painter = Painter(graph, abduction_steps or steps, rate, degrees)

    if prefer_gpu and incremental and not schedule.anneal and (device := gpu()):
        graph.to(device)
        lesson = Lesson(
            start=lambda weights, causes, outcomes: causes.new_zeros(len(causes), hidden),
            energy=partial(_energy, module),
            steps=steps,
            rate=rate,
            learning_rate=learning_rate,
            weight_decay=WEIGHT_DECAY,
            rounding=getattr(torch, products),
        )
        ipc = CompiledIPC(module, lesson)
        digits, angles, outcomes = (part.to(device) for part in batch_of(torch.arange(rows)))
        causes = torch.column_stack(list(painter.causes(digits, angles).values()))

        def replay(chosen: Tensor) -> float:
            chosen = chosen.to(device)
            return ipc.learn(causes[chosen], outcomes[chosen])

        train(graph, ipc, replay, dict, rows, schedule, checkpoints / "compiled.pt")
        return painter

    optimizer = torch.optim.AdamW(
        graph.parameters(), learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )

    def update(chosen: Tensor) -> float:
        digits, angles, outcomes = batch_of(chosen)
        given, do = {"outcome": outcomes}, painter.causes(digits, angles)
        return graph.learn(
            optimizer, given, do, steps=steps, rate=rate, start="zeros", incremental=incremental
        )

    train(graph, optimizer, update, dict, rows, schedule, checkpoints / "trained.pt")
    return painter


def _energy(
    edge: nn.Module, weights: Weights, hidden: Tensor, causes: Tensor, outcomes: Tensor
) -> Tensor:
    """The graph's F. Nothing predicts the hidden node, so its value is its error."""
    inputs = torch.cat([causes, hidden], dim=1).to(next(iter(weights.values())).dtype)
    errors = outcomes - torch.func.functional_call(edge, weights, inputs)
    return (errors.square().sum() + hidden.square().sum()) / 2
