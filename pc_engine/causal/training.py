"""Fit a network's mechanisms by predictive coding."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from .network import Network
from .recipes import Recipe


def train(
    stack: Network, data: Sequence[Tensor], recipe: Recipe, seeds: Sequence[int]
) -> Iterator[int]:
    """Clamp the variables, relax the exogenous nodes, and update. Yield after each epoch.

    Each model of the stack has its own `data`, (rows, variables), and its own order of rows.
    """
    weights = [weight for weight in stack.graph.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        weights, recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
    )
    batches = math.ceil(len(data[0]) / recipe.batch_size)
    epochs = recipe.epochs or math.ceil(recipe.updates / batches)
    shufflers = [torch.Generator().manual_seed(seed) for seed in seeds]
    for epoch in range(epochs):
        shuffled = [
            rows[torch.randperm(len(rows), generator=shuffler)]
            for rows, shuffler in zip(data, shufflers, strict=True)
        ]
        state = torch.stack(shuffled, dim=2).flatten(1)  # (rows, variables × K)
        # Batches of even size: a last one of a few rows would get a whole update to itself.
        for batch, rows in enumerate(state.tensor_split(batches)):
            if recipe.anneal:
                share = (1 + math.cos(math.pi * (epoch + batch / batches) / epochs)) / 2
                optimizer.param_groups[0]["lr"] = recipe.learning_rate * share
            given = {stack.observed: rows}
            stack.graph.learn(
                optimizer, given, steps=recipe.steps, rate=recipe.rate, start="prediction"
            )
        yield epoch + 1
