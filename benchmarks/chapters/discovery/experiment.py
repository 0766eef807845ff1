"""Discovery on random linear-Gaussian graphs (the paper's §4.1, App. G.1 and Table 2)."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from ...harness import synthetic
from ...datasets.random_graphs import as_table, linear_gaussian, standardised
from ...metrics.graphs import varsortability
from ...metrics.objective import energy, objective_gap
from ...harness.results import Results, select, trial_table
from ...harness.trials import Outcome, Trial
from ...harness.workspace import PAPER, Settings, Workspace
from ...tasks.discovery import discovery_row, discovery_trial
from ...harness.grids import describe

SCALES = {"raw": lambda table: table, "standardised": standardised}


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


def _trials(settings: Settings, datasets: synthetic.Datasets) -> Iterator[tuple[Trial, np.ndarray]]:
    """Yield each trial with its true weights."""
    for (name, method), ((part, setting, seed), arrays) in product(
        settings["methods"].items(), datasets.items()
    ):
        table, weights = as_table(arrays["data"]), arrays["weights"]
        labels = {"part": part, "method": name, "setting": setting, "seed": seed}
        tuning = settings["tuning"].get(name, {"nodes": []})
        if part == "tuning" and len(weights) in tuning["nodes"]:
            grid = tuning["grid"]
            for values in product(*grid.values()):
                options = method["options"] | dict(zip(grid, values, strict=True))
                tried = labels | {"options": describe(options)}
                yield (
                    discovery_trial(method | {"options": options}, table, tried, settings["limit"]),
                    weights,
                )
        elif part == "test" and setting in method.get("only", [setting]):
            for scale, rescale in SCALES.items():
                yield (
                    discovery_trial(
                        method, rescale(table), labels | {"part": scale}, settings["limit"]
                    ),
                    weights,
                )


def run(settings: Settings, workspace: Workspace) -> Results:
    datasets = synthetic.load(workspace.data / "discovery.npz")
    trials, truths = zip(*_trials(settings, datasets), strict=True)
    outcomes = workspace.run(list(trials), "discovery")

    rows, curves, matrices = [], [], []
    for trial, outcome, weights in zip(trials, outcomes, truths, strict=True):
        part, data = trial.labels["part"], trial.arguments["table"].to_numpy()
        row = discovery_row(
            trial, outcome, weights != 0, None if part == "standardised" else weights
        )
        rows.append(row | {"varsortability": varsortability(data, weights != 0)})
        if trial.labels["method"] == PAPER and part != "tuning" and outcome.status == "ok":
            matrices.append(_matrix(outcome, weights).assign(**trial.labels))
            if part == "raw":
                rows[-1]["objective_gap"] = objective_gap(outcome.values["weights"], weights, data)
                curves.append(_curve(outcome, weights, data).assign(**trial.labels))
    table = trial_table(rows)
    raw, scaled = (select(table, method=PAPER, part=scale) for scale in SCALES)
    if not curves:
        return Results(table)
    # The heat maps show each setting's median seed, as the paper's do.
    median = raw.dropna(subset="shd").sort_values(["shd", "seed"]).groupby("setting").seed
    shown = median.agg(lambda seeds: seeds.iloc[len(seeds) // 2]).reset_index()
    figures = {"curves": pd.concat(curves), "matrices": pd.concat(matrices).merge(shown)}
    metrics = {
        "shd": raw.shd.mean(skipna=False),
        "f1": raw.f1.mean(skipna=False),
        "standardised_shd": scaled.shd.mean(skipna=False),
    }
    return Results(table, metrics, {name: t.drop(columns="method") for name, t in figures.items()})


def _curve(outcome: Outcome, weights: np.ndarray, data: np.ndarray) -> pd.DataFrame:
    history = outcome.values["history"]  # (snapshots, N, N)
    energies = [energy(snapshot, data) for snapshot in history]
    error = np.abs(history - weights).mean(axis=(1, 2))
    return pd.DataFrame({"step": outcome.values["steps"], "energy": energies, "weight_mae": error})


def _matrix(outcome: Outcome, weights: np.ndarray) -> pd.DataFrame:
    source, target = np.indices(weights.shape).reshape(2, -1)
    found = outcome.values["weights"]
    return pd.DataFrame(
        {
            "source": source + 1,
            "target": target + 1,
            "true": weights.ravel().round(3),
            "found": found.ravel().round(3),
        }
    )
