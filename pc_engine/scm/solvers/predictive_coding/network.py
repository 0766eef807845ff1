"""A structural causal model as a predictive-coding graph. Variables are columns, by position."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch

from ....pcgraph.graph import PCGraph
from ...columns import Column
from ...equations import Equation
from ...kinds import Continuous
from ...mechanisms import Mechanism
from .layers import Layers


class Network:
    r"""xᵢ is predicted by fᵢ(parents) + uᵢ, and the exogenous uᵢ by a learned mean (Fig. 3).

    With K seeds it is a stack of K independent models: each node has one unit for each.

    Arguments:
        parents: The positions of each variable's parents.
    """

    def __init__(
        self, parents: Sequence[Sequence[int]], hidden: Sequence[int], seeds: Sequence[int]
    ) -> None:
        self.parents = parents
        self.observed = x = tuple(f"x{i}" for i in range(len(parents)))
        self.exogenous = u = tuple(f"u{i}" for i in range(len(parents)))
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        edges: list[Sequence[Any]] = [(*pair, 1.0) for pair in zip(u, x, strict=True)]
        self.layers: dict[int, Layers] = {}
        for child, positions in enumerate(parents):
            if positions:
                self.layers[child] = Layers(len(positions), hidden, generators)
                edges.append((tuple(x[i] for i in positions), x[child], self.layers[child]))
        self.graph = PCGraph(dict.fromkeys([*x, *u], len(seeds)), edges, bias=u)

    def weights(self, child: int) -> list[torch.Tensor]:
        """Return views of each layer's matrix and constants, (K, ...). The last is u's mean."""
        mean = self.graph.bias(self.exogenous[child]).detach()[:, None]
        if child not in self.layers:
            return [mean]
        layers = zip(self.layers[child].weights, [*self.layers[child].biases, mean], strict=True)
        return [part.detach() for layer in layers for part in layer]

    def equation(
        self, member: int, column: Column, parents: list[Column], rows: np.ndarray
    ) -> Equation:
        """Return one model's equation for a variable, with Gaussian noise fitted to `rows`."""
        j = column.position
        mean = self.graph.bias(self.exogenous[j])[member].item()
        hidden, last = self.layers[j].arrays(member) if parents else ([], np.empty((0, 1)))
        unused = np.zeros((len(parents) if hidden else 0, 1))  # An MLP has no direct weights.
        stacked = np.vstack([np.full((1, 1), mean), unused, last]) * column.scale
        stacked[0] += column.centre
        mechanism = Mechanism(parents, stacked, layers=hidden, activation="elu")
        kind = Continuous(column).fitted(rows[:, j], mechanism(rows), np.ones(len(rows)))
        return Equation(kind, mechanism)

    @classmethod
    def of(cls, equations: Sequence[Equation]) -> Self:
        """The inverse of `equation`: one model in float64, with the weights of a whole fit."""
        equations = sorted(equations, key=lambda equation: equation.position)
        layers = max((equation.mechanism.layers for equation in equations), key=len)
        network = cls([e.parents for e in equations], [layer.shape[1] for layer in layers], [0])
        network.graph.double()
        for equation in equations:
            column, mechanism = equation.column, equation.mechanism
            mean = (mechanism.weights[0, 0] - column.centre) / (column.scale or 1)
            network.graph.bias(network.exogenous[column.position])[:] = mean
            if equation.parents:
                own = network.layers[column.position]
                last = mechanism.weights[-own.weights[-1].shape[1] :] / (column.scale or 1)
                own.assign(mechanism.layers, last)
        return network
