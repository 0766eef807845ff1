"""A PC graph of a digit, an angle, a hidden cause and their outcome (the paper's App. F)."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from pc_engine import PCGraph

from .painters import CHANNELS, PIXELS, Warp, encoder_decoder
from .training import Schedule, device, train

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
    **timing: Any,
) -> Painter:
    """`hidden` is d_h. `edge` has a `kind`, `warp` or `encoder-decoder`, and that one's options."""
    torch.manual_seed(seed)
    options, where = dict(edge), device()
    is_warp = options.pop("kind") == "warp"
    paints = Warp(hidden, **options) if is_warp else encoder_decoder(**options)
    graph = PCGraph(
        {"digit": PIXELS, "angle": 1, "hidden": hidden, "outcome": CHANNELS * PIXELS},
        [(("digit", "angle", "hidden"), "outcome", paints)],
        bias=False,
        products=products,
    ).to(where)
    painter = Painter(graph, abduction_steps or steps, rate, degrees)
    optimizer = torch.optim.AdamW(
        graph.parameters(), learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )
    # A GPU would wait while the processor painted each batch, so it holds them all.
    held = None if where == "cpu" else [part.to(where) for part in batch_of(torch.arange(rows))]

    def update(chosen: Tensor) -> float:
        digits, angles, outcomes = [part[chosen] for part in held] if held else batch_of(chosen)
        given, do = {"outcome": outcomes}, painter.causes(digits, angles)
        return graph.learn(
            optimizer, given, do, steps=steps, rate=rate, start="zeros", incremental=incremental
        )

    train(graph, optimizer, update, dict, rows, Schedule(**timing), checkpoints / "trained.pt")
    return painter
