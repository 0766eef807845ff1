"""Average effects on real data, and the coverage of our intervals on simulated studies."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ...datasets import networks, registry, studies
from ...datasets.studies import Study
from ...harness.results import Results, select, trial_table
from ...harness.trials import Outcome, Trial
from ...harness.workspace import OURS, Settings, Workspace

LALONDE, IHDP, TUNNEL, COVERAGE = "LaLonde", "IHDP", "light tunnel", "coverage"
NO_CHANGE = "No change"
WORKER, FINITE = f"{__package__}.effect_trial", "benchmarks.contracts:finite"
# The range of a shifted colour is stood for by the middles of this many equal parts.
LEVELS = 5


def _trial(function: str, method: Settings, labels: Settings, limit: float, **more: Any) -> Trial:
    adapter = f"benchmarks.methods.{method['adapter']}"
    arguments = {"adapter": adapter, "options": method.get("options", {}), **more}
    return Trial(f"{WORKER}:{function}", arguments, labels, limit, (adapter,), check=FINITE)


def _methods(settings: Settings, part: str) -> Settings:
    """Only ours gives intervals, so the others have no coverage to measure."""
    methods = {OURS: settings["methods"][OURS]} if part == COVERAGE else settings["methods"]
    return {name: method for name, method in methods.items() if part in method.get("only", [part])}


def _studies(settings: Settings, data: Path) -> tuple[dict[tuple[str, str, int], Study], list[str]]:
    found, advice = studies.lalonde(data / "lalonde", settings["controls"])
    cases = {(LALONDE, name, 0): study for name, study in found.items()}
    if not (absent := registry.missing(data / "ihdp")):
        cases |= {
            (IHDP, IHDP, i): studies.ihdp(data / "ihdp", i + 1) for i in range(settings["ihdp"])
        }
    plan = settings["coverage"]
    for link, seed in product(plan["links"], range(plan["sets"])):
        cases[COVERAGE, link, seed] = studies.simulated(link, plan["rows"], seed)
    return cases, [advice, absent]


def _effect_trials(settings: Settings, key: tuple[str, str, int], study: Study) -> Iterator[Trial]:
    part, setting, seed = key
    shared = {"table": study.table, "on_treated": study.on_treated}
    for name, method in _methods(settings, part).items():
        labels = {"part": part, "method": name, "setting": setting, "seed": seed}
        limit = settings["limit"]
        yield _trial("estimate", method, labels, limit, edges=study.edges, seed=seed, **shared)
    for name, kind in settings["baselines"].items() if part != COVERAGE else ():
        labels = {"part": part, "method": name, "setting": setting, "seed": seed}
        yield Trial(f"{WORKER}:baseline", {"kind": kind, **shared}, labels, settings["limit"])


def _effect_row(trial: Trial, outcome: Outcome, study: Study) -> dict[str, Any]:
    measures = "estimate", "low", "high", "poor_overlap"
    row = {name: float(outcome.values.get(name, "nan")) for name in measures}
    row |= {"truth": study.effect, "effect_error": abs(row["estimate"] - study.effect)}
    if trial.labels["part"] == LALONDE:  # In thousands of dollars, like the other parts' errors.
        row["effect_error"] /= 1000
    if "low" in outcome.values:
        row["covered"] = float(row["low"] <= study.effect <= row["high"])
    if study.each is not None and outcome.status == "ok":
        row["pehe"] = np.sqrt(np.square(outcome.values["each"] - study.each).mean())
    return {**trial.labels, **outcome.columns, **row}


def _tunnel(settings: Settings, workspace: Workspace, folder: Path) -> tuple[list[Any], Any]:
    """Return the rows, and each sensor's predicted and measured change in the reference's sds."""
    reference, graph = networks.tunnel_run(folder, "reference"), networks.tunnel_graph()
    runs, shifts = {}, {}
    for colour, (size, (low, high)) in product(networks.COLOURS, networks.SHIFTS.items()):
        runs[name := f"{colour}, {size}"] = networks.tunnel_run(folder, f"{colour}_{size}")
        shifts[name] = colour, np.linspace(low, high, 2 * LEVELS + 1)[1::2].tolist()
    problem = {"table": reference.head(settings["tunnel_rows"]), "edges": list(graph.edges)}
    trials = [
        _trial(
            "shifted_means", method, {"method": name}, settings["limit"], shifts=shifts, **problem
        )
        for name, method in _methods(settings, TUNNEL).items()
    ]
    outcomes = workspace.run(trials, "light tunnel")
    answers = {t.labels["method"]: outcome for t, outcome in zip(trials, outcomes, strict=True)}
    answers[NO_CHANGE] = Outcome("ok", 0.0, dict.fromkeys(shifts, reference.mean().to_numpy()))
    rows, changes = [], []
    for (method, outcome), (name, run) in product(answers.items(), runs.items()):
        means = {"predicted": outcome.values.get(name, np.nan), "measured": run.mean()}
        change = pd.DataFrame(means).sub(reference.mean(), axis=0).div(reference.std(), axis=0)
        change = change.loc[sorted(nx.descendants(graph, shifts[name][0]))]
        labels = {"part": TUNNEL, "method": method, "setting": name, "seed": 0}
        error = (change.predicted - change.measured).abs().mean()
        shared = outcome.columns | {"seconds": outcome.seconds / len(runs)}
        rows.append(labels | shared | {"effect_error": error})
        changes.append(change.rename_axis("sensor").reset_index().assign(method=method, shift=name))
    return rows, pd.concat(changes)


def run(settings: Settings, workspace: Workspace) -> Results:
    data = workspace.data / "studies"
    cases, advice = _studies(settings, data)
    plan = [
        (t, study) for key, study in cases.items() for t in _effect_trials(settings, key, study)
    ]
    outcomes = workspace.run([trial for trial, _ in plan], "effects")
    rows = [_effect_row(t, done, study) for (t, study), done in zip(plan, outcomes, strict=True)]
    figures = {}
    if not (absent := registry.missing(data / "light-tunnel")):
        more, figures["tunnel"] = _tunnel(settings, workspace, data / "light-tunnel")
        rows += more
    table = trial_table(rows)
    errors = select(table, method=OURS).groupby("part", sort=False).effect_error.mean(skipna=False)
    missing = "\n".join(filter(None, [*advice, absent]))
    return Results(table, errors.add_suffix(" / effect_error").to_dict(), figures, missing)
