"""Each method on each size and seed."""

from dataclasses import dataclass
from itertools import product
from math import nan

import numpy as np

from benchmarks.harness.experiment import Experiment, Job, Scores
from benchmarks.harness.rows import Loss, Row
from benchmarks.harness.trials import Trial

EFFECT = 2


@dataclass(kw_only=True)
class SlopeRow(Row):
    error: Loss = nan


def simulate(rows, seed):
    confounder, u, v = np.random.default_rng(seed).normal(size=(3, rows))
    treatment = confounder + u
    return np.column_stack([treatment, confounder, EFFECT * treatment + confounder + v])


def plan(settings, workspace):
    for name, rows, seed in product(
        settings["methods"], settings["rows"], range(settings["seeds"])
    ):
        arguments = {"data": simulate(rows, seed), **settings["methods"][name]}
        labels = {"method": name, "setting": f"{rows} rows", "seed": seed}
        trial = Trial(f"{__package__}.trial:estimate", arguments, labels, settings["limit"])
        yield Job(trial, score, size=rows)


def score(trial, outcome):
    return Scores([SlopeRow(**trial.labels, error=abs(outcome.values.get("slope", nan) - EFFECT))])


def headline(results):
    return {"error": results.select(method="Adjusted").error.mean()}


EXPERIMENT = Experiment(row=SlopeRow, plan=plan, headline=headline)
