"""Our engine: `PCGraph.learn`."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pc_engine import PCGraph, Prior

from .protocol import Network, serve


class Ours:
    def __init__(self, network: Network, products: str = "float32") -> None:
        self.network = network
        prior = Prior(**network.prior) if network.prior else None
        options: dict[str, Any] = {"activation": network.activation, "products": products}
        self.graph = PCGraph(network.nodes, network.edges, prior=prior, **options)
        for edge, weight in network.first_weights().items():
            self.graph.weight(*edge).copy_(torch.from_numpy(weight))
        self.optimizer = torch.optim.Adam(
            self.graph.parameters(), network.learning_rate, fused=True
        )

    def convert(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array)

    def update(self, image: Tensor, label: Tensor) -> None:
        dynamics: dict[str, Any] = {
            name: getattr(self.network, name) for name in ("steps", "rate", "start")
        }
        self.graph.learn(self.optimizer, {"label": label}, {"image": image}, **dynamics)

    def wait(self) -> None:
        pass

    def parameters(self) -> dict[str, np.ndarray]:
        found = {" → ".join(edge): self.graph.weight(*edge) for edge in self.network.edges}
        if self.graph.adjacency is not None:
            found["adjacency"] = self.graph.adjacency.detach()
        return {name: value.numpy() for name, value in found.items()}


if __name__ == "__main__":
    serve(Ours, "torch", "numba")
