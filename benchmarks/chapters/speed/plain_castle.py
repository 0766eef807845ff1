"""CASTLE as one would first write it: torch, autograd, and one fit at a time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pc_engine import CastleNetwork


class PlainCastle:
    """A copy of one member of `network`, which learns by the plain formula of the loss."""

    def __init__(self, network: CastleNetwork, member: int) -> None:
        self.layers = [torch.tensor(x[member], requires_grad=True) for x in network.layers()]
        self.owners = torch.repeat_interleave(torch.tensor(network.widths))
        self.mask = torch.tensor(network.allowed[member])[self.owners].T
        self.width, self.classify = network.widths[-1], network.classify
        self.seed = network.seeds[member]

    def outputs(self, x: Tensor) -> Tensor:
        first, first_bias, *shared, head, head_bias = self.layers
        values = (torch.einsum("hdp,bp->bdh", first * self.mask, x) + first_bias[..., 0].T).relu()
        for weight, bias in zip(shared[::2], shared[1::2], strict=True):
            values = functional.linear(values, weight, bias[:, 0]).relu()
        return (values[:, self.owners] * head.T).sum(dim=2) + head_bias[:, 0]

    def supervised(self, outputs: Tensor, x: Tensor) -> Tensor:
        found, truth = outputs[:, -self.width :], x[:, -self.width :]
        if not self.classify:
            return functional.mse_loss(found, truth)
        if self.width == 1:
            return functional.binary_cross_entropy_with_logits(found, truth)
        return functional.cross_entropy(found, truth)

    def loss(self, x: Tensor, options: dict[str, Any]) -> Tensor:
        outputs, count = self.outputs(x), len(self.mask)
        features, target = outputs[:, : -self.width], outputs[:, -self.width :]
        if self.classify:
            target = target.sigmoid() if self.width == 1 else target.softmax(dim=1)
        rebuilt = torch.hstack([features, target]) - x
        rebuilt = rebuilt[:, : None if options["reconstruct_target"] else -self.width]
        by_column = (self.layers[0] * self.mask).square().sum(dim=0).T
        squared = by_column.new_zeros(count, count).index_add(0, self.owners, by_column)
        term, cycles = torch.eye(count), torch.zeros(())
        for power in range(1, 10):
            term = term @ squared / power
            cycles = cycles + term.trace()
        return (
            rebuilt.square().sum(dim=1).mean()
            + options["supervision"] * self.supervised(outputs, x)
            + options["sparsity"] * (squared + 1e-20).sqrt().sum()
            + options["acyclicity"] * (cycles + cycles**2 / 2)
        )

    def fit(self, rows: np.ndarray, validation: np.ndarray, **options: Any) -> np.ndarray:
        """Run every epoch, and return the weights that did best on `validation`, as one vector."""
        x, held, size = torch.tensor(rows), torch.tensor(validation), options["batch_size"]
        adam = torch.optim.Adam(self.layers, options["learning_rate"], eps=options["epsilon"])
        rng, tried = np.random.default_rng(self.seed), {}
        for _ in range(options["epochs"]):
            for batch in rng.permutation(len(x))[: len(x) - len(x) % size].reshape(-1, size):
                adam.zero_grad()
                self.loss(x[batch], options).backward()
                adam.step()
            with torch.no_grad():
                loss = self.supervised(self.outputs(held), held).item()
                tried[loss] = torch.cat([layer.flatten() for layer in self.layers]).numpy()
        return tried[min(tried)]
