"""A ladder from Table 1's protocol to the fair one, and predictors under a shift."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ...datasets import tabular
from ...datasets.additive import additive, known_edges
from ...datasets.random_graphs import seeded
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Settings, Workspace
from .. import PUBLISHED
from ..injection_real.experiment import CASTLE, INJECTED, FoldRow, castle_trial, fold_rows, size
from ..injection_real.folds import FLAWS

UNCHANGED, INTERVENED = "unchanged", "intervened"
NAMES = {"unscaled": "unscaled columns"}


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    yield from _ladder(workspace)
    yield from _shifts(settings["shift"], settings["limit"])


def _ladder(workspace: Workspace) -> Iterator[Job]:
    """Remove one more flaw at each rung. The two ends are trials of Table 1."""
    settings = workspace.settings("injection_real")
    rows = max(settings["tables"]["adult"]["rows"])
    rungs = [PUBLISHED, *(f"without {NAMES.get(flaw, flaw)}" for flaw in FLAWS)]
    for table in tabular.load(["adult"], workspace.data).values():
        for removed, rung in enumerate(rungs):
            labels = {"part": "ladder", "setting": rung, "rows": rows}
            trial = castle_trial(settings, "adult", table, FLAWS[removed:], labels)
            yield Job(trial, score_rung, size(trial))


def score_rung(trial: Trial, outcome: Outcome) -> Scores:
    return Scores(fold_rows(trial, outcome, [CASTLE, INJECTED]))


def _with_children(shift: Settings) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    """Yield the data sets whose target has a child: without one, little could go wrong."""
    rows = shift["rows"] + shift["test_rows"]
    for seed in range(100 * shift["seeds"]):
        if (drawn := additive(shift["nodes"], shift["degree"], rows, seed))["graph"][-1].any():
            yield seed, drawn


def _shifts(shift: Settings, limit: float) -> Iterator[Job]:
    for seed, drawn in islice(_with_children(shift), shift["seeds"]):
        graph, (train, test) = drawn["graph"], np.split(drawn["data"], [shift["rows"]])
        others = np.append(~graph[:-1, -1], False)
        tests = {UNCHANGED: test} | {
            f"shifted by {x:g}": test + x * others for x in shift["shifts"]
        }
        tests[INTERVENED] = np.where(others, seeded("do", seed).normal(size=test.shape), test)
        for name, method in shift["methods"].items():
            adapter = f"benchmarks.methods.{method['adapter']}"
            options = dict(method.get("options", {}))
            if share := method.get("known"):
                edges = np.argwhere(known_edges(graph, share, seed)).tolist()
                options["knowledge"] = {"require": edges, "complete": share == 1}
            arguments = {"adapter": adapter, "options": options, "seed": seed}
            arguments |= {"train": train, "tests": tests}
            labels = {"part": "shift", "method": name, "seed": seed}
            trial = Trial(f"{__package__}.trial:errors", arguments, labels, limit, (adapter,))
            yield Job(trial, score_shift, shift["rows"])


def score_shift(trial: Trial, outcome: Outcome) -> Scores:
    return Scores(
        FoldRow(**trial.labels, setting=name, mse=float(outcome.values.get(name, "nan")))
        for name in trial.arguments["tests"]
    )


def headline(results: Results) -> dict[str, float]:
    errors = results.select(setting=INTERVENED).groupby("method").mse.mean(skipna=False)
    return errors.add_suffix(" / mse").to_dict()


EXPERIMENT = Experiment(row=FoldRow, plan=plan, headline=headline, reads=lambda _: named("adult"))
