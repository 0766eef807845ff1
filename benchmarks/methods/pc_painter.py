"""A PC graph of a digit, an angle, a hidden cause and their outcome (the paper's App. F)."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from pc_engine import PCGraph

from .painters import CHANNELS, PAINTERS, PIXELS
from .training import Schedule, train

DEGREES = 35  # The angle's node counts in this unit.


@dataclass(frozen=True)
class Painter:
    graph: PCGraph
    steps: int
    rate: float

    def abduce(self, digits: Tensor, angles: Tensor, outcomes: Tensor) -> Tensor:
        causes = _causes(digits, angles)
        relaxed = self.graph.relax({"outcome": outcomes}, causes, steps=self.steps, rate=self.rate)
        return relaxed["hidden"]

    def predict(self, digits: Tensor, angles: Tensor, hidden: Tensor) -> Tensor:
        causes = _causes(digits, angles) | {"hidden": hidden}
        return self.graph.relax(do=causes, steps=0, start="prediction")["outcome"]


def _causes(digits: Tensor, angles: Tensor) -> dict[str, Tensor]:
    return {"digit": digits, "angle": angles / DEGREES}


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
    **schedule: Any,
) -> Painter:
    """`hidden` is d_h. `edge` names one of `PAINTERS` as its `kind`, with that one's options."""
    torch.manual_seed(seed)
    options = dict(edge)
    module = PAINTERS[options.pop("kind")](hidden, **options)
    graph = PCGraph(
        {"digit": PIXELS, "angle": 1, "hidden": hidden, "outcome": CHANNELS * PIXELS},
        [(("digit", "angle", "hidden"), "outcome", module)],
        bias=False,
        products=products,
    )
    optimizer = torch.optim.AdamW(graph.parameters(), learning_rate, fused=True)

    def update(chosen: Tensor) -> float:
        digits, angles, outcomes = batch_of(chosen)
        given, do = {"outcome": outcomes}, _causes(digits, angles)
        return graph.learn(optimizer, given, do, steps=steps, rate=rate, incremental=incremental)

    train(graph, optimizer, update, dict, rows, Schedule(**schedule), checkpoints / "trained.pt")
    return Painter(graph, abduction_steps or steps, rate)
