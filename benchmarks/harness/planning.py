"""A profile's trials without running them: how many, how long, and whether each kind starts."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .running import fetch, generate
from .results import Results
from .trials import Outcome, Trial, run_trials
from .workspace import EXPERIMENTS, FETCHED, GENERATED, Workspace

STORED = tuple(name for name in EXPERIMENTS if name != "speed")
START_SECONDS = 20
# Early stopping ends most of the second paper's fits long before their 1,000 epochs.
USUAL_EPOCHS = 200


class Planned(Exception):
    """The experiment has named its trials, and has nothing to score."""


def planned(name: str, workspace: Workspace) -> list[Trial]:
    """Return an experiment's trials. Those that depend on others' results are left out."""
    found: list[Trial] = []

    def note(trials: list[Trial]) -> list[Outcome]:
        found.extend(trials)
        if name not in ("leaderboard", "effects", "end_to_end"):  # These run in two rounds.
            raise Planned
        return [Outcome("failed", 0.0, message="not run")] * len(trials)

    module = import_module(f"benchmarks.experiments.{name}")
    with suppress(Planned):
        module.run(workspace.settings(name), replace(workspace, runner=note))
    return found


def prepare(workspace: Workspace) -> None:
    for name in GENERATED:
        generate(name, workspace)
    for name in FETCHED:
        fetch(name, workspace)


def work(trial: Trial) -> float:
    """Return a size that a trial's time is roughly proportional to, among those of its method."""
    given: Mapping[str, Any] = {**trial.arguments, **trial.arguments.get("options", {})}
    if "folds" in given:
        folds, recipe = given["folds"], given.get("recipe", {})
        updates = min(recipe.get("updates") or np.inf, USUAL_EPOCHS * folds["rows"] / 32)
        return folds["outer"] * folds["inner"] * updates
    if "known" in given:
        epochs = min(given["recipe"].get("epochs", np.inf), USUAL_EPOCHS)
        fits = len(given["seeds"]) * (2 + len(given["known"]))
        return fits * epochs * given["rows"] * given["source"]["nodes"] ** 3
    if "images" in given:
        units = given["images"].shape[1] + sum(given.get("hidden", []))
        stages = given, given.get("fine_tuning") or {"epochs": 0}
        return units**2 * sum(s.get("epochs", 1) * (2 + s.get("steps", 0)) for s in stages)
    width = given.get("edge", {}).get("width", 1)
    steps = given.get("epochs", 1) * given.get("steps", 1)
    return steps * width * (1000 + width) * len(given.get("seeds", [0]))


def estimate(workspace: Workspace) -> pd.DataFrame:
    """Scale each method's recorded `full` seconds by the size of its trials."""
    full = replace(workspace, profile="full")
    for each in {workspace.profile: workspace, "full": full}.values():
        prepare(each)
    rows = {}
    for name in STORED:
        trials, recorded = planned(name, workspace), Results.load(full.reference / name).trials
        ours, theirs = _sizes(trials), _sizes(planned(name, full))
        seconds = recorded.groupby("method").seconds.sum()
        # A trial with no method of its own runs all the arms that no other trial names.
        seconds[""] = seconds.drop(theirs.index, errors="ignore").sum()
        hours = ours * seconds / theirs / 3600
        rows[name] = {"trials": len(trials), "processor hours": hours.sum()}
        rows[name]["not estimated"] = ", ".join(ours.index.difference(hours.dropna().index))
    return pd.DataFrame(rows).T.infer_objects()


def _method(trial: Trial) -> str:
    return trial.labels.get("method", trial.arguments.get("name", ""))


def _sizes(trials: list[Trial]) -> pd.Series:
    return pd.Series(map(work, trials), map(_method, trials), float).groupby(level=0).sum()


def start(workspace: Workspace) -> pd.DataFrame:
    """Run each method's largest trial for a short time. One that is still running has started."""
    prepare(workspace)
    rows = []
    for name in STORED:
        largest = {_method(t): t for t in sorted(planned(name, workspace), key=work)}
        trials = [replace(trial, limit=START_SECONDS) for trial in largest.values()]
        with tempfile.TemporaryDirectory() as scratch:
            outcomes = run_trials(trials, Path(scratch), name)
        for method, outcome in zip(largest, outcomes, strict=True):
            state = {"ok": "ended", "timeout": "running"}.get(outcome.status, outcome.status)
            message = outcome.message if state == "failed" else ""
            labels = {"experiment": name, "method": method or "the paper's arms"}
            rows.append(labels | {"state": state, "message": message})
    return pd.DataFrame(rows)
