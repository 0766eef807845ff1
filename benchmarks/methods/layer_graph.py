"""A faster way to train an `ImageGraph` whose edges are layers."""

from dataclasses import replace
from math import isfinite
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pc_engine import InputError

from .image_graph import CLASSES, Dynamics, ImageGraph, Structure


class Fan(NamedTuple):
    """All the edges out of one node, as one layer: a GELU(x Wᵀ + b)."""

    weight: Tensor
    bias: Tensor
    strength: Tensor

    def __call__(self, values: Tensor, targets: slice = slice(None)) -> Tensor:
        outputs = functional.linear(values, self.weight[targets], self.bias[targets])
        return self.strength[targets] * functional.gelu(outputs)


class LayerGraph(ImageGraph):
    """μᵢ = Σₖ aₖᵢ GELU(xₖ Wₖᵢᵀ + bₖᵢ), as in App. G.2. Build it with `layers`.

    `PCGraph` runs each edge as a module of its own. One product for each source is about twice as
    fast, and a test shows that it makes the same updates. Queries stay with `PCGraph`.
    """

    @staticmethod
    def covers(dynamics: Dynamics, structure: Structure | None) -> bool:
        """Return whether this is plain PC from a forward start, with no edge into an image."""
        plain = Dynamics(steps=0, rate=0, learning_rate=0, start="forward")
        is_plain = replace(dynamics, steps=0, rate=0, learning_rate=0) == plain
        return is_plain and bool(structure and not structure.into_images and not structure.bounded)

    def learn(self, images: Tensor, labels: Tensor) -> float:
        assert self.structure and self.graph.adjacency is not None
        predicted = [node for node in self.nodes if node not in self.images]
        sizes = [self.nodes[node] for node in predicted]
        fans = [self._fan(node, predicted) for node in predicted]
        shown = zip(self.images, images.chunk(len(self.images), dim=1), strict=True)
        from_images = sum(self._fan(node, predicted)(pixels) for node, pixels in shown)
        assert isinstance(from_images, Tensor)

        def predict(values: Tensor, targets: slice = slice(None)) -> Tensor:
            sent = (fan(x, targets) for fan, x in zip(fans, values.split(sizes, 1), strict=True))
            return sum(sent, from_images[:, targets])

        def energy(values: Tensor) -> Tensor:
            return (values - predict(values)).square().sum() / 2

        values, first = torch.zeros_like(from_images), 0
        with torch.no_grad():
            for size in sizes[:-1]:
                own = slice(first, first := first + size)
                values[:, own] = predict(values, own)
        values[:, -CLASSES:] = functional.one_hot(labels, CLASSES)
        for _ in range(self.dynamics.steps):
            (slope,) = torch.autograd.grad(energy(values.requires_grad_()), values)
            values = values.detach()
            values[:, :-CLASSES] -= self.dynamics.rate * slope[:, :-CLASSES]
        mean = energy(values) / len(labels)
        if not isfinite(mean.item()):
            raise InputError("Relaxation diverged.")
        self.optimizer.zero_grad()
        (mean + self.structure.prior.energy(self.graph.adjacency)).backward()
        self.optimizer.step()
        return mean.item()

    def _fan(self, source: str, targets: list[str]) -> Fan:
        assert self.graph.adjacency is not None
        layers = [self.maps[source, target].get_submodule("0") for target in targets]
        sizes = torch.tensor([self.nodes[target] for target in targets])
        strengths = self.graph.adjacency[list(self.nodes).index(source), len(self.images) :]
        return Fan(
            torch.cat([layer.get_parameter("weight") for layer in layers]),
            torch.cat([layer.get_parameter("bias") for layer in layers]),
            strengths.repeat_interleave(sizes),
        )
