"""Finished trials on disk, one file each, named by fingerprint."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..files import read_arrays, write_arrays
from .trial import Outcome

ENDING = ".ending"


@dataclass(frozen=True)
class Store:
    folder: Path

    def load(self, key: str, limit: float) -> Outcome | None:
        """Return the stored outcome, unless it ran out of time and there is more time now."""
        path = self.folder / f"{key}.npz"
        if not path.exists():
            return None
        values = read_arrays(path)
        outcome = Outcome(**json.loads(values.pop(ENDING).item()), values=values)
        return outcome if outcome.is_final(limit) else None

    def checkpoints(self, key: str) -> Path:
        return self.folder / f"{key}.checkpoints"

    def save(self, key: str, outcome: Outcome) -> None:
        if outcome.is_final(limit=0):
            ending = json.dumps({name: x for name, x in vars(outcome).items() if name != "values"})
            write_arrays(self.folder / f"{key}.npz", {**outcome.values, ENDING: ending})
            if outcome.status != "timeout":
                shutil.rmtree(self.checkpoints(key), ignore_errors=True)

    def remove(self, key: str) -> None:
        (self.folder / f"{key}.npz").unlink(missing_ok=True)
        shutil.rmtree(self.checkpoints(key), ignore_errors=True)
