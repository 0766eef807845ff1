"""The same energy in plain torch: one product for each edge, and autograd for every gradient."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pc_engine import Prior

from .networks import Network, Painter
from .protocol import serve


class InTorch:
    def convert(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array)

    def wait(self) -> None:
        pass

    def arrays(self, tensors: Mapping[Any, Tensor]) -> dict[Any, np.ndarray]:
        return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


class Autograd(InTorch):
    def __init__(self, network: Network) -> None:
        self.network, self.activation = network, getattr(torch.nn.functional, network.activation)
        _, *self.free, _ = self.names = list(network.nodes)
        # The image is intervened on, so the edges into it play no part.
        first = {edge: w for edge, w in network.first_weights().items() if edge[1] != "image"}
        self.weights = {edge: torch.tensor(w, requires_grad=True) for edge, w in first.items()}
        loops = [] if network.layers else [(s, t) for s, t in first if s == t]
        self.hollow = {edge: torch.tensor(network.mask(*edge)) for edge in loops}
        sizes: dict[Any, int] = {e if network.layers else e[1]: len(first[e].T) for e in first}
        self.biases = {key: torch.zeros(size, requires_grad=True) for key, size in sizes.items()}
        self.adjacency = torch.ones(len(self.names), len(self.names), requires_grad=True)
        parameters = [*self.weights.values(), *self.biases.values(), self.adjacency]
        self.optimizer = torch.optim.Adam(parameters, network.learning_rate, fused=True)

    def activity(self, values: dict[str, Tensor]) -> dict[str, Tensor]:
        return values if self.network.layers else {n: self.activation(x) for n, x in values.items()}

    def prediction(self, activity: dict[str, Tensor], node: str) -> Tensor:
        total: Any = self.biases.get(node, 0)
        for edge, weight in self.weights.items():
            if edge[1] != node:
                continue
            if edge in self.hollow:
                weight = weight * self.hollow[edge]
            strength = self.adjacency[self.names.index(edge[0]), self.names.index(node)]
            if self.network.layers:
                output = self.activation(torch.addmm(self.biases[edge], activity[edge[0]], weight))
                total = total + (strength * output if self.network.prior else output)
            else:
                gated = strength * weight if self.network.prior else weight
                total = total + activity[edge[0]] @ gated
        return total

    def energy(self, values: dict[str, Tensor]) -> Tensor:
        activity = self.activity(values)
        errors = [values[name] - self.prediction(activity, name) for name in self.names[1:]]
        return torch.stack([error.square().sum() for error in errors]).sum() / 2

    def update(self, image: Tensor, label: Tensor) -> None:
        network, values = self.network, {"image": image, "label": label}
        for name in self.free:
            if network.start == "prediction":
                values[name] = self.prediction(self.activity(values), name).detach()
            else:
                values[name] = torch.zeros(len(image), network.nodes[name])
        for _ in range(network.steps):
            free = [values[name].requires_grad_() for name in self.free]
            slopes = torch.autograd.grad(self.energy(values), free)
            for name, slope in zip(self.free, slopes, strict=True):
                values[name] = values[name].detach() - network.rate * slope
        self.values = {name: values[name] for name in self.free}
        if not network.learns:
            return
        loss = self.energy(values) / len(image)
        if network.prior:
            loss = loss + Prior(**network.prior).energy(self.adjacency)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()

    def results(self) -> dict[Any, np.ndarray]:
        learned = self.weights | {"adjacency": self.adjacency}
        return self.arrays(learned if self.network.learns else self.values)


class AutogradPainter(InTorch):
    """One backward pass serves both the values and the weights."""

    def __init__(self, painter: Painter) -> None:
        self.painter, first = painter, painter.first_weights()
        self.weights = {key: torch.tensor(w, requires_grad=True) for key, w in first.items()}
        self.biases = {key: torch.zeros(len(w.T), requires_grad=True) for key, w in first.items()}
        parameters = [*self.weights.values(), *self.biases.values()]
        self.optimizer = torch.optim.Adam(parameters, painter.learning_rate, fused=True)

    def chain(self, name: str, x: Tensor) -> Tensor:
        """Return the last layer's output before its activation."""
        for index, key in enumerate(key for key in self.weights if key[0] == name):
            x = torch.addmm(self.biases[key], x.tanh() if index else x, self.weights[key])
        return x

    def update(self, digit: Tensor, angle: Tensor, outcome: Tensor) -> None:
        rows, hidden = len(digit), torch.zeros(len(digit), self.painter.nodes["hidden"])
        for _ in range(self.painter.steps):
            causes = {"digit": digit, "angle": angle, "hidden": hidden.requires_grad_()}
            first, *others = (self.chain(name, x).tanh() for name, x in causes.items())
            errors = outcome - self.chain("decoder", sum(others, first))
            self.optimizer.zero_grad()
            ((errors.square().sum() + hidden.square().sum()) / (2 * rows)).backward()
            self.optimizer.step()
            assert hidden.grad is not None
            hidden = hidden.detach() - self.painter.rate * rows * hidden.grad

    def results(self) -> dict[Any, np.ndarray]:
        return self.arrays(self.weights)


if __name__ == "__main__":
    serve(Autograd, AutogradPainter, "torch")
