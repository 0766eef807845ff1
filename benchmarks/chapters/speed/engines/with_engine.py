"""Our engine: `PCGraph.learn` and `PCGraph.relax`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pc_engine import Layers, PCGraph, Prior

from ....methods.painters import encoder_decoder
from .networks import Network, Painter
from .protocol import serve
from .with_autograd import InTorch


class Ours(InTorch):
    def __init__(self, network: Network, products: str = "float32") -> None:
        self.network = network
        layer = [Layers(network.activation)] if network.layers else []
        self.graph = PCGraph(
            network.nodes,
            [(*edge, *layer) for edge in network.edges],
            activation=network.activation,
            bias=not network.layers,
            prior=Prior(**network.prior) if network.prior else None,
            products=products,
        )
        self.weights = {edge: self.graph.weight(*edge) for edge in network.edges}
        self.optimizer = _started(self.graph, self.weights, network)
        self.dynamics = {name: getattr(network, name) for name in ("steps", "rate", "start")}

    def update(self, image: Tensor, label: Tensor) -> None:
        if self.network.learns:
            self.graph.learn(self.optimizer, {"label": label}, {"image": image}, **self.dynamics)
        else:
            self.values = self.graph.relax({"label": label}, {"image": image}, **self.dynamics)

    def results(self) -> dict[Any, np.ndarray]:
        if not self.network.learns:
            return {name: self.values[name].numpy() for name in list(self.network.nodes)[1:-1]}
        adjacency = self.graph.adjacency
        return self.arrays(self.weights | ({} if adjacency is None else {"adjacency": adjacency}))


class OurPainter(InTorch):
    def __init__(self, painter: Painter, products: str = "float32") -> None:
        edge = ("digit", "angle", "hidden"), "outcome", encoder_decoder(painter.width)
        self.graph = PCGraph(painter.nodes, [edge], bias=False, products=products)
        matrices = (weight.detach() for weight in self.graph.parameters() if weight.ndim == 2)
        self.weights = dict(zip(painter.first_weights(), matrices, strict=True))
        self.optimizer = _started(self.graph, self.weights, painter)
        self.dynamics: dict[str, Any] = {"steps": painter.steps, "rate": painter.rate}

    def update(self, digit: Tensor, angle: Tensor, outcome: Tensor) -> None:
        query = {"outcome": outcome}, {"digit": digit, "angle": angle}
        self.graph.learn(self.optimizer, *query, start="zeros", incremental=True, **self.dynamics)

    def results(self) -> dict[Any, np.ndarray]:
        return self.arrays(self.weights)


def _started(
    graph: PCGraph, weights: dict[Any, Tensor], network: Network | Painter
) -> torch.optim.Optimizer:
    """Give the graph the weights with which all engines start, and return its optimizer."""
    for name, first in network.first_weights().items():
        weights[name].copy_(torch.from_numpy(first))
    for bias in (parameter for parameter in graph.parameters() if parameter.ndim == 1):
        bias.detach().zero_()
    return torch.optim.Adam(graph.parameters(), network.learning_rate, fused=True)


if __name__ == "__main__":
    serve(Ours, OurPainter, "torch", "numba")
