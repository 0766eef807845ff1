"""Where a profile's parameters and files are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parent.parent
EXPERIMENTS = (
    *("queries", "discovery", "end_to_end", "sachs"),
    *("classification", "architecture", "coloured"),
    *("injection_synthetic", "injection_real", "injection_survival"),
    *("leaderboard", "speed"),
)
PROFILES = ("quick", "full", "paper")
# The names of the first paper's method, and of our own recipes, in every experiment.
PAPER, OURS = "PC graph", "pc-engine"
# The two protocols of the second paper's experiments.
PUBLISHED, FAIR = "as published", "fair"

Settings = dict[str, Any]


@dataclass(frozen=True)
class Workspace:
    """One profile in one checkout. With `recorded`, results are read from its reference."""

    profile: str
    recorded: bool = False
    root: Path = ROOT

    def settings(self, experiment: str) -> Settings:
        return yaml.safe_load((self.root / "params.yaml").read_bytes())[self.profile][experiment]

    @property
    def output(self) -> Path:
        """The folder that this run writes to."""
        return self.root / "results" / ("published" if self.recorded else self.profile)

    @property
    def reference(self) -> Path:
        return self.root / "benchmarks" / "reference" / self.profile

    @property
    def results(self) -> Path:
        """The folder that holds one folder for each experiment."""
        return self.reference if self.recorded else self.output

    @property
    def data(self) -> Path:
        return self.output / "data"

    @property
    def trials(self) -> Path:
        """Finished trials. Their names are hashes, so all profiles share them."""
        return self.root / "results" / "trials"
