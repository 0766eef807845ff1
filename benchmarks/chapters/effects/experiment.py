"""Average effects on real data, and the coverage of our intervals on simulated studies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import nan
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ...datasets import networks, studies
from ...datasets.registry import named
from ...datasets.studies import Study
from ...harness.experiment import Experiment, Job, Scores
from ...harness.fetching import Source, missing
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...recipes.queries import QueryMethod
from .. import OURS
from .recipes import COVERAGE, IHDP, LALONDE, NO_CHANGE, TUNNEL, Settings

FOLDERS = {LALONDE: "lalonde", IHDP: "ihdp", TUNNEL: "light-tunnel"}
WORKER, FINITE = f"{__package__}.trial", "benchmarks.tasks.contracts:finite"
# The range of a shifted colour is stood for by the middles of this many equal parts.
LEVELS = 5


@dataclass(kw_only=True)
class EffectRow(Row):
    """`part` is the study. LaLonde's error and width are in thousands of dollars.

    An interval must cover, and be narrow: the check watches both, or a wider one would pass.
    """

    estimate: float = nan
    low: float = nan
    high: float = nan
    poor_overlap: float = nan
    truth: float = nan
    effect_error: Loss = nan
    covered: Gain = nan
    width: Loss = nan
    pehe: Loss = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    folders, limit = {part: workspace.data / name for part, name in FOLDERS.items()}, settings.limit
    for where, study in _studies(settings, folders):
        shared = {"table": study.table, "on_treated": study.on_treated}
        problem = shared | {"edges": study.edges, "seed": where["seed"]}
        for name in settings.methods_on(where["part"]):
            labels = where | {"method": name}
            if kind := settings.baselines.get(name):
                trial = Trial(f"{WORKER}:baseline", {"kind": kind, **shared}, labels, limit)
            else:
                trial = _trial("estimate", settings.recipes[name], labels, limit, **problem)
            yield Job(trial, partial(score, study=study), study.table.size)
    if settings.methods_on(TUNNEL) and not missing(folders[TUNNEL]):
        yield from _tunnel(settings, folders[TUNNEL])


def _trial(function: str, method: QueryMethod, labels: Options, limit: float, **more: Any) -> Trial:
    arguments = {"adapter": method.module, "options": method.options, **more}
    return Trial(f"{WORKER}:{function}", arguments, labels, limit, (method.module,), check=FINITE)


def _studies(settings: Settings, folders: dict[str, Path]) -> Iterator[tuple[Options, Study]]:
    if settings.methods_on(LALONDE):
        for name, study in studies.lalonde(folders[LALONDE], [*settings.controls]).items():
            yield {"part": LALONDE, "setting": name, "seed": 0}, study
    if settings.methods_on(IHDP) and not missing(folders[IHDP]):
        for seed in range(settings.replications):
            study = studies.ihdp(folders[IHDP], seed + 1)
            yield {"part": IHDP, "setting": IHDP, "seed": seed}, study
    if settings.methods_on(COVERAGE):
        for link, seed in product(settings.links, range(settings.seeds)):
            study = studies.simulated(link, settings.rows, seed)
            yield {"part": COVERAGE, "setting": link, "seed": seed}, study


def score(trial: Trial, outcome: Outcome, study: Study) -> Scores:
    names = "estimate", "low", "high", "poor_overlap"
    found: Options = {name: float(outcome.values.get(name, "nan")) for name in names}
    row = EffectRow(**trial.labels, **found, truth=study.effect)
    unit = 1000 if row.part == LALONDE else 1
    row.effect_error, row.width = abs(row.estimate - row.truth) / unit, (row.high - row.low) / unit
    if "low" in outcome.values:
        row.covered = row.low <= row.truth <= row.high
    if study.each is not None and outcome.status == "ok":
        row.pehe = np.sqrt(np.square(outcome.values["each"] - study.each).mean())
    return Scores([row])


def _tunnel(settings: Settings, folder: Path) -> Iterator[Job]:
    reference, graph = networks.tunnel_run(folder, "reference"), networks.tunnel_graph()
    measured, shifts, limit = {}, {}, settings.limit
    for colour, (size, (low, high)) in product(networks.COLOURS, networks.SHIFTS.items()):
        sensors = sorted(nx.descendants(graph, colour))
        run = networks.tunnel_run(folder, f"{colour}_{size}")
        measured[name := f"{colour}, {size}"] = run[sensors].mean()
        shifts[name] = colour, np.linspace(low, high, 2 * LEVELS + 1)[1::2].tolist()
    table = reference.head(settings.tunnel_rows)
    problem = {"table": table, "edges": list(graph.edges), "shifts": shifts}
    scorer = partial(score_tunnel, reference=reference, measured=measured)
    for name in settings.methods_on(TUNNEL):
        labels = {"part": TUNNEL, "method": name}
        if name == NO_CHANGE:
            arguments = {"table": reference, "shifts": shifts}
            trial = Trial(f"{WORKER}:unchanged_means", arguments, labels, limit)
        else:
            trial = _trial("shifted_means", settings.recipes[name], labels, limit, **problem)
        yield Job(trial, scorer, table.size)


def score_tunnel(
    trial: Trial, outcome: Outcome, reference: pd.DataFrame, measured: dict[str, pd.Series]
) -> Scores:
    """Compare each sensor's predicted and measured change, in the reference run's deviations."""
    rows, changes = [], []
    for name, means in measured.items():
        predicted = pd.Series(outcome.values.get(name, nan), reference.columns)
        both = pd.DataFrame({"predicted": predicted, "measured": means})
        change = both.sub(reference.mean(), axis=0).div(reference.std(), axis=0).loc[means.index]
        error = (change.predicted - change.measured).abs().mean()
        rows.append(EffectRow(**trial.labels, setting=name, effect_error=error))
        changes.append(change.rename_axis("sensor").reset_index().assign(shift=name))
    return Scores(rows, {"tunnel": pd.concat(changes)})


def headline(results: Results) -> dict[str, float]:
    errors = results.select(method=OURS).groupby("part", sort=False).effect_error
    return errors.mean(skipna=False).add_suffix(" / effect_error").to_dict()


def reads(settings: Settings) -> dict[str, Source]:
    return named(*(name for part, name in FOLDERS.items() if settings.methods_on(part)))


EXPERIMENT = Experiment(row=EffectRow, plan=plan, headline=headline, reads=reads)
