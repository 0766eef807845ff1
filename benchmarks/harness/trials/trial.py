"""What a trial is, what it leaves, and how a worker runs it."""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ..git import UNKNOWN

PENDING = "pending"


@dataclass(frozen=True)
class Trial:
    """One call of a pure function that returns a dictionary of numbers and arrays.

    Attributes:
        function: `"module:name"`, so that only the workers import it.
        arguments: Its keyword arguments: plain values, arrays and tables.
        labels: The trial's columns in `trials.csv`: method, setting, seed.
        limit: The seconds after which it is killed.
        imports: Modules that the function loads by name. Loading them is no part of its time.
        resumable: Whether it takes `checkpoints`: a folder that it finds as it left it, if killed.
        check: `"module:name"` of a function that raises if what was returned is nonsense.
        alone: Whether it measures wall time. It then gets the whole machine, and is not stored.
    """

    function: str
    arguments: Mapping[str, Any]
    labels: dict[str, Any]
    limit: float
    imports: tuple[str, ...] = ()
    resumable: bool = False
    check: str = ""
    alone: bool = False


@dataclass(frozen=True)
class Outcome:
    """How a trial ended.

    Attributes:
        status: `ok`, `failed`, `timeout`, or `pending` if it has not run.
        hardware, versions: Those of the machine that ran it, where they may not be this one's.
        gpu: The name of the card that it used, if any.
        commit, date: Those of its training. They are stored with it, so no later run changes them.
    """

    status: str
    seconds: float
    values: Mapping[str, np.ndarray] = field(default_factory=dict)
    message: str = ""
    hardware: dict[str, Any] | None = None
    versions: dict[str, str] | None = None
    gpu: str = ""
    commit: str = UNKNOWN
    date: str = ""

    @classmethod
    def failure(cls, error: BaseException) -> Self:
        return cls("failed", float("nan"), message=f"{type(error).__name__}: {error}")

    def is_final(self, limit: float) -> bool:
        """Whether running it again, for `limit` seconds, would end the same way."""
        if self.status == "timeout":
            return self.seconds >= limit
        # The machine may have caused a failure (memory, a kill), so the next run tries again.
        # What the library refuses, such as a divergence, it would refuse again.
        return self.status == "ok" or self.message.startswith("InputError")

    def table(self, name: str) -> pd.DataFrame:
        """Return a table that the trial `packed`. It is empty if the trial did not end well."""
        prefix = f"{name}/"
        own = {n.removeprefix(prefix): x for n, x in self.values.items() if n.startswith(prefix)}
        return pd.DataFrame(own)


NOT_RUN = Outcome(PENDING, float("nan"), message="not run yet")


def packed(**tables: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return tables as a trial returns them: one array for each column."""
    return {
        f"{name}/{column}": np.array(cells.tolist())
        for name, table in tables.items()
        for column, cells in table.items()
    }


def prepare_worker(alone: bool) -> None:
    if not alone:  # One thread each, so that sums add in the same order with any number of workers.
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
    for module in trial.imports:
        import_module(module)
    function = resolve_name(trial.function)
    if torch := sys.modules.get("torch"):
        # Importing gCastle makes it float64, which would reach this worker's later trials.
        torch.set_default_dtype(torch.float32)
        torch.set_flush_denormal(True)  # Dying edges reach such numbers, which are slow.
    allocations = _gpu_allocations()
    extra = {"checkpoints": checkpoints} if trial.resumable else {}
    with threadpool_limits(None if trial.alone else 1):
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
    gpu = sys.modules["torch"].cuda.get_device_name() if _gpu_allocations() > allocations else ""
    return Outcome("ok", seconds, values, gpu=gpu)


def _gpu_allocations() -> int:
    torch = sys.modules.get("torch")
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0) if torch else 0
