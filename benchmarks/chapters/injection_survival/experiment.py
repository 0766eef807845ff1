"""Where injection's published gain comes from, and what it does under a shift."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from ...datasets import tabular
from ...datasets.additive import additive, known_edges
from ...datasets.random_graphs import seeded
from ..injection_real.folds import FLAWS
from ...harness.results import Results, select, trial_table
from ...harness.trials import Trial
from ...harness.workspace import PUBLISHED, Settings, Workspace
from ..injection_real.experiment import CASTLE, INJECTED, castle_trial, fold_rows

UNCHANGED, INTERVENED = "unchanged", "intervened"
NAMES = {"unscaled": "unscaled columns"}


def _ladder(workspace: Workspace) -> tuple[list[Trial], str]:
    """Remove one more flaw at each rung. The two ends are trials of Table 1."""
    settings = workspace.settings("injection_real")
    tables, advice = tabular.load(["adult"], workspace.data / "tables")
    rows, trials = max(settings["tables"]["adult"]["rows"]), []
    for table, (rung, name) in product(tables.values(), enumerate([PUBLISHED, *FLAWS])):
        trial = castle_trial(settings, "adult", table, rows, FLAWS[rung:], "ladder")
        labels = {**trial.labels, "setting": f"without {NAMES.get(name, name)}" if rung else name}
        trials.append(Trial(trial.function, trial.arguments, labels, trial.limit))
    return trials, advice


def _with_children(plan: Settings) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    """Yield the first data sets whose target has a child: without one, little could go wrong."""
    for seed in range(100 * plan["seeds"]):
        rows = plan["rows"] + plan["test_rows"]
        if (drawn := additive(plan["nodes"], plan["degree"], rows, seed))["graph"][-1].any():
            yield seed, drawn


def _shift_trials(plan: Settings, limit: float) -> Iterator[Trial]:
    for _, (seed, drawn) in zip(range(plan["seeds"]), _with_children(plan), strict=False):
        graph, (train, test) = drawn["graph"], np.split(drawn["data"], [plan["rows"]])
        others = np.append(~graph[:-1, -1], False)
        tests = {UNCHANGED: test} | {f"shifted by {x:g}": test + x * others for x in plan["shifts"]}
        tests[INTERVENED] = np.where(others, seeded("do", seed).normal(size=test.shape), test)
        for name, method in plan["methods"].items():
            options, adapter = (
                dict(method.get("options", {})),
                f"benchmarks.methods.{method['adapter']}",
            )
            if share := method.get("known"):
                edges = np.argwhere(known_edges(graph, share, seed)).tolist()
                options["knowledge"] = {"require": edges, "complete": share == 1}
            arguments = {"adapter": adapter, "options": options, "train": train, "tests": tests}
            labels = {"part": "shift", "method": name, "seed": seed}
            function = "benchmarks.injection.shift_trial:errors"
            yield Trial(function, arguments | {"seed": seed}, labels, limit, (adapter,))


def run(settings: Settings, workspace: Workspace) -> Results:
    ladder, advice = _ladder(workspace)
    trials = [*ladder, *_shift_trials(settings["shift"], settings["limit"])]
    rows = []
    for trial, outcome in zip(trials, workspace.run(trials, "survival"), strict=True):
        if trial.labels["part"] == "ladder":
            rows += [
                row for row in fold_rows(trial, outcome) if row["method"] in (CASTLE, INJECTED)
            ]
        else:
            tests = trial.arguments["tests"]
            shared = {**trial.labels, **outcome.columns, "seconds": outcome.seconds / len(tests)}
            rows += [
                shared | {"setting": n, "mse": float(outcome.values.get(n, "nan"))} for n in tests
            ]
    table = trial_table(rows)
    errors: pd.Series = select(table, setting=INTERVENED).groupby("method").mse.mean(skipna=False)
    return Results(table, errors.add_suffix(" / mse").to_dict(), missing=advice)
