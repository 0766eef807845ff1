"""What an experiment leaves, in memory and on disk."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image

from .files import read_json, replacing, write_json, write_table
from .provenance import Origin
from .trials import PENDING
from .workspace import Options

FORMAT = 2
# The table of the recorded trials that the plan does not hold.
EXPLORATION = "exploration"
# The columns that say where a row comes from.
SOURCE = ["trial", "commit"]


@dataclass(frozen=True)
class Batch:
    """The `count` trials of one origin. If `recorded`, they were read from the record."""

    origin: Origin
    count: int
    recorded: bool


@dataclass
class Results:
    """One run of one experiment.

    Attributes:
        trials: One row for each part, method, setting and seed, with the fields of its `Row`,
            and the key and commit of its `trial`.
        settings: What it was run with, as plain values. `Settings.of(results)` gives them types.
        metrics: The few headline figures that `dvc metrics show` prints.
        tables: The other tables behind the chapter's figures.
        pictures: Images that a model made, as bytes, (height, width, 3).
        missing: If the experiment's data were not there, what to do about it. Any trials are
            then of other data or of a stand-in, and earn no verdict.
        batches: Where its trials come from.
        code: A hash of the code that made the run.
        confirms: For each trial that ran as registered, by key, the digest of that registration.
    """

    trials: pd.DataFrame
    settings: Options = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    pictures: dict[str, np.ndarray] = field(default_factory=dict)
    missing: str = ""
    batches: list[Batch] = field(default_factory=list)
    code: str = ""
    profile: str = ""
    confirms: dict[str, str] = field(default_factory=dict)

    @property
    def pending(self) -> int:
        """The number of rows whose trials have not run yet."""
        return int(self.trials.status.eq(PENDING).sum())

    @property
    def changed(self) -> Options:
        """The sizes that are not its profile's own."""
        return self.settings.get("changed", {})

    def select(self, **labels: object) -> pd.DataFrame:
        """Return the trials with these labels."""
        return select(self.trials, **labels)

    def save(self, folder: Path) -> None:
        for name, table in self.tables.items():
            write_table(folder / "figures" / f"{name}.csv", table)
        for name, picture in self.pictures.items():
            with replacing(folder / "figures" / f"{name}.png") as scratch:
                Image.fromarray(picture).save(scratch)
        write_table(folder / "trials.csv", self.trials)
        self.save_metrics(folder / "metrics.json")
        run = {
            "format": FORMAT,
            "figures": list(self.tables),
            "pictures": list(self.pictures),
            "missing": self.missing,
            "batches": [asdict(batch) for batch in self.batches],
            "code": self.code,
            "profile": self.profile,
            "confirms": self.confirms,
            "settings": self.settings,
        }
        write_json(folder / "run.json", run)

    def save_metrics(self, path: Path) -> None:
        write_json(path, {n: round(float(x), 6) for n, x in self.metrics.items() if np.isfinite(x)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        run, trials = read_json(folder / "run.json"), read_table(folder / "trials.csv")
        if run["format"] > FORMAT:
            raise ValueError(f"{folder} has format {run['format']}, from a later version. Upgrade.")
        if run["format"] == 1:
            run["batches"] = [_batch_of_format_1(run, len(trials))]
        figures = folder / "figures"
        return cls(
            trials,
            run["settings"],
            read_json(folder / "metrics.json"),
            {name: read_table(figures / f"{name}.csv") for name in run["figures"]},
            {n: np.asarray(Image.open(figures / f"{n}.png")) for n in run.get("pictures", [])},
            run["missing"],
            [Batch(**batch | {"origin": Origin.of(batch["origin"])}) for batch in run["batches"]],
            run.get("code", ""),
            run.get("profile", ""),
            run.get("confirms", {}),
        )


def read_table(path: Path) -> pd.DataFrame:
    """A method that is called "1" or "NA" stays text."""
    text = dict.fromkeys(["part", "method", "setting", "status", "message", *SOURCE], "str")
    return pd.read_csv(path, dtype=text, keep_default_na=False, na_values="")


def _batch_of_format_1(run: dict[str, Any], count: int) -> dict[str, Any]:
    return asdict(Batch(Origin.of(run), count, recorded=False))


def select(table: pd.DataFrame, /, **labels: object) -> pd.DataFrame:
    chosen = np.ones(len(table), dtype=bool)
    for name, value in labels.items():
        chosen &= (table[name] == value).to_numpy()
    return table[chosen]
