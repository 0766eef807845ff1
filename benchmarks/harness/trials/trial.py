"""What a trial is, what it leaves, and how a worker runs it."""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Trial:
    """One call of a pure function that returns a dictionary of numbers and arrays.

    Attributes:
        function: `"module:name"`, so that only the workers import it.
        arguments: Its keyword arguments: plain values, arrays and tables.
        labels: The trial's columns in `trials.csv`: method, setting, seed.
        limit: The seconds after which it is killed.
        imports: Modules that the function loads by name, which its source does not show.
        resumable: Whether it takes `checkpoints`: a folder that it finds as it left it, if killed.
        check: `"module:name"` of a function that raises if what was returned is nonsense.
    """

    function: str
    arguments: Mapping[str, Any]
    labels: Mapping[str, Any]
    limit: float
    imports: tuple[str, ...] = ()
    resumable: bool = False
    check: str = ""

    @property
    def modules(self) -> tuple[str, ...]:
        return (self.function.partition(":")[0], *self.imports)


@dataclass(frozen=True)
class Outcome:
    """How a trial ended. `status` is `ok`, `failed` or `timeout`."""

    status: str
    seconds: float
    values: Mapping[str, np.ndarray] = field(default_factory=dict)
    message: str = ""

    @classmethod
    def failure(cls, error: BaseException) -> Self:
        return cls("failed", float("nan"), message=f"{type(error).__name__}: {error}")

    @property
    def columns(self) -> dict[str, Any]:
        """Its columns in `trials.csv`."""
        return {"status": self.status, "seconds": self.seconds, "message": self.message}


def prepare_worker() -> None:
    # One thread each, so that sums add in the same order with any number of workers.
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def execute(trial: Trial, checkpoints: Path | None = None) -> Outcome:
    """Run a trial in this process.

    Its seconds are processor time on one thread, which other work on the machine hardly changes.
    Imports do not count, nor does the time before it resumed.
    """
    function = resolve_name(trial.function)
    for module in trial.imports:
        resolve_name(module)
    if torch := sys.modules.get("torch"):
        # Importing gCastle makes it float64, which would reach this worker's later trials.
        torch.set_default_dtype(torch.float32)
        torch.set_flush_denormal(True)  # Dying edges reach such numbers, which are slow.
    extra = {"checkpoints": checkpoints} if trial.resumable else {}
    with threadpool_limits(1):
        start = time.process_time()
        returned = function(**trial.arguments, **extra)
        seconds = time.process_time() - start
    if not isinstance(returned, Mapping):
        raise TypeError(f"it must return a dictionary, not {type(returned).__name__}")
    values = {name: np.asarray(value) for name, value in returned.items()}
    if unstorable := [name for name, value in values.items() if value.dtype == object]:
        raise TypeError(f"{', '.join(unstorable)} must be a number or an array of numbers")
    if trial.check:
        resolve_name(trial.check)(values, trial)
    return Outcome("ok", seconds, values)
