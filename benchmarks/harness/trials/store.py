"""Finished trials on disk, one file each, named by fingerprint."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..files import read_arrays, write_arrays
from .trial import Outcome


@dataclass(frozen=True)
class Store:
    folder: Path

    def load(self, key: str, limit: float) -> Outcome | None:
        """Return the stored outcome, unless it ran out of time and there is more time now."""
        path = self.folder / f"{key}.npz"
        if not path.exists():
            return None
        values = read_arrays(path)
        status, seconds, message = (
            values.pop(f".{n}").item() for n in ("status", "seconds", "message")
        )
        if status == "timeout" and seconds < limit:
            return None
        return Outcome(status, seconds, values, message)

    def checkpoints(self, key: str) -> Path:
        return self.folder / f"{key}.checkpoints"

    def save(self, key: str, outcome: Outcome) -> None:
        # The machine may have caused a failure (memory, a kill), so the next run tries again.
        # What the library refuses, such as a divergence, it would refuse again.
        if outcome.status != "failed" or outcome.message.startswith("InputError"):
            header = {f".{n}": getattr(outcome, n) for n in ("status", "seconds", "message")}
            write_arrays(self.folder / f"{key}.npz", {**outcome.values, **header})
            if outcome.status != "timeout":
                shutil.rmtree(self.checkpoints(key), ignore_errors=True)
