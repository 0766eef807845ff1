"""Run trials on every core. Pebble's pool can kill one hung worker and keep the rest."""

import multiprocessing
import os
import sys
from concurrent.futures import Future, as_completed
from pathlib import Path

from joblib import cpu_count
from pebble import ProcessPool
from tqdm import tqdm

from .fingerprint import fingerprints
from .store import Store
from .trial import Outcome, Trial, execute, prepare_worker


def run_trials(trials: list[Trial], folder: Path, title: str = "trials") -> list[Outcome]:
    """Return each trial's outcome, in order, running only those that `folder` does not hold.

    `PC_ENGINE_WORKERS` sets the number of processes; the default is one for each core.
    """
    store, keys = Store(folder), fingerprints(trials)
    unique = dict(zip(keys, trials, strict=True))
    done = {key: found for key, t in unique.items() if (found := store.load(key, t.limit))}
    waiting = {key: trial for key, trial in unique.items() if key not in done}
    workers = int(os.environ.get("PC_ENGINE_WORKERS") or cpu_count())
    # A fork would copy this process's thread pools, and CUDA does not survive one.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPool(min(workers, len(waiting)) or 1, initializer=prepare_worker, context=context)
    try:
        with tqdm(
            desc=title, total=len(unique), initial=len(done), mininterval=1, file=sys.stdout
        ) as bar:
            futures: dict[Future[Outcome], str] = {
                pool.schedule(execute, [t, store.checkpoints(key)], timeout=t.limit): key
                for key, t in waiting.items()
            }
            for future in as_completed(futures):
                key = futures[future]
                done[key] = _outcome(future, waiting[key])
                store.save(key, done[key])
                bar.update()
    finally:
        pool.stop()
        pool.join()
    return [done[key] for key in keys]


def _outcome(future: Future[Outcome], trial: Trial) -> Outcome:
    try:
        return future.result()
    except TimeoutError:
        return Outcome("timeout", trial.limit, message=f"stopped after {trial.limit:g} s")
    except Exception as error:  # A method's fault costs only its own trial.
        return Outcome("failed", float("nan"), message=f"{type(error).__name__}: {error}")
