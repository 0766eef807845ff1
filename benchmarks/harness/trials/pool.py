"""Run trials on this machine. Pebble's pool can kill one hung worker and keep the rest."""

import multiprocessing
import os
import time
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from joblib import cpu_count
from pebble import ProcessPool

from .store import Store
from .trial import Outcome, Trial, execute, prepare_worker
from .waiting import Waiting

# Trials for each worker that are handed to the pool, so that none waits while the driver scores.
AHEAD = 3


def start(processes: int, alone: bool = False) -> ProcessPool:
    # A fork would copy this process's thread pools, and CUDA does not survive one.
    context = multiprocessing.get_context("spawn")
    return ProcessPool(processes, initializer=prepare_worker, initargs=[alone], context=context)


def schedule(pool: ProcessPool, key: str, trial: Trial, store: Store) -> Future[Outcome]:
    return pool.schedule(execute, [trial, store.checkpoints(key)], timeout=trial.limit)


def outcome(future: Future[Outcome], trial: Trial) -> Outcome:
    """Wait for a trial. A method's fault costs only that trial."""
    if (error := future.exception()) is None:
        return future.result()
    if isinstance(error, TimeoutError):
        return Outcome("timeout", trial.limit, message=f"stopped after {trial.limit:g} s")
    return Outcome.failure(error)


def outcomes(
    waiting: Waiting, store: Store, deadline: float, alone: bool = False
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each key and outcome as it ends. `PC_ENGINE_WORKERS` sets the number of processes."""
    workers = 1 if alone else int(os.environ.get("PC_ENGINE_WORKERS") or cpu_count())
    pool, running = start(workers, alone), dict[Future[Outcome], tuple[str, Trial]]()
    try:
        while (waiting or running) and (left := deadline - time.monotonic()) > 0:
            # A timed trial must not start while the driver scores the one before it.
            while waiting and len(running) < (1 if alone else AHEAD * workers):
                key, trial = waiting.take()
                running[schedule(pool, key, trial, store)] = key, trial
            for future in wait(running, min(left, 60), FIRST_COMPLETED).done:
                key, trial = running.pop(future)
                yield key, outcome(future, trial)
    finally:
        pool.stop()
        pool.join()
