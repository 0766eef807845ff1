"""What an experiment leaves, in memory and on disk."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image

from .files import read_json, replacing, write_json, write_table

FORMAT = 1
LABELS = ["part", "method", "setting", "seed"]


@dataclass
class Results:
    """One run of one experiment.

    Attributes:
        trials: One row for each (part, method, setting, seed): status, measures, seconds.
        metrics: The few headline figures that `dvc metrics show` prints.
        figures: The tables behind the chapter's figures.
        missing: If the experiment's data were not there, what to do about it. Any trials are
            then of other data or of a stand-in, and earn no verdict.
        run: Its settings, commit, versions, hardware and time.
        pictures: Images that a model made, as bytes, (height, width, 3).
    """

    trials: pd.DataFrame
    metrics: dict[str, float] = field(default_factory=dict)
    figures: dict[str, pd.DataFrame] = field(default_factory=dict)
    missing: str = ""
    run: dict[str, Any] = field(default_factory=dict)
    pictures: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def without_data(cls, advice: str) -> Self:
        return cls(pd.DataFrame(columns=[*LABELS, "status", "seconds", "message"]), missing=advice)

    def save(self, folder: Path) -> None:
        (folder / "figures").mkdir(parents=True, exist_ok=True)
        for name, table in self.figures.items():
            write_table(folder / "figures" / f"{name}.csv", table)
        for name, picture in self.pictures.items():
            with replacing(folder / "figures" / f"{name}.png") as scratch:
                Image.fromarray(picture).save(scratch)
        write_table(folder / "trials.csv", self.trials)
        metrics = {name: round(float(x), 6) for name, x in self.metrics.items() if pd.notna(x)}
        write_json(folder / "metrics.json", metrics)
        header = {"format": FORMAT, "figures": list(self.figures), "missing": self.missing}
        write_json(folder / "run.json", header | {"pictures": list(self.pictures)} | self.run)

    @classmethod
    def load(cls, folder: Path) -> Self:
        run = read_json(folder / "run.json")
        if (version := run.pop("format")) > FORMAT:
            raise ValueError(f"{folder} has format {version}, from a later version. Upgrade.")
        figures = {
            name: pd.read_csv(folder / "figures" / f"{name}.csv") for name in run.pop("figures")
        }
        trials, metrics = pd.read_csv(folder / "trials.csv"), read_json(folder / "metrics.json")
        pictures = {
            name: np.asarray(Image.open(folder / "figures" / f"{name}.png"))
            for name in run.pop("pictures", [])
        }
        return cls(trials, metrics, figures, run.pop("missing"), run, pictures)

    def select(self, **labels: object) -> pd.DataFrame:
        """Return the trials with these labels."""
        return select(self.trials, **labels)


def select(table: pd.DataFrame, /, **labels: object) -> pd.DataFrame:
    return table[(table[list(labels)] == pd.Series(labels, dtype=object)).all(axis=1)]


def trial_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Put labels first and times last."""
    table = pd.DataFrame(rows)
    first, last = [*LABELS, "status"], ["seconds", "message"]
    return table[[*first, *table.columns.drop(first + last), *last]]
