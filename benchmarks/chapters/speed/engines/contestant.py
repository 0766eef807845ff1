"""Start each engine, check that they all learn the same, and time them in turns."""

import json
import subprocess
import time
from dataclasses import asdict
from pathlib import Path
from typing import Self

import numpy as np

from ....harness.files import read_arrays
from .networks import Network, Painter
from .protocol import named

# The engines' results are compared after this many updates, which also warm them up.
CHECKED_UPDATES = 3
# Idle threads spin for a while, and would take a core from the next turn.
REST = 0.15


class EngineError(Exception):
    """An engine stopped, or learns something else than the others."""


class Contestant:
    """An engine's process, at work on one network.

    Attributes:
        versions: Of its libraries.
        learned: Its results after the checked updates.
    """

    def __init__(
        self,
        python: Path,
        module: str,
        network: Network | Painter,
        options: dict[str, bool],
        scratch: Path,
    ) -> None:
        paints = isinstance(network, Painter)
        job = json.dumps({"network": asdict(network), "paints": paints, "options": options})
        self._checked, self._log = scratch.with_suffix(".npz"), scratch.with_suffix(".log")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [python, "-m", f"{__package__}.{module}", job, self._checked],
                cwd=Path(__file__).parents[4],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def wait_until_loaded(self) -> None:
        """If it failed to load, `warm_up` will say why."""
        assert self._process.stdout is not None
        self.versions = self._process.stdout.readline().strip()

    def warm_up(self) -> float:
        """Run the checked updates. Return the seconds of theirs that went to compiling."""
        first = self._seconds(CHECKED_UPDATES)
        self.learned = read_arrays(self._checked)
        self._pace = self._seconds(1)
        return max(0, first - CHECKED_UPDATES * self._pace)

    def turn(self, seconds: float) -> float:
        """Train for about `seconds`. Return the seconds of one update."""
        updates = max(1, round(seconds / self._pace))
        self._pace = self._seconds(updates) / updates
        return self._pace

    def _seconds(self, updates: int) -> float:
        assert self._process.stdin is not None and self._process.stdout is not None
        time.sleep(REST)
        try:
            print(updates, file=self._process.stdin, flush=True)
            return float(self._process.stdout.readline())
        except (BrokenPipeError, ValueError) as error:
            raise EngineError(self._log.read_text().strip().rpartition("\n")[2]) from error


def update_difference(
    network: Network | Painter, ours: dict[str, np.ndarray], theirs: dict[str, np.ndarray]
) -> float:
    """Return ‖their update − ours‖ / ‖ours‖, for the worst of the results."""
    first = named(network.first_weights()) | {"adjacency": 1}
    # Nothing predicts the image, so the edges into it do not learn.
    return max(
        float(np.linalg.norm(theirs[name] - value) / np.linalg.norm(value - first.get(name, 0)))
        for name, value in ours.items()
        if not name.endswith("→ image")
    )


def product_rate(size: int = 2048) -> float:
    """Return this machine's operations a second in a large float32 product, on all its cores.

    The faster of torch's two libraries counts: its default, or oneDNN.
    """
    import torch

    matrices, seconds = [torch.rand(size, size)], []
    if torch.backends.mkldnn.is_available():
        matrices.append(matrices[0].to_mkldnn())
    time.sleep(REST)
    for matrix in matrices * 3:
        start = time.perf_counter()
        torch.nn.functional.linear(matrix, matrix)
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)
