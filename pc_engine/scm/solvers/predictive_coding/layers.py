"""The module on the edge from a variable's parents to the variable."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Layers(nn.Module):
    """K independent networks of ELUs as one batched product: (rows, parents × K) → (rows, K).

    The last layer has no constant, since the exogenous variable's mean is one.

    Arguments:
        generators: One for each of the K networks, for its first weights.
    """

    def __init__(
        self, parents: int, hidden: Sequence[int], generators: Sequence[torch.Generator]
    ) -> None:
        super().__init__()

        def uniform(rows: int, columns: int, fan_in: int) -> Tensor:
            draws = [torch.rand(rows, columns, generator=generator) for generator in generators]
            return (2 * torch.stack(draws) - 1) / fan_in**0.5

        layers = list(pairwise([parents, *hidden, 1]))
        self.weights = nn.ParameterList(uniform(m, n, m) for m, n in layers)
        self.biases = nn.ParameterList(uniform(1, n, m) for m, n in layers[:-1])

    def forward(self, parents: Tensor) -> Tensor:
        *weights, last = self.weights.parameters(recurse=False)
        x = (
            parents.view(len(parents), -1, len(last)).permute(2, 0, 1).contiguous()
        )  # (K, rows, parents)
        for weight, bias in zip(weights, self.biases.parameters(recurse=False), strict=True):
            x = functional.elu(torch.baddbmm(bias, x, weight))
        return torch.bmm(x, last).squeeze(2).T

    def arrays(self, member: int) -> tuple[list[np.ndarray], np.ndarray]:
        """Return one network's hidden layers, each over its constants, and its last weights."""
        *weights, last = (w[member].numpy(force=True).astype(float) for w in self.weights)
        biases = (bias[member].numpy(force=True) for bias in self.biases)
        return [np.vstack(layer) for layer in zip(weights, biases, strict=True)], last

    @torch.no_grad()
    def assign(self, hidden: Sequence[np.ndarray], last: np.ndarray) -> None:
        """The inverse of `arrays`, for every member."""
        for weight, own in zip(self.weights, [*(h[:-1] for h in hidden), last], strict=True):
            weight.copy_(torch.tensor(own))
        for bias, layer in zip(self.biases, hidden, strict=True):
            bias.copy_(torch.tensor(layer[-1]))
