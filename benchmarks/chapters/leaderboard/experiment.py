"""Every discovery method in every regime, each with the options that suit that regime best."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...datasets import regimes
from ...metrics.graphs import direction_scores
from ...harness.results import Results, select, trial_table
from ...harness.trials import Trial
from ...harness.workspace import OURS, Settings, Workspace
from ...tasks.discovery import discovery_row, discovery_trial
from ...harness.grids import describe

Plan = Iterator[tuple[Trial, np.ndarray]]  # Each trial, with its true graph.


def _methods(settings: Settings, regime: str) -> Settings:
    return {n: m for n, m in settings["methods"].items() if regime in m.get("only", [regime])}


def _tuned_on(settings: Settings, name: str) -> str:
    """A regime that lists no graphs has none to spare for tuning, and borrows its options."""
    regime = settings["regimes"][name]
    return regime.get("tuned_on", name if "graphs" in regime else "standardised")


def _tuning(settings: Settings, workspace: Workspace, names: list[str]) -> Plan:
    """Each point of each rival's grid, on graphs that are never reported."""
    for name in (name for name in names if _tuned_on(settings, name) == name):
        regime = settings["regimes"][name]
        regime = regime | {"graphs": regime.get("tuning_graphs", regime["graphs"])}
        for graph, seed, case in regimes.cases(regime, settings["tuning_seeds"], workspace.data):
            for method, entry in _methods(settings, name).items():
                grid = entry.get("grid", {})
                for values in product(*grid.values()) if grid else ():
                    point = dict(zip(grid, values, strict=True))
                    labels = {"part": "tuning", "method": method, "setting": name, "seed": seed}
                    labels |= {"graph": graph, "options": describe(point)}
                    own = entry | {"options": entry.get("options", {}) | point}
                    yield discovery_trial(own, case.table, labels, settings["limit"]), case.truth


def _main(settings: Settings, workspace: Workspace, names: list[str], best: Settings) -> Plan:
    for name in names:
        regime = settings["regimes"][name]
        seeds = list(range(regime.get("seeds", settings["seeds"])))
        for graph, seed, case in regimes.cases(regime, seeds, workspace.data):
            for method, entry in _methods(settings, name).items():
                if seed >= entry.get("seeds", len(seeds)):
                    continue
                tuned = best.get(f"{method} / {_tuned_on(settings, name)}", {})
                options = entry.get("options", {}) | tuned
                labels = {"part": "main", "method": method, "setting": name, "seed": seed}
                labels |= {"graph": graph, "options": describe(options)}
                if case.interventions and entry.get("interventions"):
                    options["interventions"] = case.interventions
                own = entry | {"options": options}
                yield discovery_trial(own, case.table, labels, settings["limit"]), case.truth


def _scored(plan: list[tuple[Trial, np.ndarray]], workspace: Workspace) -> list[dict[str, Any]]:
    outcomes = workspace.run([trial for trial, _ in plan], "leaderboard")
    return [
        discovery_row(trial, outcome, truth)
        | (direction_scores(truth, outcome.values) if outcome.status == "ok" else {})
        for (trial, truth), outcome in zip(plan, outcomes, strict=True)
    ]


def _winners(plan: list[tuple[Trial, np.ndarray]], rows: list[dict[str, Any]]) -> Settings:
    """Return the options with the lowest class SHD plus SHD, for each `method / regime`."""
    table = pd.DataFrame(rows).reindex(columns=["method", "setting", "options", "shd", "class_shd"])
    table["wrong"] = (table.shd + table.class_shd).fillna(np.inf)
    best = {}
    for (method, regime), own in table.groupby(["method", "setting"]):
        trial, _ = plan[own.groupby("options").wrong.transform("mean").idxmin()]
        best[f"{method} / {regime}"] = {
            n: x for n, x in trial.arguments.items() if n not in ("table", "seed")
        }
    return best


def run(settings: Settings, workspace: Workspace) -> Results:
    if min(settings["tuning_seeds"], default=settings["seeds"]) < settings["seeds"]:
        raise ValueError("The tuning seeds must not be among those that are reported.")
    advice = {
        name: regimes.missing(own, workspace.data) for name, own in settings["regimes"].items()
    }
    names = [name for name, text in advice.items() if not text]
    tuning = _scored(plan := list(_tuning(settings, workspace, names)), workspace)
    main = _scored(list(_main(settings, workspace, names, _winners(plan, tuning))), workspace)
    table = trial_table([*main, *tuning])
    ours = select(table, part="main", method=OURS).reindex(columns=["setting", "shd"])
    ours = ours.groupby("setting", sort=False).shd
    missing = "\n".join(dict.fromkeys(filter(None, advice.values())))
    return Results(table, ours.mean(skipna=False).add_suffix(" / shd").to_dict(), missing=missing)
