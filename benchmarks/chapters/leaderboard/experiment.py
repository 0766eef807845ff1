"""Discovery methods in many regimes. One with a grid gets the options that suit each best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from ...recipes.discovery import DiscoveryMethod
from ...tasks.discovery import GraphRow, discovery_trial, measured, size
from .. import OURS
from .recipes import Settings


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


def reads(settings: Settings) -> dict[str, Source]:
    sources = (regime.source for regime in settings.running().values())
    return {name: SOURCES[name] for name in sources if name in regimes.REAL}


def _regimes(settings: Settings, workspace: Workspace) -> dict[str, regimes.Regime]:
    """Return those whose data are there."""
    running = settings.running().items()
    return {name: own for name, own in running if not missing(workspace.data / own.source)}


def _job(method: DiscoveryMethod, case: regimes.Case, labels: Options, limit: float) -> Job:
    trial = discovery_trial(method, case.table, labels, limit)
    return Job(trial, partial(score, truth=case.truth), size(trial))


def tuning(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    """Each point of each rival's grid, on tables that are never reported."""
    wanted = {
        (settings.tuned_on(name), method)
        for name in _regimes(settings, workspace)
        for method, entry in settings.methods_in(name).items()
        if entry.grid
    }
    for name, regime in settings.datasets.items():
        methods = {n: own for n, own in settings.methods_in(name).items() if (name, n) in wanted}
        seeds = sorted({seed for method in methods for seed in settings.tuning_seeds_of(method)})
        regime = replace(regime, graphs=regime.tuning_graphs or regime.graphs)
        for graph, seed, case in regimes.cases(regime, settings.rows, seeds, workspace.data):
            # A constant column cannot be scaled. Every point would fail, and the first would win.
            if case.table.nunique().min() < 2:
                continue
            for method, entry in methods.items():
                if seed not in settings.tuning_seeds_of(method):
                    continue
                for point in points(entry.grid):
                    labels = {"part": "tuning", "method": method, "setting": name, "seed": seed}
                    labels |= {"graph": graph, "options": describe(point)}
                    yield _job(entry.with_options(**point), case, labels, settings.limit)


def main(settings: Settings, workspace: Workspace, tuned: Results) -> Iterator[Job]:
    for name, regime in _regimes(settings, workspace).items():
        methods = {
            method: entry.with_options(**_winner(tuned, method, entry, settings.tuned_on(name)))
            for method, entry in settings.methods_in(name).items()
        }
        seeds = settings.seeds_in(name)
        for graph, seed, case in regimes.cases(regime, settings.rows, seeds, workspace.data):
            for method, entry in methods.items():
                if seed in settings.seeds_in(name, method):
                    labels = {"part": "main", "method": method, "setting": name, "seed": seed}
                    labels |= {"graph": graph, "options": describe(entry.options)}
                    if case.interventions and entry.interventions:
                        entry = entry.with_options(interventions=case.interventions)
                    yield _job(entry, case, labels, settings.limit)


def _winner(tuned: Results, method: str, entry: DiscoveryMethod, regime: str) -> Options:
    """Return the point of the grid with the lowest class SHD plus SHD; the first, if they tie."""
    tried = tuned.select(method=method, setting=regime)
    wrong = (tried.shd + tried.class_shd).fillna(inf).groupby(tried.options).mean()
    return min(points(entry.grid), key=lambda p: wrong[describe(p)]) if len(tried) else {}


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
