"""Run trials on a Dask cluster. Their data travel with them, so workers need no shared disk."""

import math
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

from distributed import Client, Future, get_worker, wait

from .trial import Outcome, Trial
from .waiting import Waiting

# Trials wait here until the cluster has room, since each may carry a large data set.
AHEAD = 3
LOOK_SECONDS = 5


def _task() -> Callable[..., dict[str, Any] | str]:
    """A nested function travels by value, so the scheduler needs none of our code."""

    def task(*arguments: Any) -> dict[str, Any] | str:
        """Return the outcome's fields, or this worker's address if its code is another."""
        if (here := str(Path.cwd())) not in sys.path:
            sys.path.insert(0, here)
        try:
            from benchmarks.harness.trials.remote import serve
        except ImportError:
            return get_worker().address
        return serve(*arguments) or get_worker().address

    return task


def outcomes(
    waiting: Waiting, address: str, source: str, deadline: float
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each key and outcome as it ends. If a worker dies, Dask gives its trials to another."""
    running, task = dict[Future, tuple[str, Trial]](), _task()
    with _connected(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        holders = _holders(client)

        def submit(key: str, trial: Trial) -> Future:
            arguments = key, source, pickle.dumps(trial)
            where = {"workers": holders[key], "allow_other_workers": True} if key in holders else {}
            # By this name, a driver that starts again finds the trials that are still running.
            name = f"trial-{key}-{trial.limit:g}-{attempt}"
            return client.submit(task, *arguments, key=name, **where)

        attempt = 0
        while (waiting or running) and time.monotonic() < deadline:
            room = AHEAD * max(1, sum(client.nthreads().values()))
            while waiting and len(running) < room:
                key, trial = waiting.take()
                running[submit(key, trial)] = key, trial
            try:
                ended = wait(list(running), LOOK_SECONDS, "FIRST_COMPLETED").done
            except TimeoutError:  # Workers may have joined.
                continue
            for future in ended:
                key, trial = running.pop(future)
                if future.status == "error":
                    yield key, Outcome.failure(future.exception())
                elif isinstance(answer := future.result(), dict):
                    yield key, Outcome(**answer)
                else:
                    _refuse(client, answer)
                    waiting.put(key, trial, -math.inf)
                    attempt += 1


def _connected(address: str) -> Client:
    try:
        return Client(address)
    except OSError as error:
        raise ValueError(f"No Dask scheduler answers at PC_ENGINE_SCHEDULER={address}.") from error


def _holders(client: Client) -> dict[str, list[str]]:
    """Return the worker that has each trial's outcome or checkpoints on its disk."""
    held = client.run(lambda: [file.name for file in Path("results", "trials").glob("*")])
    if not held:
        print("Waiting for a Dask worker.")
    return {file.split(".")[0]: [worker] for worker, files in held.items() for file in files}


def _refuse(client: Client, worker: str) -> None:
    """Close the worker that could not run a trial, or it would turn down all the others too."""
    if worker in client.nthreads():
        print(f"Refused the worker at {worker}: its code or its libraries are not the driver's.")
        client.retire_workers([worker], close_workers=True)
    if not client.nthreads():
        raise ValueError("No worker has the driver's code. Start them in a copy of this workspace.")
