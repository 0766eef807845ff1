"""The same energy in plain torch: one product for each edge, and autograd for every gradient."""

import numpy as np
import torch
from torch import Tensor

from pc_engine import Prior

from .protocol import Network, serve


class Autograd:
    def __init__(self, network: Network) -> None:
        self.network, self.activation = network, getattr(torch.nn.functional, network.activation)
        _, *self.free, _ = self.names = list(network.nodes)
        # The image is intervened on, so the edges into it play no part.
        first = {edge: w for edge, w in network.first_weights().items() if edge[1] != "image"}
        self.weights = {edge: torch.tensor(w, requires_grad=True) for edge, w in first.items()}
        self.hollow = {(s, t): torch.tensor(network.mask(s, t)) for s, t in first if s == t}
        self.biases = {n: torch.zeros(network.nodes[n], requires_grad=True) for n in self.names[1:]}
        self.adjacency = torch.ones(len(self.names), len(self.names), requires_grad=True)
        parameters = [*self.weights.values(), *self.biases.values(), self.adjacency]
        self.optimizer = torch.optim.Adam(parameters, network.learning_rate, fused=True)

    def prediction(self, activity: dict[str, Tensor], node: str) -> Tensor:
        total = self.biases[node]
        for (source, target), weight in self.weights.items():
            if target == node:
                if source == target:
                    weight = weight * self.hollow[source, target]
                if self.network.prior:
                    weight = (
                        weight * self.adjacency[self.names.index(source), self.names.index(target)]
                    )
                total = total + activity[source] @ weight
        return total

    def energy(self, values: dict[str, Tensor]) -> Tensor:
        activity = {name: self.activation(value) for name, value in values.items()}
        errors = [values[name] - self.prediction(activity, name) for name in self.biases]
        return torch.stack([error.square().sum() for error in errors]).sum() / 2

    def update(self, image: Tensor, label: Tensor) -> None:
        network, values = self.network, {"image": image, "label": label}
        for name in self.free:
            if network.start == "prediction":
                activity = {known: self.activation(value) for known, value in values.items()}
                values[name] = self.prediction(activity, name).detach()
            else:
                values[name] = torch.zeros(len(image), network.nodes[name])
        for _ in range(network.steps):
            free = [values[name].requires_grad_() for name in self.free]
            slopes = torch.autograd.grad(self.energy(values), free)
            for name, slope in zip(self.free, slopes, strict=True):
                values[name] = values[name].detach() - network.rate * slope
        loss = self.energy(values) / len(image)
        if network.prior:
            loss = loss + Prior(**network.prior).energy(self.adjacency)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()

    def convert(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array)

    def wait(self) -> None:
        pass

    def parameters(self) -> dict[str, np.ndarray]:
        found = {" → ".join(edge): weight for edge, weight in self.weights.items()}
        return {
            n: value.detach().numpy()
            for n, value in (found | {"adjacency": self.adjacency}).items()
        }


if __name__ == "__main__":
    serve(Autograd, "torch")
