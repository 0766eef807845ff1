"""A PC graph of images, hidden clusters and a label (the paper's §3.1, §4.1, Apps. E and G.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from pc_engine import PCGraph, Prior

CLASSES, PIXELS = 10, 784
QUERIES = ("interventional", "conditional")
ROWS_AT_ONCE = 1000


@dataclass(frozen=True, kw_only=True)
class Dynamics:
    """How a graph relaxes and learns.

    Attributes:
        steps, rate, learning_rate: The paper's T, γ and α.
        start: Where free nodes start: at `zeros`; at `noise` of deviation `noise`; by `sweeps` of
            `prediction`; `unlabelled`, by such sweeps made before the label is clamped; or
            `forward`, by sweeps that also take the nodes one at a time.
        training: The query that shows the image in training, one of `QUERIES`.
        negatives: The share of rows with a wrong label, whose squared error aims at 1 (Eq. 14).
    """

    steps: int
    rate: float
    learning_rate: float
    start: str = "zeros"
    noise: float = 0.1
    sweeps: int = 1
    training: str = "interventional"
    incremental: bool = False
    negatives: float = 0.0
    weight_decay: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Structure:
    """How the adjacency is learned.

    Attributes:
        learning_rate, l1, acyclicity: The paper's β, ω and η.
        start: Every entry's first value.
        memory: Adam's β₂ for the adjacency.
        bounded: Whether entries are kept between 0 and 1.
    """

    learning_rate: float
    l1: float
    acyclicity: float = 0.0
    start: float = 1.0
    memory: float = 0.999
    bounded: bool = False


class ImageGraph:
    """A classifier. Its `nodes` are the images, then the hidden clusters, then `label`."""

    def __init__(
        self,
        nodes: Mapping[str, int],
        dynamics: Dynamics,
        structure: Structure | None,
        edges: Sequence[tuple[str, str]] | None = None,
        **options: Any,
    ) -> None:
        self.nodes, self.dynamics, self.structure = dict(nodes), dynamics, structure
        self.options, self.images = options, tuple(n for n in nodes if n.endswith("image"))
        prior = Prior(l1=structure.l1, acyclicity=structure.acyclicity) if structure else None
        edges = list(product(nodes, nodes)) if edges is None else edges
        self.graph = graph = PCGraph(nodes, edges, prior=prior, **options)
        weights = [weight for weight in graph.parameters() if weight is not graph.adjacency]
        self.optimizer = torch.optim.AdamW(
            weights, dynamics.learning_rate, weight_decay=dynamics.weight_decay, fused=True
        )
        if structure and graph.adjacency is not None:
            graph.adjacency.detach().mul_(structure.start)
            own = {"lr": structure.learning_rate, "betas": (0.9, structure.memory)}
            self.optimizer.add_param_group({"params": graph.adjacency, "weight_decay": 0, **own})

    def learn(self, images: Tensor, labels: Tensor) -> float:
        dynamics, aims = self.dynamics, None
        if dynamics.negatives:
            wrong = torch.rand(len(labels)) < dynamics.negatives
            labels = (labels + wrong * torch.randint_like(labels, 1, CLASSES)) % CLASSES
            aims = {"label": wrong.float()}
        query = self._query(images, dynamics.training)
        query["given"]["label"] = functional.one_hot(labels, CLASSES)
        energy = self.graph.learn(
            self.optimizer, **query, incremental=dynamics.incremental, aims=aims
        )
        if self.structure and self.structure.bounded and self.graph.adjacency is not None:
            self.graph.adjacency.detach().clamp_(0, 1)
        return energy

    def classify(self, images: Tensor, kind: str) -> Tensor:
        """Return each image's label, by a query of one of `QUERIES`."""
        answers = (self.graph.relax(**self._query(x, kind)) for x in images.split(ROWS_AT_ONCE))
        return torch.cat([answer["label"].argmax(dim=1) for answer in answers]).byte()

    def pruned(self, threshold: float, dynamics: Dynamics) -> Self:
        """Return the graph of the edges that reach `threshold`, each with its weights a W."""
        assert self.graph.adjacency is not None
        gates = dict(
            zip(product(self.nodes, self.nodes), self.graph.adjacency.flatten(), strict=True)
        )
        kept = [e for e, a in gates.items() if a.abs() >= threshold and e[1] not in self.images]
        smaller = type(self)(self.nodes, dynamics, None, kept, **self.options)
        for edge in kept:
            smaller.graph.weight(*edge).copy_(gates[edge].detach() * self.graph.weight(*edge))
        for node in self.nodes:
            smaller.graph.bias(node).copy_(self.graph.bias(node))
        return smaller

    def _query(self, images: Tensor, kind: str) -> dict[str, Any]:
        dynamics, shown = self.dynamics, {self.images: images}
        query: dict[str, Any] = {"given": {}, "do" if kind == QUERIES[0] else "given": shown}
        start: Any = dynamics.start
        if start == "noise":
            free = {n: size for n, size in self.nodes.items() if n not in self.images}
            start = {tuple(free): dynamics.noise * torch.randn(len(images), sum(free.values()))}
        elif start == "unlabelled":
            start = self.graph.relax(do=shown, steps=0, start="prediction", sweeps=dynamics.sweeps)
            start = {node: x for node, x in start.items() if node not in self.images}
        moves = {"steps": dynamics.steps, "rate": dynamics.rate, "sweeps": dynamics.sweeps}
        return query | moves | {"start": start}
