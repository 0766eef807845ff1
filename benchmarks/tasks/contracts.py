"""What a method must return. Nonsense fails its own trial, with the reason."""

import sys
from collections.abc import Mapping

import networkx as nx
import numpy as np

from ..harness.trials import Trial

Values = Mapping[str, np.ndarray]


def finite(values: Values, trial: Trial) -> None:
    for name, value in values.items():
        if value.dtype.kind == "f" and not np.isfinite(value).all():
            raise ValueError(f"{name} is not finite")


def graph(values: Values, trial: Trial) -> None:
    """An adapter whose method is known to leave cycles says so, with `MAY_CYCLE = True`."""
    size = trial.arguments["table"].shape[1]
    for name in ["graph", *values.keys() & {"dag", "weights"}]:
        _check_shape(values, name, (size, size))
    finite(values, trial)
    if (found := values["graph"]).dtype != bool:
        raise ValueError(f"graph must be Boolean, not {found.dtype}")
    acyclic = nx.is_directed_acyclic_graph(nx.DiGraph(found & ~found.T))
    allowed = getattr(sys.modules[trial.function.partition(":")[0]], "MAY_CYCLE", False)
    if found.diagonal().any() or not (acyclic or allowed):
        raise ValueError("graph has a cycle")


def labels(values: Values, trial: Trial) -> None:
    for name in [name for name in values if name.startswith("labels")] or ["labels"]:
        _check_shape(values, name, (len(trial.arguments["unlabelled"]),))
        if not np.isin(values[name], trial.arguments["labels"]).all():
            raise ValueError(f"{name} holds something that is no label")


def _check_shape(values: Values, name: str, shape: tuple[int, ...]) -> None:
    if name not in values:
        raise ValueError(f"it returned no {name}")
    if values[name].shape != shape:
        raise ValueError(f"{name} has shape {values[name].shape}, not {shape}")
