"""A faster way to train an `ImageGraph` whose edges are layers."""

from collections.abc import Callable
from math import isfinite
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pc_engine import InputError

from .image_graph import CLASSES, Dynamics, ImageGraph, Structure

ALL = slice(None)
Predictor = Callable[[Tensor, slice], Tensor]


class Fan(NamedTuple):
    """All the edges out of one node, as one layer: a GELU(x Wᵀ + b)."""

    weight: Tensor
    bias: Tensor
    strength: Tensor

    def __call__(self, values: Tensor, targets: slice = ALL) -> Tensor:
        outputs = functional.linear(values, self.weight[targets], self.bias[targets])
        return self.strength[targets] * functional.gelu(outputs)


class LayerGraph(ImageGraph):
    """μᵢ = Σₖ aₖᵢ GELU(xₖ Wₖᵢᵀ + bₖᵢ), as in App. G.2. Build it with `layers`.

    `PCGraph` runs each edge as a module of its own. One product for each source is about twice as
    fast, and tests show that it makes the same updates. Queries stay with `PCGraph`. Under iPC, one
    pass gives the slopes of both the values and the weights.
    """

    @staticmethod
    def covers(dynamics: Dynamics, structure: Structure | None) -> bool:
        """Return whether free nodes start by a forward pass, and no edge enters an image."""
        query = dynamics.start, dynamics.sweeps, dynamics.training, dynamics.energy
        is_plain = query == ("forward", 1, "interventional", "gaussian") and not dynamics.dropout
        return is_plain and bool(structure and not structure.into_images and not structure.bounded)

    def learn(self, images: Tensor, labels: Tensor) -> float:
        assert self.structure and self.graph.adjacency is not None
        dynamics, aims = self.dynamics, None
        if dynamics.negatives:
            labels, aims = self._with_negatives(labels)
        predict = self._predictor(images)
        values = self._forward_start(predict, labels)
        updates, steps = (dynamics.steps, 0) if dynamics.incremental else (1, dynamics.steps)
        for _ in range(steps):
            energy = self._energy(values - predict(values, ALL), aims)
            values = self._moved(values, *torch.autograd.grad(energy, values))
        for update in range(updates):
            predict = self._predictor(images) if update else predict
            errors = values - predict(values, ALL)
            mean = self._energy(errors, aims) / len(labels)
            if not isfinite(mean.item()):
                raise InputError("Relaxation diverged.")
            self.optimizer.zero_grad()
            (mean + self.structure.prior.energy(self.graph.adjacency)).backward()
            self.optimizer.step()
            assert values.grad is not None
            values = self._moved(values, len(labels) * values.grad)  # Only iPC goes on from there.
        return errors.square().sum().item() / 2 / len(labels)

    @property
    def _sizes(self) -> dict[str, int]:
        """The nodes that are predicted, which lie side by side in a row of values."""
        return {node: size for node, size in self.nodes.items() if node not in self.images}

    def _predictor(self, images: Tensor) -> Predictor:
        """Return μ under the weights as they are now, from the values, for a span of targets."""
        shown = zip(self.images, images.chunk(len(self.images), dim=1), strict=True)
        first, *others = (self._fan(node)(pixels) for node, pixels in shown)
        from_images, fans = sum(others, first), [self._fan(node) for node in self._sizes]

        def predict(values: Tensor, targets: slice) -> Tensor:
            sources = zip(fans, values.split(list(self._sizes.values()), 1), strict=True)
            return sum((fan(x, targets) for fan, x in sources), from_images[:, targets])

        return predict

    @torch.no_grad()
    def _forward_start(self, predict: Predictor, labels: Tensor) -> Tensor:
        sizes = list(self._sizes.values())
        values, first = torch.zeros(len(labels), sum(sizes)), 0
        for size in sizes[:-1]:
            own = slice(first, first := first + size)
            values[:, own] = predict(values, own)
        values[:, -CLASSES:] = functional.one_hot(labels, CLASSES)
        return values.requires_grad_()

    @torch.no_grad()
    def _moved(self, values: Tensor, slope: Tensor) -> Tensor:
        """Return the values after one step down the slope. The label is clamped."""
        slope = slope + self.options.get("value_decay", 0) * values
        slope[:, -CLASSES:] = 0
        return (values - self.dynamics.rate * slope).requires_grad_()

    def _energy(self, errors: Tensor, aims: Tensor | None) -> Tensor:
        hidden, label = errors.split([errors.shape[1] - CLASSES, CLASSES], dim=1)
        of_label = label.square().sum(dim=1)
        if aims is not None:
            of_label = self.dynamics.aim_weight * (of_label - aims).square()
        return (hidden.square().sum() + of_label.sum()) / 2

    def _fan(self, source: str) -> Fan:
        assert self.graph.adjacency is not None
        layers = [self.maps[source, target].get_submodule("0") for target in self._sizes]
        strengths = self.graph.adjacency[list(self.nodes).index(source), len(self.images) :]
        return Fan(
            torch.cat([layer.get_parameter("weight") for layer in layers]),
            torch.cat([layer.get_parameter("bias") for layer in layers]),
            strengths.repeat_interleave(torch.tensor(list(self._sizes.values()))),
        )
