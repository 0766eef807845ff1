"""What an engine is given, and how it is timed. It needs only NumPy, like pcx's environment."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np

DISTINCT_BATCHES = 8


@dataclass(frozen=True)
class Network:
    """A classifier to train by PC: `image` is intervened on, `label` is clamped, the rest relax.

    Attributes:
        nodes: Each node's size, from `image` to `label`.
        topology: `complete` (self-edges too, but no unit predicts itself) or `chain`.
        prior: If given, the adjacency is learned under these weights, `l1` and `acyclicity`.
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
    seed: int = 0

    @property
    def edges(self) -> list[tuple[str, str]]:
        names = list(self.nodes)
        if self.topology == "chain":
            return [(names[i], names[i + 1]) for i in range(len(names) - 1)]
        return [(source, target) for source in names for target in names]

    def mask(self, source: str, target: str) -> np.ndarray:
        shape = self.nodes[source], self.nodes[target]
        return ((source, target) in self.edges) * (
            1 - (source == target) * np.eye(*shape, dtype="f4")
        )

    def first_weights(self) -> dict[tuple[str, str], np.ndarray]:
        rng, weights = np.random.default_rng([self.seed, 0]), {}
        for source, target in self.edges:
            fan_in = sum(self.nodes[s] for s, t in self.edges if t == target)
            mask = self.mask(source, target)
            weights[source, target] = (rng.uniform(-1, 1, mask.shape) * mask / fan_in**0.5).astype(
                "f4"
            )
        return weights

    def batches(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Random pixels and labels: a dense product takes as long on these as on real images."""
        rng, shape = np.random.default_rng([self.seed, 1]), (DISTINCT_BATCHES, self.batch)
        images = rng.random((*shape, self.nodes["image"]), dtype=np.float32)
        labels = np.eye(self.nodes["label"], dtype="f4")[
            rng.integers(self.nodes["label"], size=shape)
        ]
        return list(zip(images, labels, strict=True))

    def flops(self) -> int:
        """Count the matrix products that one update cannot do without."""
        # From zero, the first prediction is zero; under ReLU, so is the first feedback.
        total, idle = 0, (self.start == "zeros") * (1 + (self.activation == "relu"))
        for source, target in self.edges:
            if target != "image":
                # Predict and learn; from a free node, also feed back and predict at each step.
                products = 2 if source in ("image", "label") else 2 + 2 * self.steps - idle
                total += 2 * self.batch * products * int(self.mask(source, target).sum())
        return total


class Engine(Protocol):
    def convert(self, array: np.ndarray) -> Any: ...

    def update(self, image: Any, label: Any) -> None: ...

    def wait(self) -> None:
        """Return when every update has really ended."""

    def parameters(self) -> dict[str, np.ndarray]:
        """Return each edge's weights as `source → target`, and the `adjacency` if it is learned."""


def serve(build: Callable[..., Engine], *libraries: str) -> None:
    """Answer `Contestant`: read a count of updates, run them, and print their seconds.

    The command line holds the job as JSON, and the file for the parameters after the first count.
    Once it has loaded, it prints the versions of its `libraries`.
    """
    job, checked = json.loads(sys.argv[1]), Path(sys.argv[2])
    network = Network(**job["network"])
    engine = build(network, **job["options"])
    batches = cycle([tuple(map(engine.convert, batch)) for batch in network.batches()])
    print(", ".join(f"{name} {metadata.version(name)}" for name in libraries), flush=True)
    for line in sys.stdin:
        start = time.perf_counter()
        for batch in islice(batches, int(line)):
            engine.update(*batch)
        engine.wait()
        seconds = time.perf_counter() - start
        if not checked.exists():
            np.savez(checked, allow_pickle=False, **engine.parameters())
        print(seconds, flush=True)
