"""Predictors under a shift. The chapter's other findings come from the two that it follows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from math import nan

import numpy as np

from ...datasets.additive import additive, known_edges
from ...datasets.random_graphs import seeded
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from .recipes import Settings

UNCHANGED, INTERVENED = "unchanged", "intervened"


@dataclass(kw_only=True)
class ShiftRow(Row):
    """`setting` says what happened to the target's non-parents in the test rows."""

    mse: Loss = nan


def _with_children(settings: Settings) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    """Yield the data sets whose target has a child: without one, little could go wrong."""
    rows = settings.rows + settings.test_rows
    for seed in count():
        if (drawn := additive(settings.nodes, settings.degree, rows, seed))["graph"][-1].any():
            yield seed, drawn


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    for seed, drawn in islice(_with_children(settings), settings.seeds):
        graph, (train, test) = drawn["graph"], np.split(drawn["data"], [settings.rows])
        others = np.append(~graph[:-1, -1], False)
        tests = {UNCHANGED: test}
        tests |= {f"shifted by {x:g}": test + x * others for x in settings.shifts}
        tests[INTERVENED] = np.where(others, seeded("do", seed).normal(size=test.shape), test)
        for name, method in settings.running().items():
            options, adapter = dict(method.options), method.module
            if share := method.known:
                edges = np.argwhere(known_edges(graph, share, seed)).tolist()
                options["knowledge"] = {"require": edges, "complete": share == 1}
            arguments = {"adapter": adapter, "options": options, "seed": seed}
            arguments |= {"train": train, "tests": tests}
            labels = {"part": "shift", "method": name, "seed": seed}
            function = f"{__package__}.trial:errors"
            trial = Trial(function, arguments, labels, settings.limit, (adapter,))
            yield Job(trial, score_shift, settings.rows)


def score_shift(trial: Trial, outcome: Outcome) -> Scores:
    return Scores(
        ShiftRow(**trial.labels, setting=name, mse=float(outcome.values.get(name, "nan")))
        for name in trial.arguments["tests"]
    )


def headline(results: Results) -> dict[str, float]:
    errors = results.select(setting=INTERVENED).groupby("method").mse.mean(skipna=False)
    return errors.add_suffix(" / mse").to_dict()


EXPERIMENT = Experiment(row=ShiftRow, plan=plan, headline=headline)
