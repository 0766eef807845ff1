"""Run the trials that are not stored yet, here or on a cluster."""

import os
import sys
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from . import pool
from .fingerprint import fingerprints
from .store import Store
from .trial import Outcome, Trial


def run_trials(trials: list[Trial], folder: Path, title: str = "trials") -> list[Outcome]:
    """Return each trial's outcome, in order, running only those that `folder` does not hold.

    They go to the Dask scheduler at `PC_ENGINE_SCHEDULER`, or else to this machine's cores.
    """
    store, keys = Store(folder), fingerprints(trials)
    unique = dict(zip(keys, trials, strict=True))
    done = {key: found for key, t in unique.items() if (found := store.load(key, t.limit))}
    waiting = {key: trial for key, trial in unique.items() if key not in done}
    if waiting and (address := os.environ.get("PC_ENGINE_SCHEDULER")):
        from . import cluster

        outcomes = cluster.outcomes(waiting, address)
    else:
        outcomes = pool.outcomes(waiting, store)
    bar = tqdm(desc=title, total=len(unique), initial=len(done), mininterval=1, file=sys.stdout)
    with bar, closing(outcomes):
        for key, outcome in outcomes:
            done[key] = outcome
            store.save(key, outcome)
            bar.update()
    return [done[key] for key in keys]
