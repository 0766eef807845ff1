"""The steps that a deep chain takes to reach its least energy."""

import warnings
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import torch

from pc_engine import InputError

from ...harness.trials import packed
from ...methods.layers import chain
from . import SETTLED

# The counts of steps that are tried. Each is about a tenth more than the last.
LADDER = np.unique(np.geomspace(1, 4096, 88).round().astype(int))


def steps(
    layers: int, width: int, rows: int, seed: int, ways: dict[str, dict]
) -> dict[str, np.ndarray]:
    """Clamp both ends at random. Return each way's energies at the best of its settings."""
    torch.manual_seed(seed)
    graph, names = chain([width] * (layers + 1))
    given, do = ({name: torch.randn(rows, width) / 2} for name in (names[-1], names[0]))

    def energy(**dynamics: Any) -> float:
        values = graph.relax(given, do, start="prediction", **dynamics)
        return graph.energy(values, do).mean().item()

    least = energy(method="errors", rate=1 / layers, momentum=0.6, tolerance=1e-3)

    def curve(limit: int, **dynamics: Any) -> list[dict]:
        """Return nothing unless it settles in fewer than `limit` steps."""
        points = []
        for count in LADDER[limit > LADDER]:
            try:
                with warnings.catch_warnings(action="ignore"):
                    excess = energy(steps=int(count), **dynamics) / least - 1
            except InputError:  # It diverged.
                break
            points.append({"steps": count, "excess": excess, **dynamics})
            if excess <= SETTLED:
                return points
        return []

    found = []
    for name, way in ways.items():
        best: list[dict] = []
        for momentum, rate in product(way["momenta"], way["rates"]):
            limit = best[-1]["steps"] if best else way["most"]
            best = curve(limit, method=way["method"], rate=rate, momentum=momentum) or best
        found += [point | {"method": name} for point in best]
    return packed(settling=pd.DataFrame(found))
