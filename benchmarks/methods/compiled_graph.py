"""A way to train an `ImageGraph` by iPC on a GPU."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .compiled_ipc import CompiledIPC, Lesson, Weights
from .image_graph import PIXELS, Dynamics, ImageGraph, Structure

# The label's ten units and six that stay 0, since products want their sides in multiples of 8.
LABEL_UNITS = 16


class CompiledGraph(ImageGraph):
    """μ = b + GELU(x) (W ∘ A), as in Eq. 2, with one matrix W for all edges.

    Queries stay with `PCGraph`, which is given the weights first.
    """

    optimizer: CompiledIPC

    @staticmethod
    def covers(dynamics: Dynamics, structure: Structure | None) -> bool:
        """Return whether this is iPC with negative samples from a forward start, under L1 alone."""
        sizes: dict[str, Any] = {"steps": 0, "rate": 0, "learning_rate": 0, "halved": False}
        usual = Dynamics(**sizes, start="forward", incremental=True, negatives=dynamics.negatives)
        if not (structure and dynamics.negatives and replace(dynamics, **sizes) == usual):
            return False
        sparse = Structure(learning_rate=0, l1=0, into_images=False)
        return replace(structure, learning_rate=0, l1=0, start=1, summed_rows=1) == sparse

    def move_to(self, device: str) -> None:
        """Take the graph's weights, and learn on `device` from now on."""
        assert self.structure
        dynamics, graph = self.dynamics, self.graph.to(device)
        sizes = self.nodes | {"label": LABEL_UNITS}
        self._firsts = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
        self._pixels, self._l1 = PIXELS * len(self.images), self.structure.prior.l1
        self._rounding = getattr(torch, self.options["products"])
        # A product with this spreads the strengths, so their gradient needs no scattered sums.
        owners = torch.eye(len(sizes)).repeat_interleave(torch.tensor(list(sizes.values())), dim=0)
        self._owners, units = owners.to(device), len(owners)
        weight, self._mask = torch.zeros(2, units, units - self._pixels, device=device)
        for edge in self.linear_edges:
            self._block(weight, *edge).copy_(graph.weight(*edge))
            self._block(self._mask, *edge).fill_(1)
        self._mask[self._pixels :].fill_diagonal_(0)  # No unit predicts itself.
        own = {"weight": weight.clone(), "bias": weight.new_zeros(1, weight.shape[1])}
        self.learner = nn.ParameterDict(own | {"adjacency": graph.adjacency})
        rates = dict.fromkeys(own, dynamics.learning_rate)
        lesson = Lesson(
            start=self._start,
            energy=self._energy,
            steps=dynamics.steps,
            rate=dynamics.rate,
            learning_rates=rates | {"adjacency": self.structure.learning_rate},
        )
        self.optimizer = CompiledIPC(self.learner, lesson)

    def learn(self, images: Tensor, labels: Tensor) -> float:
        labels, aims = self._with_negatives(labels)
        return self.optimizer.learn(images, functional.one_hot(labels, LABEL_UNITS).float(), aims)

    def _query(self, images: Tensor, kind: str) -> dict[str, Any]:
        weights = self.optimizer.weights
        for source, target in self.linear_edges:
            self.graph.weight(source, target).copy_(self._block(weights["weight"], source, target))
            self.graph.bias(target).copy_(weights["bias"][0, self._columns(target)])
        return super()._query(images, kind)

    def _columns(self, target: str) -> slice:
        return slice(first := self._firsts[target] - self._pixels, first + self.nodes[target])

    def _block(self, matrix: Tensor, source: str, target: str) -> Tensor:
        return matrix[self._firsts[source] :][: self.nodes[source], self._columns(target)]

    def _predict(self, weights: Weights, images: Tensor, values: Tensor) -> Tensor:
        """Return μ of the hidden clusters and the label, from their `values` and the images."""
        shown = images if self.options["unactivated"] else functional.gelu(images)
        activity = torch.cat([shown, functional.gelu(values)], dim=1)
        strengths = self._owners @ weights["adjacency"] @ self._owners[self._pixels :].T
        weight = weights["weight"] * self._mask * strengths
        return weights["bias"] + activity.to(self._rounding) @ weight.to(self._rounding)

    def _start(self, weights: Weights, images: Tensor, *_: Tensor) -> Tensor:
        values = images.new_zeros(len(images), self._mask.shape[1])
        for own in map(self._columns, list(self.nodes)[len(self.images) : -1]):
            values[:, own] = self._predict(weights, images, values)[:, own]
        return values[:, :-LABEL_UNITS].clone()

    def _energy(
        self, weights: Weights, hidden: Tensor, images: Tensor, labels: Tensor, aims: Tensor
    ) -> tuple[Tensor, Tensor]:
        values = torch.cat([hidden, labels], dim=1)
        squares = (values - self._predict(weights, images, values)).square()
        of_hidden, of_label = squares[:, :-LABEL_UNITS].sum(), squares[:, -LABEL_UNITS:].sum(dim=1)
        aimed = self.dynamics.aim_weight * (of_label - aims).square().sum()
        energy = (of_hidden + aimed + self.options["value_decay"] * hidden.square().sum()) / 2
        prior = len(images) * self._l1 * weights["adjacency"].abs().sum()
        return energy + prior, (of_hidden + of_label.sum()) / 2
