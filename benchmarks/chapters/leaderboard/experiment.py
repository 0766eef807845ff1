"""Discovery methods in many regimes. One with a grid gets the options that suit each best."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import inf, nan

import numpy as np

from ...datasets import regimes
from ...datasets.registry import SOURCES
from ...harness.experiment import Experiment, Job, Scores
from ...harness.fetching import Source, missing
from ...harness.grids import describe, points
from ...harness.results import Results
from ...harness.rows import Gain
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...metrics.graphs import direction_scores
from ...tasks.discovery import GraphRow, discovery_trial, measured, size
from .. import OURS


@dataclass(kw_only=True)
class LeaderboardRow(GraphRow):
    """`setting` is the regime. `metrics.graphs.direction_scores` defines the last five."""

    graph: str = ""
    options: str = ""
    directed_f1: Gain = nan
    open: float = nan
    chosen_f1: float = nan
    forwards: float = nan
    backwards: float = nan


def reads(settings: Options) -> dict[str, Source]:
    sources = (regime["source"] for regime in settings["regimes"].values())
    return {name: SOURCES[name] for name in sources if name in regimes.REAL}


def _regimes(settings: Options, workspace: Workspace) -> Options:
    """Return those whose data are there."""
    every = settings["regimes"].items()
    return {name: own for name, own in every if not missing(workspace.data / own["source"])}


def methods_in(settings: Options, regime: str) -> Options:
    """A regime's ways to prepare its `columns` join the grid of each rival that has one."""
    columns = settings["regimes"].get(tuned_on(settings, regime), {}).get("columns")
    return {
        name: entry
        | ({"grid": entry["grid"] | {"columns": columns}} if columns and "grid" in entry else {})
        for name, entry in settings["methods"].items()
        if regime in entry.get("only", [regime])
    }


def tuned_on(settings: Options, name: str) -> str:
    """A regime that lists no graphs has none to spare for tuning, and borrows its options."""
    regime = settings["regimes"][name]
    return regime.get("tuned_on", name if "graphs" in regime else "standardised")


def _job(
    method: Options, options: Options, case: regimes.Case, labels: Options, limit: float
) -> Job:
    trial = discovery_trial(method | {"options": options}, case.table, labels, limit)
    return Job(trial, partial(score, truth=case.truth), size(trial))


def seeds_of(settings: Options, regime: str) -> list[int]:
    """Return those that are reported."""
    return list(range(settings["regimes"][regime].get("seeds", settings["seeds"])))


def tuning_seeds(settings: Options, method: str) -> list[int]:
    return settings["methods"][method].get("tuning_seeds", settings["tuning_seeds"])


def tuning(settings: Options, workspace: Workspace) -> Iterator[Job]:
    """Each point of each rival's grid, on tables that are never reported."""
    seeds = sorted({seed for name in settings["methods"] for seed in tuning_seeds(settings, name)})
    for name, regime in _regimes(settings, workspace).items():
        if tuned_on(settings, name) != name:
            continue
        if set(seeds) & set(seeds_of(settings, name)):
            raise ValueError("The tuning seeds must not be among those that are reported.")
        regime = regime | {"graphs": regime.get("tuning_graphs", regime["graphs"])}
        for graph, seed, case in regimes.cases(regime, seeds, workspace.data):
            # A constant column cannot be scaled. Every point would fail, and the first would win.
            if case.table.nunique().min() < 2:
                continue
            for method, entry in methods_in(settings, name).items():
                if not entry.get("grid") or seed not in tuning_seeds(settings, method):
                    continue
                for point in points(entry["grid"]):
                    labels = {"part": "tuning", "method": method, "setting": name, "seed": seed}
                    labels |= {"graph": graph, "options": describe(point)}
                    options = entry.get("options", {}) | point
                    yield _job(entry, options, case, labels, settings["limit"])


def main(settings: Options, workspace: Workspace, tuned: Results) -> Iterator[Job]:
    for name, regime in _regimes(settings, workspace).items():
        methods, source = methods_in(settings, name), tuned_on(settings, name)
        best = {n: _winner(tuned, n, entry, source) for n, entry in methods.items()}
        seeds = seeds_of(settings, name)
        for graph, seed, case in regimes.cases(regime, seeds, workspace.data):
            for method, entry in methods.items():
                if regime.get("every_seed") or seed < entry.get("seeds", len(seeds)):
                    options = entry.get("options", {}) | best[method]
                    labels = {"part": "main", "method": method, "setting": name, "seed": seed}
                    labels |= {"graph": graph, "options": describe(options)}
                    if case.interventions and entry.get("interventions"):
                        options["interventions"] = case.interventions
                    yield _job(entry, options, case, labels, settings["limit"])


def _winner(tuned: Results, method: str, entry: Options, regime: str) -> Options:
    """Return the point of the grid with the lowest class SHD plus SHD; the first, if they tie."""
    tried = tuned.select(method=method, setting=regime)
    wrong = (tried.shd + tried.class_shd).fillna(inf).groupby(tried.options).mean()
    return min(points(entry["grid"]), key=lambda p: wrong[describe(p)]) if len(tried) else {}


def score(trial: Trial, outcome: Outcome, truth: np.ndarray) -> Scores:
    if scores := measured(outcome, truth):
        scores |= direction_scores(truth, outcome.values)
    return Scores([LeaderboardRow(**trial.labels, **scores)])


def headline(results: Results) -> dict[str, float]:
    ours = results.select(part="main", method=OURS).groupby("setting", sort=False)
    return ours.shd.mean(skipna=False).add_suffix(" / shd").to_dict()


EXPERIMENT = Experiment(
    row=LeaderboardRow, plan=tuning, follow_up=main, headline=headline, reads=reads
)
