"""Every method on every graph, in raw and in standardised columns, and the methods' tuning."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import nan

import numpy as np
import pandas as pd

from ...datasets.random_graphs import as_table, linear_gaussian
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.grids import describe, points
from ...harness.results import Results
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Settings, Workspace
from ...metrics.graphs import varsortability
from ...metrics.objective import energy, objective_gap
from ...tasks.discovery import SCALES, GraphRow, discovery_trial, measured, size, weight_error
from .. import PAPER


@dataclass(kw_only=True)
class DiscoveryRow(GraphRow):
    """`part` is `raw`, `standardised` or `tuning`."""

    weight_mae: float = nan
    varsortability: float = nan
    objective_gap: float = nan
    options: str = ""


def generate(data: Settings) -> synthetic.Datasets:
    tuning = data["tuning"]
    if min(tuning["seeds"], default=data["seeds"]) < data["seeds"]:
        raise ValueError("The tuning seeds must not be among those that are reported.")
    parts = {
        "test": (data["nodes"], range(data["seeds"])),
        "tuning": (tuning["nodes"], tuning["seeds"]),
    }
    return {
        (part, f"{graph}-{nodes}", seed): linear_gaussian(graph, nodes, data["rows"], seed)
        for part, (sizes, seeds) in parts.items()
        for graph, nodes, seed in product(data["graphs"], sizes, seeds)
    }


def pictured(settings: Settings) -> list[str]:
    """Return the settings whose weights the paper draws."""
    return [f"{graph}-{max(settings['data']['nodes'])}" for graph in ("ER2", "SF4")]


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    datasets, limit = synthetic.load(workspace.data / "discovery.npz"), settings["limit"]
    for name, method in settings["methods"].items():
        tuning = settings["tuning"].get(name, {"nodes": []})
        for (part, setting, seed), arrays in datasets.items():
            table, weights, trials = as_table(arrays["data"]), arrays["weights"], []
            labels = {"part": part, "method": name, "setting": setting, "seed": seed}
            if part == "tuning" and len(weights) in tuning["nodes"]:
                for point in points(tuning["grid"]):
                    tried = method | {"options": method["options"] | point}
                    named = labels | {"options": describe(tried["options"])}
                    trials.append(discovery_trial(tried, table, named, limit))
            elif part == "test" and setting in method.get("only", [setting]):
                for scale, rescale in SCALES.items():
                    named = labels | {"part": scale}
                    trials.append(discovery_trial(method, rescale(table), named, limit))
            scorer = partial(score, weights=weights, drawn=setting in pictured(settings))
            yield from (Job(trial, scorer, size(trial)) for trial in trials)


def score(trial: Trial, outcome: Outcome, weights: np.ndarray, drawn: bool) -> Scores:
    data, truth, tables = trial.arguments["table"].to_numpy(), weights != 0, {}
    row = DiscoveryRow(**trial.labels, **measured(outcome, truth))
    row.varsortability = varsortability(data, truth)
    if row.part != "standardised":
        row.weight_mae = weight_error(outcome, weights)
    if row.method == PAPER and outcome.status == "ok":
        if drawn and row.part != "tuning":
            tables["matrices"] = _matrix(outcome.values["weights"], weights)
        if row.part == "raw":
            row.objective_gap = objective_gap(outcome.values["weights"], weights, data)
            tables["curves"] = _curve(outcome, weights, data)
    return Scores([row], tables)


def _curve(outcome: Outcome, weights: np.ndarray, data: np.ndarray) -> pd.DataFrame:
    history = outcome.values["history"]  # (snapshots, N, N)
    energies = [energy(snapshot, data) for snapshot in history]
    error = np.abs(history - weights).mean(axis=(1, 2))
    return pd.DataFrame({"step": outcome.values["steps"], "energy": energies, "weight_mae": error})


def _matrix(found: np.ndarray, true: np.ndarray) -> pd.DataFrame:
    source, target = np.indices(true.shape).reshape(2, -1) + 1
    cells = {"source": source, "target": target, "true": true.ravel(), "found": found.ravel()}
    return pd.DataFrame(cells).round(3)


def headline(results: Results) -> dict[str, float]:
    raw, scaled = (results.select(method=PAPER, part=scale) for scale in SCALES)
    return {
        "shd": raw.shd.mean(skipna=False),
        "f1": raw.f1.mean(skipna=False),
        "standardised_shd": scaled.shd.mean(skipna=False),
    }


EXPERIMENT = Experiment(row=DiscoveryRow, plan=plan, headline=headline, generate=generate)
