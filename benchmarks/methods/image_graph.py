"""A PC graph of images, hidden clusters and a label (the paper's §3.1, §4.1, Apps. E and G.2)."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import sqrt
from typing import Any, Self

import networkx as nx
import torch
from torch import Tensor, nn
from torch.nn import functional

from pc_engine import Layers, PCGraph, Prior

from .training import device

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
        negatives: The share of rows with a wrong label, whose error aims at 1 (Eq. 14).
        halved: Whether that error is ½‖e‖², a node's energy in the authors' library, or ‖e‖².
        weight_decay, l2: AdamW's decay shrinks the weights. Adam's, `l2`, joins their gradient.
        dropout: The share of pixels that training sets to 0.
        energy: The label's, `gaussian` or `softmax`.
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
    halved: bool = False
    weight_decay: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    energy: str = "gaussian"

    @property
    def aim_weight(self) -> float:
        """F = ½ Σ ‖e‖², so its term (½‖e‖² − k)² is ½ (‖e‖² − 2k)² within that sum."""
        return 0.5 if self.halved else 1.0


@dataclass(frozen=True, kw_only=True)
class Structure:
    """How the adjacency is learned.

    Attributes:
        learning_rate, l1, acyclicity: The paper's β, ω and η.
        start: Every entry's first value.
        memory: Adam's β₂ for the adjacency.
        bounded: Whether entries are kept between 0 and 1.
        summed_rows: The priors are weighed against the energy of this many rows. The paper does
            not say whether its energy is a batch's mean (1) or its sum.
        into_images: Whether the edges into an image are there. They predict nothing once it is
            intervened on, but they close cycles, so the prior weakens the image's own edges.
    """

    learning_rate: float
    l1: float
    acyclicity: float = 0.0
    start: float = 1.0
    memory: float = 0.999
    bounded: bool = False
    summed_rows: int = 1
    into_images: bool = True

    @property
    def prior(self) -> Prior:
        return Prior(l1=self.l1 / self.summed_rows, acyclicity=self.acyclicity / self.summed_rows)


class ImageGraph:
    """A classifier. Its `nodes` are the images, then the hidden clusters, then `label`.

    An edge activates its source, as in Eq. 2. With `layers` it is a linear layer and then a GELU,
    as App. G.2 can be read. A linear edge lets no unit predict itself. With `diagonals` a node's
    edge to itself is a GELU and a whole matrix, which is twice as slow. Eq. 2 has no `biases`.
    `options` go to `PCGraph`.
    """

    def __init__(
        self,
        nodes: Mapping[str, int],
        dynamics: Dynamics,
        structure: Structure | None,
        edges: Sequence[tuple[str, str]] | None = None,
        layers: bool = False,
        diagonals: bool = False,
        biases: bool = True,
        **options: Any,
    ) -> None:
        self.nodes, self.dynamics, self.structure = dict(nodes), dynamics, structure
        self.images = tuple(n for n in nodes if n.endswith("image"))
        if structure:
            options |= {"prior": structure.prior, "initial_strength": structure.start}
        if edges is None:
            closed = self.images if structure and not structure.into_images else ()
            edges = [edge for edge in product(nodes, nodes) if edge[1] not in closed]
        maps: dict[tuple[str, str], Any] = {edge: Layers("gelu") for edge in edges if layers}
        maps |= {(s, t): _loop(nodes[s]) for s, t in edges if diagonals and s == t}
        self._linear_edges = [edge for edge in edges if edge not in maps]
        specs = [*self._linear_edges, *((*edge, own) for edge, own in maps.items())]
        options |= {"bias": biases and not layers, "energies": {"label": dynamics.energy}}
        self.graph = PCGraph(nodes, specs, **options).to(device())
        self.optimizer = self._optimizer()

    def start_edges_alone(self) -> None:
        """Draw each edge's weights as those of a layer of its own: within ±1 / √(source's size)."""
        for source, target in self._linear_edges:
            weight, bound = self.graph.weight(source, target), 1 / sqrt(self.nodes[source])
            weight.copy_(torch.empty(weight.shape).uniform_(-bound, bound))
            if source == target:
                weight.fill_diagonal_(0)

    def learn(self, images: Tensor, labels: Tensor) -> float:
        dynamics = self.dynamics
        lesson: dict[str, Any] = {"incremental": dynamics.incremental}
        if dynamics.negatives:
            labels, aims = self._with_negatives(labels)
            lesson |= {"aims": {"label": aims}, "aim_weight": dynamics.aim_weight}
        query = self._query(functional.dropout(images, dynamics.dropout), dynamics.training)
        query["given"]["label"] = functional.one_hot(labels, CLASSES)
        energy = self.graph.learn(self.optimizer, **query, **lesson)
        if self.structure and self.structure.bounded and self.graph.adjacency is not None:
            self.graph.adjacency.detach().clamp_(0, 1)
        return energy

    def classify(self, images: Tensor, kind: str) -> Tensor:
        """Return each image's label, by a query of one of `QUERIES`."""
        answers = (self.graph.relax(**self._query(x, kind)) for x in images.split(ROWS_AT_ONCE))
        return torch.cat([answer["label"].argmax(dim=1) for answer in answers]).byte().cpu()

    @torch.no_grad()
    def energy(self, images: Tensor, labels: Tensor, silenced: str | None = None) -> float:
        """Return a row's ½ Σ e² after relaxing, with no edges out of the node `silenced`."""
        assert self.graph.adjacency is not None
        adjacency, kept = self.graph.adjacency, self.graph.adjacency.clone()
        if silenced:
            adjacency[list(self.nodes).index(silenced)] = 0
        query = self._query(images, self.dynamics.training)
        query["given"]["label"] = functional.one_hot(labels, CLASSES)
        values = self.graph.relax(**query)
        predictions = self.graph(values)
        adjacency.copy_(kept)
        errors = (values[n] - predictions[n] for n in self.nodes if n not in self.images)
        return sum(error.square().sum().item() for error in errors) / 2 / len(labels)

    def pruned(self, threshold: float, dynamics: Dynamics) -> Self:
        """Return the graph of the edges that reach `threshold`, each with its weights a W.

        A cluster that no image reaches is dropped. It could only absorb the label's error.
        """
        assert self.graph.adjacency is not None
        graph = copy.deepcopy(self.graph)
        graph.get_parameter("adjacency").detach()[:, : len(self.images)] = 0
        strong = nx.empty_graph(self.nodes, nx.DiGraph)
        strong.add_edges_from(graph.pruned(threshold).edges)
        reached = {*self.images, "label"}.union(*(nx.descendants(strong, n) for n in self.images))
        smaller = copy.copy(self)
        smaller.nodes = {node: size for node, size in self.nodes.items() if node in reached}
        smaller.graph = graph.pruned(
            threshold, drop=self.nodes.keys() - reached, energies={"label": dynamics.energy}
        )
        smaller.dynamics, smaller.structure = dynamics, None
        smaller.optimizer = smaller._optimizer()
        return smaller

    def _optimizer(self) -> torch.optim.Optimizer:
        dynamics, structure, adjacency = self.dynamics, self.structure, self.graph.adjacency
        weights = [weight for weight in self.graph.parameters() if weight is not adjacency]
        adam = torch.optim.Adam if dynamics.l2 else torch.optim.AdamW
        decay = dynamics.l2 or dynamics.weight_decay
        optimizer = adam(weights, dynamics.learning_rate, weight_decay=decay, fused=True)
        if structure:
            own = {"lr": structure.learning_rate, "betas": (0.9, structure.memory)}
            optimizer.add_param_group({"params": adjacency, "weight_decay": 0, **own})
        return optimizer

    def _with_negatives(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the labels with some made wrong, and the ‖e‖² at which each row aims."""
        wrong = torch.rand(len(labels)) < self.dynamics.negatives
        labels = (labels + wrong * torch.randint_like(labels, 1, CLASSES)) % CLASSES
        return labels, wrong / self.dynamics.aim_weight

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


def _loop(size: int) -> nn.Module:
    return nn.Sequential(nn.GELU(), nn.Linear(size, size, bias=False))
