"""Run trials on this machine. Pebble's pool can kill one hung worker and keep the rest."""

import multiprocessing
import os
from collections.abc import Generator, Mapping
from concurrent.futures import Future, as_completed

from joblib import cpu_count
from pebble import ProcessPool

from .store import Store
from .trial import Outcome, Trial, execute, prepare_worker


def start(processes: int) -> ProcessPool:
    # A fork would copy this process's thread pools, and CUDA does not survive one.
    context = multiprocessing.get_context("spawn")
    return ProcessPool(processes, initializer=prepare_worker, context=context)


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
    trials: Mapping[str, Trial], store: Store
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each key and outcome as it ends. `PC_ENGINE_WORKERS` sets the number of processes."""
    workers = int(os.environ.get("PC_ENGINE_WORKERS") or cpu_count())
    pool = start(min(workers, len(trials)) or 1)
    try:
        futures = {schedule(pool, key, trial, store): key for key, trial in trials.items()}
        for future in as_completed(futures):
            yield futures[future], outcome(future, trials[futures[future]])
    finally:
        pool.stop()
        pool.join()
