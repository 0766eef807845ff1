"""The hashes that a trial is stored and recorded under."""

import hashlib
import json
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..provenance import versions
from .trial import Trial


def fingerprints(trials: list[Trial], code: str) -> list[str]:
    """Hash all that decides each trial's outcome on this machine."""
    return _digests([[t.function, t.arguments, code] for t in trials], _exactly)


def identities(trials: list[Trial]) -> list[str]:
    """Hash what each trial is asked to do. Neither its code nor the machine changes that."""
    asked = [[t.function.rpartition(".")[2], dict(t.labels), t.arguments] for t in trials]
    return [digest[:20] for digest in _digests(asked, _roughly)]


def _digests(contents: list[Any], summary: Callable[[np.ndarray], str]) -> list[str]:
    # Many trials share one large array. Holding it keeps its id from being used again.
    seen: dict[int, tuple[object, object]] = {}

    def plain(value: object) -> object:
        if id(value) not in seen:
            seen[id(value)] = value, _plain(value, summary)
        return seen[id(value)][1]

    texts = (json.dumps(content, sort_keys=True, default=plain) for content in contents)
    return [hashlib.sha256(text.encode()).hexdigest() for text in texts]


def _plain(value: object, summary: Callable[[np.ndarray], str]) -> object:
    if isinstance(value, pd.DataFrame):
        return [[name, _plain(column.to_numpy(), summary)] for name, column in value.items()]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object:
            return value.tolist()
        return [value.dtype.str, value.shape, summary(np.asarray(value))]
    raise TypeError(f"A trial takes plain values, arrays and tables, not {type(value).__name__}.")


def _exactly(array: np.ndarray) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()


def _roughly(array: np.ndarray) -> str:
    """Generated data differ in their last bits between processors, so floats keep five digits."""
    if array.dtype.kind != "f":
        return _exactly(array)
    sizes = np.abs(np.nan_to_num(array.astype(float))).ravel()
    # Weights that depend on the place tell shuffled rows apart.
    return f"{sizes @ (np.arange(len(sizes)) * np.pi % 1 + 1):.4e}"


def code() -> str:
    """Hash the library, the harness and the main versions, so that no edit meets an old outcome.

    A `recipes.py` reaches a trial only through its arguments.
    """
    digest = hashlib.sha256(json.dumps(versions()).encode())
    for package in ("pc_engine", "benchmarks"):
        folder = Path(str(resources.files(package)))
        for path in sorted(folder.rglob("*.py")):
            if path.name != "recipes.py" and "_workspace" not in path.relative_to(folder).parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()
