"""A Dask worker's side of a trial. Dask cannot stop a task, so each runs in a child process."""

import multiprocessing
import pickle
import threading
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from ..provenance import this_machine
from . import pool
from .fingerprint import code
from .store import Store

_thread = threading.local()
# Checkpoints, and the trials that end while their driver is down, stay on the worker's own disk.
STORE = Store(Path("results", "trials").resolve())

# Remembered, because this worker's children keep the code that they loaded first.
_own_source = cache(code)


def serve(key: str, source: str, pickled: bytes) -> dict[str, Any] | None:
    """Return the outcome's fields, or nothing if this worker's code is not the driver's."""
    if _own_source() != source:
        return None
    trial = pickle.loads(pickled)
    if (outcome := STORE.load(key, trial.limit)) is None:
        if not hasattr(_thread, "pool"):
            multiprocessing.current_process().daemon = False  # A daemon may have no children.
            _thread.pool = pool.start(1)
        outcome = pool.outcome(pool.schedule(_thread.pool, key, trial, STORE), trial)
        STORE.save(key, outcome)
    return vars(outcome) | {"hardware": asdict(this_machine())}
