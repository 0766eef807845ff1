"""Run the trials that are not stored yet, here or on a cluster."""

import math
import os
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..git import Code, is_commit
from ..provenance import this_machine
from . import pool
from .fingerprint import code as source
from .fingerprint import fingerprints
from .store import Store
from .trial import Outcome, Trial
from .waiting import Waiting

Done = Callable[[Outcome], None]


class Queue:
    """Trials go to the Dask scheduler at `PC_ENGINE_SCHEDULER`, or else to this machine's cores.

    By default the longest go first, so that no core waits long for the last one. Each outcome gets
    the commit of the `code`. With `committed`, one that edited code left in the store runs again.
    """

    def __init__(
        self,
        folder: Path,
        code: Code | None = None,
        *,
        cheapest_first: bool = False,
        committed: bool = False,
    ) -> None:
        self._code, self._committed = code or Code(folder), committed
        self._store, self._sign = Store(folder), 1 if cheapest_first else -1
        self._shared, self._alone = Waiting(), Waiting()
        self._listeners = defaultdict[str, list[Done]](list)
        self._source, self._keys = source(), set[str]()
        self._stored = deque[Callable[[], None]]()

    def add(self, entries: Iterable[tuple[Trial, float, Done]]) -> None:
        """Add trials, each with its expected seconds and what to call when it ends.

        Such a call may add more. A trial that is added twice runs once.
        """
        entries = list(entries)
        keys = fingerprints([trial for trial, _, _ in entries], self._source)
        self._keys.update(keys)
        for key, (trial, seconds, done) in zip(keys, entries, strict=True):
            outcome = self._store.load(key, trial.limit)
            if outcome and (is_commit(outcome.commit) or not self._committed):
                self._stored.append(partial(done, outcome))
                continue
            if key not in self._listeners:
                rank = self._sign * (trial.limit if math.isnan(seconds) else seconds)
                (self._alone if trial.alone else self._shared).put(key, trial, rank)
            self._listeners[key].append(done)

    def run(self, seconds: float = math.inf) -> None:
        """After `seconds`, running trials are stopped. A resumable one keeps its checkpoints."""
        deadline = time.monotonic() + seconds
        threading.Thread(target=this_machine).start()  # It takes a second, while the workers load.
        self._hand_out_stored()
        with tqdm(desc="trials", total=len(self._listeners), mininterval=2, file=sys.stdout) as bar:
            while (self._shared or self._alone) and time.monotonic() < deadline:
                alone = not self._shared
                with closing(self._outcomes(alone, deadline)) as outcomes:
                    for key, outcome in outcomes:
                        today = datetime.now(UTC).date().isoformat()
                        outcome = replace(outcome, commit=self._code.describe(), date=today)
                        if not alone:  # Times are always taken afresh.
                            self._store.save(key, outcome)
                        for done in self._listeners.pop(key):
                            done(outcome)
                        self._hand_out_stored()
                        bar.total = bar.n + 1 + len(self._listeners)
                        bar.update()

    def forget(self) -> None:
        """Remove this queue's trials from the store."""
        for key in self._keys:
            self._store.remove(key)

    def _hand_out_stored(self) -> None:
        while self._stored:
            self._stored.popleft()()

    def _outcomes(self, alone: bool, deadline: float) -> Generator[tuple[str, Outcome], None, None]:
        if alone:
            return pool.outcomes(self._alone, self._store, deadline, alone=True)
        if (address := os.environ.get("PC_ENGINE_SCHEDULER")) is None:
            return pool.outcomes(self._shared, self._store, deadline)
        if not address.strip():  # A script failed to read it. This may be a cluster's login node.
            raise ValueError("PC_ENGINE_SCHEDULER is empty. Give it an address, or unset it.")
        from . import cluster

        return cluster.outcomes(self._shared, address, self._source, deadline)


def run_trials(trials: list[Trial], folder: Path) -> list[Outcome]:
    """Return each trial's outcome, in order, running only those that `folder` does not hold."""
    queue, outcomes = Queue(folder), dict[int, Outcome]()
    queue.add((trial, 0, partial(outcomes.__setitem__, i)) for i, trial in enumerate(trials))
    queue.run()
    return [outcomes[i] for i in range(len(trials))]
