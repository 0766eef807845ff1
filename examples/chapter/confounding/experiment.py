"""Each method on each size and seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import nan

import numpy as np

from benchmarks.harness.experiment import Experiment, Job, Scores
from benchmarks.harness.results import Results
from benchmarks.harness.rows import Loss, Row
from benchmarks.harness.trials import Outcome, Trial
from benchmarks.harness.workspace import Workspace

from .recipes import Settings

EFFECT = 2


@dataclass(kw_only=True)
class SlopeRow(Row):
    error: Loss = nan


def simulate(rows: int, seed: int) -> np.ndarray:
    confounder, u, v = np.random.default_rng(seed).normal(size=(3, rows))
    treatment = confounder + u
    return np.column_stack([treatment, confounder, EFFECT * treatment + confounder + v])


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    recipes = settings.chosen(settings.recipes)
    for name, rows, seed in product(recipes, settings.rows, range(settings.seeds)):
        arguments = {"data": simulate(rows, seed), **recipes[name].options()}
        labels = {"method": name, "setting": f"{rows} rows", "seed": seed}
        trial = Trial(f"{__package__}.trial:estimate", arguments, labels, settings.limit)
        yield Job(trial, score, size=rows)


def score(trial: Trial, outcome: Outcome) -> Scores:
    return Scores([SlopeRow(**trial.labels, error=abs(outcome.values.get("slope", nan) - EFFECT))])


def headline(results: Results) -> dict[str, float]:
    return {"adjusted_error": results.select(method="Adjusted").error.mean()}


EXPERIMENT = Experiment(row=SlopeRow, plan=plan, headline=headline)
