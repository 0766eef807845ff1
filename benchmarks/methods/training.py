"""A training loop that reports its progress and resumes where it was killed, and its device."""

import math
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from pc_engine import InputError

from ..harness.files import replacing

CHECKPOINT_SECONDS = 60.0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How long to train.

    Attributes:
        epochs: Passes over the rows; a fraction stops within a pass.
        anneal: Whether learning rates warm up for a twentieth of the time, then fall on a cosine.
        looks: How often, at even intervals, the model is watched.
    """

    epochs: float
    batch: int
    anneal: bool = False
    looks: int = 1

    def factor(self, share: float) -> float:
        return min(1, 20 * share) * math.cos(math.pi * share / 2) ** 2 if self.anneal else 1


def device() -> str:
    """Return where image models train. Their random numbers are drawn on the processor."""
    return os.environ.get("PC_ENGINE_DEVICE") or "cpu"


def train(
    model: nn.Module,
    optimizer: Optimizer,
    update: Callable[[Tensor], float],
    watch: Callable[[], Mapping[str, Any]],
    rows: int,
    schedule: Schedule,
    checkpoint: Path,
    may_diverge: bool = False,
) -> dict[str, np.ndarray]:
    """Call `update` with each batch's row numbers. It draws only from torch's global generator.

    Returns what `watch` returned at each look, stacked, with the `epoch` and the mean `energy`.
    With `may_diverge`, an update that diverges after the first look ends the training early.
    """
    batches = max(1, rows // schedule.batch)
    updates = max(1, round(schedule.epochs * batches))
    looks = set(np.linspace(0, updates, schedule.looks + 1)[1:].round().astype(int))
    rates = [group["lr"] for group in optimizer.param_groups]
    state: dict[str, Any] = {"done": 0, "energies": [], "history": []}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["generator"])

    saved = time.monotonic()
    for done in range(state["done"] + 1, updates + 1):
        if (place := (done - 1) % batches) == 0:
            state["order"] = torch.randperm(rows)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * schedule.factor((done - 0.5) / updates)
        batch = state["order"][place * schedule.batch :][: schedule.batch]
        try:
            state["energies"].append(update(batch))
        except InputError:
            if may_diverge and state["history"]:
                break
            raise
        if done in looks:
            seen = {"epoch": done / batches, "energy": np.mean(state["energies"]), **watch()}
            copies = {n: torch.as_tensor(x).to("cpu", copy=True) for n, x in seen.items()}
            state["history"].append(copies)
            state["energies"] = []
        if (overdue := time.monotonic() - saved >= CHECKPOINT_SECONDS) or done == updates:
            state |= {"done": done, "generator": torch.get_rng_state()}
            state |= {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            with replacing(checkpoint) as scratch, scratch.open("wb") as file:
                torch.save(state, file)
            saved = time.monotonic()
        if overdue:
            name = f"{checkpoint.parent.name[:8]} {checkpoint.stem}"
            print(f"\ntrial {name}: epoch {done / batches:.1f} of {schedule.epochs:g}", flush=True)
    history = state["history"]
    return {name: np.stack([seen[name].numpy() for seen in history]) for name in history[0]}
