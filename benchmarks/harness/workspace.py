"""Where a profile's parameters and files are."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

if TYPE_CHECKING:
    from .trials import Outcome, Trial

ROOT = Path(__file__).resolve().parent.parent
EXPERIMENTS = (
    *("queries", "discovery", "end_to_end", "sachs"),
    *("classification", "architecture", "coloured"),
    *("injection_synthetic", "injection_real", "injection_survival"),
    *("leaderboard", "effects", "speed"),
)
GUIDES, FRONT = ("primer", "tutorial"), ("index", "claims", "run")
GENERATED = ("queries", "discovery", "end_to_end", "injection_synthetic")
FETCHED = ("sachs", "images", "tables", "networks", "studies")
PROFILES = ("quick", "full", "paper")
# The names of the first paper's method, and of our own recipes, in every experiment.
PAPER, OURS = "PC graph", "pc-engine"
# The two protocols of the second paper's experiments.
PUBLISHED, FAIR = "as published", "fair"

Settings = dict[str, Any]
# For each experiment: the section of `added` that it takes in, and where that goes.
ADDED = {
    "discovery": {"discovery": ["methods"]},
    "sachs": {"discovery": ["methods"]},
    "leaderboard": {"discovery": ["methods"], "datasets": ["regimes"]},
    "queries": {"queries": ["methods"]},
    "effects": {"queries": ["methods"]},
    "injection_real": {"predictors": ["predictors"]},
    "injection_survival": {"predictors": ["shift", "methods"]},
    "classification": {"images": ["parts", "main", "methods"]},
}


@dataclass(frozen=True)
class Workspace:
    """One profile in one checkout.

    Attributes:
        recorded: Whether results are read from the profile's reference.
        runner: What stands in for running the trials, in a dry run.
    """

    profile: str
    recorded: bool = False
    root: Path = ROOT
    runner: "Callable[[list[Trial]], list[Outcome]] | None" = None

    def settings(self, experiment: str) -> Settings:
        parameters = yaml.safe_load((self.root / "params.yaml").read_bytes())
        settings = copy.deepcopy(parameters[self.profile][experiment])
        for kind, path in ADDED.get(experiment, {}).items():
            *outer, last = path
            holder, added = (
                reduce(dict.__getitem__, outer, settings),
                parameters["added"][kind] or {},
            )
            if taken := added.keys() & holder[last].keys():
                raise ValueError(f"params.yaml already has {', '.join(taken)}. Choose a new name.")
            holder[last] = holder[last] | added
        return settings

    def run(self, trials: "list[Trial]", title: str) -> "list[Outcome]":
        from .trials import run_trials

        return self.runner(trials) if self.runner else run_trials(trials, self.trials, title)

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
