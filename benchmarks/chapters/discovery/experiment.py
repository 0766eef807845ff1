"""The paper's protocol, tuned methods in two units, their tuning, and readings of the paper."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import inf, nan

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
    """`part` is `rerun`, `raw`, `standardised`, `tuning` or `readings`."""

    weight_mae: float = nan
    varsortability: float = nan
    objective_gap: float = nan
    options: str = ""


def generate(data: Settings) -> synthetic.Datasets:
    tuning = data["tuning"]
    used = data["seeds"] + data["fresh_seeds"]
    if min(tuning["seeds"], default=used) < used:
        raise ValueError("The tuning seeds must not be among those that are reported.")
    parts = {
        "test": (data["nodes"], range(data["seeds"])),
        "rerun": (data["nodes"], range(data["seeds"], used)),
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
    datasets = synthetic.load(workspace.data / "discovery.npz")
    tables = {key: as_table(arrays["data"]) for key, arrays in datasets.items()}
    # An added method meets the graphs behind the verdicts, as many as the rivals do.
    shared_seeds = min((own.get("seeds", inf) for own in settings["rerun"].values()), default=0)
    added = {
        name: settings["methods"][name] | {"seeds": shared_seeds}
        for name in workspace.added_names("discovery")
    }
    settings = settings | {"rerun": settings["rerun"] | added}
    for name in settings["methods"]:
        for (part, setting, seed), table in tables.items():
            weights, drawn = datasets[part, setting, seed]["weights"], setting in pictured(settings)
            for labels, method in _variants(settings, name, part, setting, seed):
                labels |= {"method": name, "setting": setting, "seed": seed}
                rescale = SCALES.get(labels["part"], SCALES["raw"])
                trial = discovery_trial(method, rescale(table), labels, settings["limit"])
                yield Job(trial, partial(score, weights=weights, drawn=drawn), size(trial))


def _variants(
    settings: Settings, name: str, part: str, setting: str, seed: int
) -> Iterator[tuple[Settings, Settings]]:
    """Yield the labels and the entry of each way in which a method runs on one graph."""
    method = settings["methods"][name]
    if part == "test" and setting in method.get("only", [setting]):
        yield from (({"part": scale}, method) for scale in SCALES)
    own = settings["rerun"].get(name)
    if part == "rerun" and own and seed - settings["data"]["seeds"] < own.get("seeds", inf):
        yield {"part": part}, own
    if part == "tuning":
        tuning = settings["tuning"].get(name, {"nodes": []})
        for point in points(tuning["grid"]) if nodes_of(setting) in tuning["nodes"] else ():
            options = method["options"] | point
            yield {"part": part, "options": describe(options)}, method | {"options": options}
        for reading, read in readings(method, settings["readings"] if name == PAPER else {}):
            yield {"part": "readings", "options": reading}, read


def nodes_of(setting: str) -> int:
    return int(setting.rpartition("-")[2])


def readings(method: Settings, changes: Settings) -> Iterator[tuple[str, Settings]]:
    """Yield each reading's name, and the method with its changes and all the earlier ones."""
    for name, options in changes.items():
        method = method | {"options": method["options"] | options}
        yield name, method


def judged(results: Results) -> pd.DataFrame:
    """Return the trials of the paper's protocol. Without fresh seeds, the raw columns stand in."""
    return results.select(part="rerun" if results.settings["rerun"] else "raw")


def shared(trials: pd.DataFrame) -> pd.DataFrame:
    """Return the trials on the graphs that every method ran, so that their means compare."""
    methods = trials.groupby(["setting", "seed"]).method.transform("nunique")
    return trials[methods == trials.method.nunique()]


def score(trial: Trial, outcome: Outcome, weights: np.ndarray, drawn: bool) -> Scores:
    data, truth, tables = trial.arguments["table"].to_numpy(), weights != 0, {}
    row = DiscoveryRow(**trial.labels, **measured(outcome, truth))
    row.varsortability = varsortability(data, truth)
    if row.part != "standardised":
        row.weight_mae = weight_error(outcome, weights)
    if row.method == PAPER and outcome.status == "ok":
        if drawn and row.part in SCALES:
            tables["matrices"] = _matrix(outcome.values["weights"], weights)
        if row.part in ("raw", "rerun"):
            row.objective_gap = objective_gap(outcome.values["weights"], weights, data)
        if row.part == "raw":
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
