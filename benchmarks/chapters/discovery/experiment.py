"""The paper's protocol, tuned methods in two units, their tuning, and readings of the paper."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import inf, nan

import numpy as np
import pandas as pd

from ...datasets.random_graphs import as_table, linear_gaussian
from ...harness import synthetic
from ...harness.experiment import Experiment, Job, Scores
from ...harness.grids import describe, points
from ...harness.results import Results, select
from ...harness.rows import Gain, Loss
from ...harness.trials import Outcome, Trial
from ...harness.verdicts import AS_STATED, BEST_READING
from ...harness.workspace import Options, Workspace
from ...metrics.convergence import ERRORS, with_late_errors
from ...metrics.graphs import varsortability
from ...metrics.objective import energy, objective_gap
from ...recipes.discovery import DiscoveryMethod
from ...tasks.discovery import SCALES, GraphRow, discovery_trial, measured, size, weight_error
from .. import PAPER
from .recipes import OPEN_SETTINGS, Settings

# Those of Figs. 22 and 23, with the ten seeds that the paper states.
WATCHED_KINDS, WATCHED_SEEDS = ("ER2", "SF4"), 10


@dataclass(kw_only=True)
class DiscoveryRow(GraphRow):
    """`part` is `rerun`, `as stated`, `raw`, `standardised`, `tuning` or `readings`."""

    fdr: Loss = nan
    tpr: Gain = nan
    fpr: Loss = nan
    weight_mae: Loss = nan
    varsortability: float = nan
    objective_gap: float = nan
    options: str = ""


def generate(settings: Settings) -> synthetic.Datasets:
    first = settings.first_fresh
    parts = {
        "test": (settings.nodes, range(settings.seeds)),
        "rerun": (settings.nodes, range(first, first + settings.fresh_seeds)),
        "tuning": (settings.tuned_on, settings.tuning_seeds),
    }
    return {
        (part, f"{graph}-{nodes}", seed): linear_gaussian(graph, nodes, settings.rows, seed)
        for part, (sizes, seeds) in parts.items()
        for graph, nodes, seed in product(settings.graphs, sizes, seeds)
    }


def pictured(settings: Settings) -> list[str]:
    """Return the kinds of graph that the paper draws, or else the first that runs."""
    return [graph for graph in ("ER2", "SF4") if graph in settings.graphs] or settings.graphs[:1]


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    datasets = synthetic.load(workspace.synthetic("discovery"))
    tables = {key: as_table(arrays["data"]) for key, arrays in datasets.items()}
    drawn = [f"{graph}-{max(settings.nodes)}" for graph in pictured(settings)]
    # An added method meets the graphs behind the verdicts, as many as the rivals do.
    fewest = min((own.seeds for own in settings.rerun.values() if own.seeds), default=None)
    added = workspace.added_names("discovery")
    rerun = settings.rerun | {name: replace(settings.recipes[name], seeds=fewest) for name in added}
    settings = replace(settings, rerun=rerun)
    for name in settings.chosen(settings.recipes):
        for (part, setting, seed), table in tables.items():
            weights = datasets[part, setting, seed]["weights"]
            for labels, method in _variants(settings, name, part, setting, seed):
                labels |= {"method": name, "setting": setting, "seed": seed}
                rescale = SCALES.get(labels["part"], SCALES["raw"])
                trial = discovery_trial(method, rescale(table), labels, settings.limit)
                # The fair protocol's are all drawn. Of the others, those that a verdict reads.
                watched = labels["part"] == "raw" or (
                    labels["part"] in ("rerun", AS_STATED) and is_watched(settings, setting, seed)
                )
                scorer = partial(score, weights=weights, drawn=setting in drawn, watched=watched)
                yield Job(trial, scorer, size(trial))


def is_watched(settings: Settings, setting: str, seed: int) -> bool:
    """Whether a graph behind the verdicts is one whose training is followed."""
    return setting.startswith(WATCHED_KINDS) and seed < settings.first_fresh + WATCHED_SEEDS


def _variants(
    settings: Settings, name: str, part: str, setting: str, seed: int
) -> Iterator[tuple[Options, DiscoveryMethod]]:
    """Yield the labels and the options of each way in which a method runs on one graph."""
    method, usual = settings.recipes[name], settings.rerun.get(name)
    judged_on = "rerun" if settings.fresh_seeds else "test"
    if not method.runs_on(setting):
        return
    if part == "test":
        yield from (({"part": scale}, settings.stepped(name, method)) for scale in SCALES)
    if part == "rerun" and usual and seed - settings.first_fresh < (usual.seeds or inf):
        yield {"part": part}, settings.stepped(name, usual)
    if name == PAPER and settings.as_stated and part == judged_on:
        yield {"part": AS_STATED}, settings.stepped(name, settings.as_stated)
    if part == "tuning" and nodes_of(setting) in settings.tuning_nodes.get(name, ()):
        for tried in (method.with_options(**point) for point in points(method.grid)):
            yield {"part": part, "options": describe(tried.options)}, tried
    if part == "tuning" and name == PAPER:
        for reading, read in settings.readings.items():
            yield {"part": "readings", "options": reading}, read


def nodes_of(setting: str) -> int:
    return int(setting.rpartition("-")[2])


def judged(results: Results, reading: str = BEST_READING) -> pd.DataFrame:
    """Return the trials of the paper's protocol. Without any, the raw columns stand in."""
    trials = rerun if len(rerun := results.select(part="rerun")) else results.select(part="raw")
    if reading == BEST_READING:
        return trials
    return pd.concat([results.select(part=AS_STATED), trials[trials.method != PAPER]])


def shared(trials: pd.DataFrame) -> pd.DataFrame:
    """Return the trials on the graphs that every method ran, so that their means compare."""
    methods = trials.groupby(["setting", "seed"]).method.transform("nunique")
    return trials[methods == trials.method.nunique()]


def score(
    trial: Trial, outcome: Outcome, weights: np.ndarray, drawn: bool, watched: bool
) -> Scores:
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
        if watched:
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


def late_errors(results: Results, trials: pd.DataFrame) -> pd.DataFrame:
    """Return the PC graph's `trials`, with the weights' error at a flat energy and at last."""
    trials = select(trials, method=PAPER)
    if "curves" not in results.tables:
        return trials.assign(**dict.fromkeys(ERRORS, nan))
    return with_late_errors(trials, results.tables["curves"], "weight_mae")


def specifications(results: Results) -> pd.DataFrame:
    """Return the settings of each sampled reading that has ended, and its mean SHD as `error`."""
    means = results.select(part="readings").groupby("options").shd.mean(skipna=False).dropna()
    readings = Settings.of(results).readings
    tried = pd.DataFrame([readings[name].options for name in means.index], columns=[*OPEN_SETTINGS])
    return tried.assign(error=means.to_numpy())


def headline(results: Results) -> dict[str, float]:
    raw = late_errors(results, results.select(part="raw"))
    scaled = results.select(method=PAPER, part="standardised")
    return {
        "shd": raw.shd.mean(skipna=False),
        "f1": raw.f1.mean(skipna=False),
        "standardised_shd": scaled.shd.mean(skipna=False),
        "weight_mae_left": (raw.error_at_end / raw.error_when_flat).mean(skipna=False),
    }


EXPERIMENT = Experiment(row=DiscoveryRow, plan=plan, headline=headline, generate=generate)
