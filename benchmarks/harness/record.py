"""A chapter's trials as they are kept: one line each, with its scores, commit and hardware.

A line stands alone, so git can merge the lines that two machines added.
"""

import base64
import io
import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image

from .experiment import Job, experiment_of
from .files import read_json, replacing, write_json
from .provenance import Origin
from .results import Batch, Results
from .rows import Row, field_types
from .trials import PENDING, Outcome
from .workspace import Settings

FORMAT = 1
TRIALS, HEADER = "trials.jsonl", "record.json"


@dataclass(frozen=True)
class Entry:
    """One trial.

    Attributes:
        key: Its `identity`, which an edit to the code does not change.
        follows: Whether it comes from the experiment's `follow_up`.
        origin: None while it is pending.
        rows, tables, pictures: Its `Scores`, as JSON holds them.
    """

    key: str
    labels: dict[str, Any]
    size: float
    follows: bool
    status: str
    seconds: float | None
    message: str
    origin: Origin | None
    rows: list[dict[str, Any]]
    tables: dict[str, dict[str, list[Any]]]
    pictures: dict[str, str]

    @classmethod
    def scored(
        cls, key: str, job: Job, outcome: Outcome, origin: Origin | None, follows: bool
    ) -> Self:
        scores = job.score(job.trial, outcome)
        rows = list(scores.rows)
        for row in rows:
            row.status, row.message = row.status or outcome.status, row.message or outcome.message
            row.seconds = outcome.seconds / len(rows) if math.isnan(row.seconds) else row.seconds
        worst = next((row for row in rows if row.status != "ok"), outcome)
        return cls(
            key,
            {name: _plain(label) for name, label in job.trial.labels.items()},
            _plain(job.size),
            follows,
            worst.status,
            _plain(outcome.seconds),
            worst.message,
            origin,
            _fields(rows),
            {
                name: {column: list(map(_plain, cells)) for column, cells in table.items()}
                for name, table in scores.tables.items()
                if len(table)
            },
            {name: _encoded(picture) for name, picture in scores.pictures.items()},
        )

    def is_final(self, limit: float) -> bool:
        return Outcome(self.status, self.seconds or 0, message=self.message).is_final(limit)


@dataclass
class Record:
    """A chapter's entries, by key and in the order of its plan.

    Attributes:
        reused: The keys of those that this run read from the profile's record.
    """

    chapter: str
    settings: Settings = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    missing: str = ""
    reused: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Return the record in `folder`, which is named after its chapter, or an empty one."""
        if not (folder / HEADER).exists():
            return cls(folder.name)
        header, entries = read_json(folder / HEADER), dict[str, Entry]()
        if header["format"] > FORMAT:
            raise ValueError(f"{folder} has format {header['format']}, from a later version.")
        for number, line in enumerate((folder / TRIALS).read_bytes().splitlines(), 1):
            try:
                stored = json.loads(line)
            except ValueError:
                raise ValueError(f"Line {number} of {folder / TRIALS} is damaged.") from None
            entry = Entry(**stored | {"origin": stored["origin"] and Origin.of(stored["origin"])})
            # A merge leaves two lines if one machine ran a trial and the other did not.
            if entry.key not in entries or _rank(entry) > _rank(entries[entry.key]):
                entries[entry.key] = entry
        return cls(folder.name, header["settings"], entries, reused=set(entries))

    def save(self, folder: Path) -> None:
        with replacing(folder / TRIALS) as scratch, scratch.open("w", encoding="utf-8") as file:
            for entry in self.entries.values():
                line = vars(entry) | {"origin": entry.origin and asdict(entry.origin)}
                print(json.dumps(line, ensure_ascii=False, separators=(",", ":")), file=file)
        write_json(folder / HEADER, {"format": FORMAT, "settings": self.settings})

    @property
    def pending(self) -> int:
        return sum(entry.status == PENDING for entry in self.entries.values())

    def results(self) -> Results:
        experiment, entries = experiment_of(self.chapter), self.entries.values()
        types = field_types(experiment.row)
        trials = pd.DataFrame([row for entry in entries for row in entry.rows], columns=list(types))
        trials = trials.astype({n: kind for n, kind in types.items() if kind in (str, float)})
        tables = defaultdict(list)
        for entry in entries:
            for name, columns in entry.tables.items():
                tables[name].append(pd.DataFrame(entry.labels | columns))
        results = Results(
            trials,
            self.settings,
            tables={name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()},
            pictures={n: _decoded(text) for entry in entries for n, text in entry.pictures.items()},
            missing=self.missing,
            batches=self._batches(),
        )
        results.metrics = dict(experiment.headline(results))
        return results

    def _batches(self) -> list[Batch]:
        groups = defaultdict(list)
        for key, entry in self.entries.items():
            if entry.origin:
                groups[repr(entry.origin), key in self.reused].append(entry.origin)
        return [Batch(same[0], len(same), reused) for (_, reused), same in groups.items()]


def _rank(entry: Entry) -> int:
    return {PENDING: 0, "ok": 2}.get(entry.status, 1)


def _fields(rows: list[Row]) -> list[dict[str, Any]]:
    """Return each row's fields that have a value, as their declared types."""
    types, found = field_types(type(rows[0])), []
    for row in rows:
        plain = {name: _plain(types[name](x)) for name, x in vars(row).items() if x is not None}
        found.append({name: x for name, x in plain.items() if x not in (None, "")})
    return found


def _plain(value: Any) -> Any:
    """Six digits are more than any seed supports, and keep the record small."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:.6g}")
    return value


def _encoded(picture: np.ndarray) -> str:
    Image.fromarray(picture).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _decoded(text: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))))
