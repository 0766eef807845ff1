"""One step of iPC on coloured MNIST's network, whose one edge is a large module."""

import copy
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from pc_engine import PCGraph

from ...harness.trials import packed
from ...methods.painters import CHANNELS, PIXELS, EncoderDecoder
from .. import OURS
from . import AUTOGRAD, BFLOAT16, SAME_IN_BFLOAT16, SAME_UPDATE

# The paper's App. F.
HIDDEN, RATE, LEARNING_RATE = 8, 0.005, 5e-5


def contest(width: int, batch: int, steps: int, rounds: int, seed: int) -> dict[str, np.ndarray]:
    """All train the same module on the same batch, in turns of `steps` steps."""
    torch.manual_seed(seed)
    first = EncoderDecoder(HIDDEN, width)
    causes, outcomes = torch.rand(batch, PIXELS + 1), torch.rand(batch, CHANNELS * PIXELS)
    modules = {name: copy.deepcopy(first) for name in (OURS, BFLOAT16, AUTOGRAD)}
    engines = {
        OURS: _ours(modules[OURS], "float32"),
        BFLOAT16: _ours(modules[BFLOAT16], "bfloat16"),
        AUTOGRAD: _two_passes(modules[AUTOGRAD]),
    }
    moves = {}
    for name, update in engines.items():
        update(causes, outcomes, steps)
        moves[name] = _weights(modules[name]) - _weights(first)
    gaps = {n: ((x - moves[OURS]).norm() / moves[OURS].norm()).item() for n, x in moves.items()}
    if not (gaps[AUTOGRAD] <= SAME_UPDATE and gaps[BFLOAT16] <= SAME_IN_BFLOAT16):
        raise ValueError(f"The engines' updates differ: {gaps}")
    rows = []
    for round_ in range(rounds):
        seconds = {}
        for name, update in engines.items():
            start = time.perf_counter()
            update(causes, outcomes, steps)
            seconds[name] = (time.perf_counter() - start) / steps
        rows += [
            {"method": name, "seed": round_, "seconds": own, "update_difference": gaps[name]}
            | {"times_ours": own / seconds[OURS]}
            for name, own in seconds.items()
        ]
    return packed(rows=pd.DataFrame(rows))


Update = Callable[[Tensor, Tensor, int], object]


def _ours(module: nn.Module, products: str) -> Update:
    nodes = {"causes": PIXELS + 1, "hidden": HIDDEN, "outcome": CHANNELS * PIXELS}
    edge = ("causes", "hidden"), "outcome", module
    graph = PCGraph(nodes, [edge], bias=False, products=products)
    optimizer = torch.optim.AdamW(graph.parameters(), LEARNING_RATE, fused=True)
    return lambda causes, outcomes, steps: graph.learn(
        optimizer,
        {"outcome": outcomes},
        {"causes": causes},
        start="zeros",
        steps=steps,
        rate=RATE,
        incremental=True,
    )


def _two_passes(module: nn.Module) -> Update:
    """Plain torch: one backward pass for the values, and one for the weights."""
    optimizer = torch.optim.AdamW(module.parameters(), LEARNING_RATE, fused=True)

    def update(causes: Tensor, outcomes: Tensor, steps: int) -> None:
        hidden = torch.zeros(len(causes), HIDDEN, requires_grad=True)
        for _ in range(steps):
            errors = outcomes - module(torch.cat([causes, hidden], dim=1))
            energy = (errors.square().sum() + hidden.square().sum()) / 2
            (slope,) = torch.autograd.grad(energy, hidden, retain_graph=True)
            optimizer.zero_grad()
            (energy / len(causes)).backward()
            optimizer.step()
            hidden = (hidden.detach() - RATE * slope).requires_grad_()

    return update


def _weights(module: nn.Module) -> Tensor:
    return nn.utils.parameters_to_vector(module.parameters()).detach()
