"""A chapter's trials as they are kept: one line each, with its scores, commit and hardware.

Lines are only ever added, so git can merge those of two machines. The header names the plan's.
"""

import base64
import io
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image

from .experiment import Job, experiment_of
from .files import read_json, replacing, write_json
from .provenance import Origin
from .results import EXPLORATION, SOURCE, Batch, Results
from .rows import Row, field_types
from .trials import PENDING, Outcome
from .workspace import Options

FORMAT = 2
TRIALS, HEADER = "trials.jsonl", "record.json"


@dataclass(frozen=True)
class Entry:
    """One trial.

    Attributes:
        key: Its `identity`, which an edit to the code does not change.
        follows: Whether it comes from the experiment's `follow_up`.
        origin: None while it is pending.
        rows, tables, pictures: Its `Scores`, as JSON holds them.
        registration: The digest of the one that it confirms, if any.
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
    registration: str = ""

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

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        origin: Any = stored["origin"] and Origin.of(stored["origin"])
        return cls(**stored | {"origin": origin})

    def stored(self) -> dict[str, Any]:
        stored = vars(self) | {"origin": self.origin and asdict(self.origin)}
        if not self.registration:  # So a line from before registrations is written as it was read.
            del stored["registration"]
        return stored

    def is_final(self, limit: float) -> bool:
        return Outcome(self.status, self.seconds or 0, message=self.message).is_final(limit)

    @property
    def training(self) -> tuple[object, ...]:
        """Its seconds have six digits, so they tell a training even under another name."""
        if self.status == "ok" and self.seconds:
            return self.seconds, self.size, self.labels.get("setting"), self.labels.get("seed")
        return self.key, self.status, self.origin and self.origin.commit


def latest(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Of several entries with one key, the last that ended well counts.

    A confirmation runs once, so no later entry takes its place.
    """
    rank, found = {PENDING: 0, "ok": 2}, dict[str, Entry]()
    for entry in entries:
        old = found.setdefault(entry.key, entry)
        confirmed = old.registration and old.is_final(limit=0)
        if not confirmed and rank.get(entry.status, 1) >= rank.get(old.status, 1):
            found[entry.key] = entry
    return found


@dataclass
class Record:
    """A chapter's trials.

    Attributes:
        entries: Those of its plan, by key and in order.
        ended: Every trial that its folder held, whether or not the plan still has it.
        reused: The keys of the entries that this run read from the profile's record.
    """

    chapter: str
    settings: Options = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    ended: list[Entry] = field(default_factory=list)
    missing: str = ""
    reused: set[str] = field(default_factory=set)
    profile: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Return the record in `folder`, which is `<profile>/<chapter>`, or an empty one."""
        if not (folder / HEADER).exists():
            return cls(folder.name)
        header, lines = read_json(folder / HEADER), read_lines(folder / TRIALS)
        if header["format"] > FORMAT:
            raise ValueError(f"{folder} has format {header['format']}, from a later version.")
        known = latest([*map(Entry.of, header.get("pending", ())), *lines])
        plan = header.get("plan", known)  # Format 1 held its plan, and nothing else.
        if lost := [key for key in plan if key not in known]:
            raise ValueError(
                f"{folder / TRIALS} has lost {len(lost)} of its planned trials. "
                "`python -m benchmarks restore` brings back those that git has."
            )
        entries, ended = {key: known[key] for key in plan}, [e for e in lines if e.origin]
        settings, profile = header["settings"], folder.parent.name
        return cls(folder.name, settings, entries, ended, reused=set(entries), profile=profile)

    def save(self, folder: Path) -> None:
        """Write the plan's trials in place of whatever `folder` holds."""
        write_lines(folder / TRIALS, [entry for entry in self.entries.values() if entry.origin])
        self.save_plan(folder)

    def save_plan(self, folder: Path) -> None:
        pending = [entry.stored() for entry in self.entries.values() if not entry.origin]
        header = {"settings": self.settings, "plan": list(self.entries), "pending": pending}
        write_json(folder / HEADER, {"format": FORMAT, **header})

    @property
    def explored(self) -> list[Entry]:
        """The trainings that the plan does not hold."""
        planned = {entry.training for entry in self.entries.values()}
        return list({e.training: e for e in self.ended if e.training not in planned}.values())

    @property
    def pending(self) -> int:
        return sum(entry.status == PENDING for entry in self.entries.values())

    def results(self) -> Results:
        experiment, entries = experiment_of(self.chapter), self.entries.values()
        tables = defaultdict(list)
        for entry in entries:
            for name, columns in entry.tables.items():
                tables[name].append(pd.DataFrame(entry.labels | columns))
        results = Results(
            _table(entries, experiment.row),
            self.settings,
            tables={name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()},
            pictures={n: _decoded(text) for entry in entries for n, text in entry.pictures.items()},
            missing=self.missing,
            batches=self._batches(),
            profile=self.profile,
            confirms={e.key: e.registration for e in entries if e.registration},
        )
        if explored := self.explored:
            results.tables[EXPLORATION] = _table(explored, experiment.row)
        results.metrics = dict(experiment.headline(results))
        return results

    def _batches(self) -> list[Batch]:
        groups = defaultdict(list)
        for key, entry in self.entries.items():
            if entry.origin:
                groups[repr(entry.origin), key in self.reused].append(entry.origin)
        return [Batch(same[0], len(same), reused) for (_, reused), same in groups.items()]


def write_lines(path: Path, entries: Iterable[Entry], after: bytes = b"") -> None:
    """Write a file of `after`, and then a line for each entry."""
    lines = (json.dumps(e.stored(), ensure_ascii=False, separators=(",", ":")) for e in entries)
    with replacing(path) as scratch:
        scratch.write_bytes(after + "".join(f"{line}\n" for line in lines).encode())


def read_lines(path: Path) -> list[Entry]:
    entries = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            entries.append(Entry.of(json.loads(line)))
        except ValueError:
            raise ValueError(f"Line {number} of {path} is damaged.") from None
    return entries


def _table(entries: Iterable[Entry], row: type[Row]) -> pd.DataFrame:
    """Return the entries' rows, each with its trial's key and commit."""
    types = field_types(row) | dict.fromkeys(SOURCE, str)
    rows = [
        fields | {"trial": entry.key, "commit": entry.origin and entry.origin.commit}
        for entry in entries
        for fields in entry.rows
    ]
    table = pd.DataFrame(rows, columns=list(types))
    return table.astype({name: kind for name, kind in types.items() if kind in (str, float)})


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
