"""What the engines train. It needs only NumPy, like pcx's environment."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

DISTINCT_BATCHES = 8
Edge = tuple[str, str]


@dataclass(frozen=True)
class Network:
    """A classifier to train by PC: `image` is intervened on, `label` is clamped, the rest relax.

    Attributes:
        nodes: Each node's size, from `image` to `label`.
        topology: `complete` (self-edges too) or `chain`.
        prior: If given, the adjacency is learned under these weights, `l1` and `acyclicity`.
        layers: Whether an edge is f(x W + b), as in the first paper's App. G.2. If not, it is
            f(x) W, the biases are the nodes', and no unit predicts itself.
        learns: If not, a batch only relaxes.
    """

    nodes: dict[str, int]
    topology: Literal["complete", "chain"]
    activation: Literal["relu", "gelu"]
    start: Literal["zeros", "prediction"]
    batch: int
    steps: int
    rate: float
    learning_rate: float
    prior: dict[Literal["l1", "acyclicity"], float] | None = None
    layers: bool = False
    learns: bool = True
    seed: int = 0

    @property
    def edges(self) -> list[Edge]:
        if self.topology == "chain":
            return list(pairwise(self.nodes))
        return [(source, target) for source in self.nodes for target in self.nodes]

    def mask(self, source: str, target: str) -> np.ndarray:
        hollow = source == target and not self.layers
        diagonal = np.eye(self.nodes[source], self.nodes[target], dtype="f4")
        return ((source, target) in self.edges) * (1 - hollow * diagonal)

    def first_weights(self) -> dict[Edge, np.ndarray]:
        """Biases start at 0."""
        rng, weights = np.random.default_rng([self.seed, 0]), {}
        for source, target in self.edges:
            fan_in = sum(self.nodes[s] for s, t in self.edges if t == target)
            mask = self.mask(source, target)
            weights[source, target] = _drawn(rng, mask.shape, fan_in) * mask
        return weights

    def batches(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Random pixels and labels: a dense product takes as long on these as on real images."""
        rng, shape = np.random.default_rng([self.seed, 1]), (DISTINCT_BATCHES, self.batch)
        images = rng.random((*shape, self.nodes["image"]), dtype=np.float32)
        classes = self.nodes["label"]
        labels = np.eye(classes, dtype="f4")[rng.integers(classes, size=shape)]
        return list(zip(images, labels, strict=True))

    def flops(self) -> int:
        """Count the matrix products that one batch cannot do without."""
        # From zero, a linear edge's first prediction is zero; under ReLU, so is its feedback.
        from_zero = self.start == "zeros" and not self.layers
        total, idle = 0, from_zero * (1 + (self.activation == "relu"))
        for source, target in self.edges:
            if target != "image":
                # Predict and learn; from a free node, also feed back and predict at each step.
                moves = 0 if source in ("image", "label") else 2 * self.steps - idle
                products = 1 + self.learns + moves
                total += 2 * self.batch * products * int(self.mask(source, target).sum())
        return total


@dataclass(frozen=True)
class Painter:
    """Coloured MNIST's one edge (the first paper's App. F), to train by `steps` steps of iPC.

    Chains of tanh layers encode the digit, the angle and the hidden node. Another decodes the sum
    of their codes, and its last layer has no activation.
    """

    width: int
    batch: int
    steps: int
    rate: float = 0.005
    learning_rate: float = 5e-5
    seed: int = 0

    @property
    def nodes(self) -> dict[str, int]:
        return {"digit": 784, "angle": 1, "hidden": 8, "outcome": 3 * 784}

    @property
    def chains(self) -> dict[str, list[int]]:
        """The sizes along each encoder, and then along the decoder."""
        width, (digit, angle, hidden, outcome) = self.width, self.nodes.values()
        return {
            "digit": [digit, width, width, width],
            "angle": [angle, width],
            "hidden": [hidden, width],
            "decoder": [width, width, width, outcome],
        }

    def first_weights(self) -> dict[Edge, np.ndarray]:
        """By chain and layer. Biases start at 0."""
        rng = np.random.default_rng([self.seed, 0])
        return {
            (chain, f"layer {index}"): _drawn(rng, shape, shape[0])
            for chain, sizes in self.chains.items()
            for index, shape in enumerate(pairwise(sizes))
        }

    def batches(self) -> list[tuple[np.ndarray, ...]]:
        rng, names = np.random.default_rng([self.seed, 1]), ("digit", "angle", "outcome")
        return [
            tuple(rng.random((self.batch, self.nodes[name]), dtype=np.float32) for name in names)
            for _ in range(DISTINCT_BATCHES)
        ]

    def flops(self) -> int:
        """Each layer predicts, learns and feeds back, but not to the digit or the angle."""
        weights = sum(a * b for sizes in self.chains.values() for a, b in pairwise(sizes))
        unfed = (self.nodes["digit"] + self.nodes["angle"]) * self.width
        return 2 * self.batch * self.steps * (3 * weights - unfed)


def _drawn(rng: np.random.Generator, shape: tuple[int, ...], fan_in: int) -> np.ndarray:
    return (rng.uniform(-1, 1, shape) / fan_in**0.5).astype("f4")
