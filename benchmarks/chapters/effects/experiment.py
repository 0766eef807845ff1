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
from ...harness.fetching import missing
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from .. import OURS

LALONDE, IHDP, TUNNEL, COVERAGE = "LaLonde", "IHDP", "light tunnel", "coverage"
NO_CHANGE = "No change"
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


def plan(settings: Options, workspace: Workspace) -> Iterator[Job]:
    limit = settings["limit"]
    for labels, study in _studies(settings, workspace.data):
        shared = {"table": study.table, "on_treated": study.on_treated}
        problem = shared | {"edges": study.edges, "seed": labels["seed"]}
        trials = [
            _trial("estimate", method, labels | {"method": name}, limit, **problem)
            for name, method in _methods(settings, labels["part"]).items()
        ]
        for name, kind in settings["baselines"].items() if labels["part"] != COVERAGE else ():
            arguments = {"kind": kind, **shared}
            trials.append(Trial(f"{WORKER}:baseline", arguments, labels | {"method": name}, limit))
        yield from (Job(trial, partial(score, study=study), study.table.size) for trial in trials)
    if not missing(folder := workspace.data / "light-tunnel"):
        yield from _tunnel(settings, folder)


def _trial(function: str, method: Options, labels: Options, limit: float, **more: Any) -> Trial:
    adapter = f"benchmarks.methods.{method['adapter']}"
    arguments = {"adapter": adapter, "options": method.get("options", {}), **more}
    return Trial(f"{WORKER}:{function}", arguments, labels, limit, (adapter,), check=FINITE)


def _methods(settings: Options, part: str) -> Options:
    """Only ours gives intervals, so the others have no coverage to measure."""
    methods = {OURS: settings["methods"][OURS]} if part == COVERAGE else settings["methods"]
    return {name: method for name, method in methods.items() if part in method.get("only", [part])}


def _studies(settings: Options, data: Path) -> Iterator[tuple[Options, Study]]:
    for name, study in studies.lalonde(data / "lalonde", settings["controls"]).items():
        yield {"part": LALONDE, "setting": name, "seed": 0}, study
    for seed in range(0 if missing(data / "ihdp") else settings["ihdp"]):
        yield {"part": IHDP, "setting": IHDP, "seed": seed}, studies.ihdp(data / "ihdp", seed + 1)
    coverage = settings["coverage"]
    for link, seed in product(coverage["links"], range(coverage["sets"])):
        study = studies.simulated(link, coverage["rows"], seed)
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


def _tunnel(settings: Options, folder: Path) -> Iterator[Job]:
    reference, graph = networks.tunnel_run(folder, "reference"), networks.tunnel_graph()
    measured, shifts, limit = {}, {}, settings["limit"]
    for colour, (size, (low, high)) in product(networks.COLOURS, networks.SHIFTS.items()):
        sensors = sorted(nx.descendants(graph, colour))
        run = networks.tunnel_run(folder, f"{colour}_{size}")
        measured[name := f"{colour}, {size}"] = run[sensors].mean()
        shifts[name] = colour, np.linspace(low, high, 2 * LEVELS + 1)[1::2].tolist()
    table = reference.head(settings["tunnel_rows"])
    problem = {"table": table, "edges": list(graph.edges), "shifts": shifts}
    trials = [
        _trial("shifted_means", method, {"part": TUNNEL, "method": name}, limit, **problem)
        for name, method in _methods(settings, TUNNEL).items()
    ]
    arguments, labels = (
        {"table": reference, "shifts": shifts},
        {"part": TUNNEL, "method": NO_CHANGE},
    )
    trials.append(Trial(f"{WORKER}:unchanged_means", arguments, labels, limit))
    scorer = partial(score_tunnel, reference=reference, measured=measured)
    yield from (Job(trial, scorer, table.size) for trial in trials)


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


EXPERIMENT = Experiment(
    row=EffectRow,
    plan=plan,
    headline=headline,
    reads=lambda _: named("lalonde", "ihdp", "light-tunnel"),
)
