"""How an engine is timed. It needs only NumPy, like pcx's environment."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from importlib import metadata
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .networks import Network, Painter


class Engine(Protocol):
    def convert(self, array: np.ndarray) -> Any: ...

    def update(self, *batch: Any) -> None: ...

    def wait(self) -> None:
        """Return when every update has really ended."""

    def results(self) -> Mapping[Any, np.ndarray]:
        """Return the weights, named as the first ones were, and any `adjacency` that it learns.

        If it only relaxes, return the last batch's free values, by node.
        """


def named(arrays: Mapping[Any, np.ndarray]) -> dict[str, np.ndarray]:
    return {key if isinstance(key, str) else " → ".join(key): x for key, x in arrays.items()}


def serve(
    classifier: Callable[..., Engine], painter: Callable[..., Engine], *libraries: str
) -> None:
    """Answer `Contestant`: read a count of updates, run them, and print their seconds.

    The command line holds the job as JSON, and the file for the results after the first count.
    Once it has loaded, it prints the versions of its `libraries`.
    """
    job, checked = json.loads(sys.argv[1]), Path(sys.argv[2])
    kind, build = (Painter, painter) if job["paints"] else (Network, classifier)
    network = kind(**job["network"])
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
            np.savez(checked, allow_pickle=False, **named(engine.results()))
        print(seconds, flush=True)
