"""Four contests. Each is a trial that has the machine to itself, and returns its own rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import pandas as pd

from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import select
from ...harness.rows import Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Settings, Workspace
from .. import OURS

LIMIT = 3600


@dataclass(kw_only=True)
class SpeedRow(Row):
    """`part` is the contest, and `seed` its round. Times are no part of the metric check.

    An engine whose updates are not ours fails, which the check does see.
    """

    epoch_seconds: float = nan
    times_ours: float = nan
    share: float = nan
    product_gflops: float = nan
    compile_seconds: float = nan
    update_difference: float = nan
    fits_a_minute: float = nan
    weight_difference: float = nan
    graph: str = ""
    nodes: float = nan
    rows: float = nan
    peak_gb: float = nan
    class_errors: float = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    def job(module: str, part: str, setting: str = "", **arguments: object) -> Job:
        labels = {"part": part, "method": OURS, "setting": setting}
        function = f"{__package__}.{module}:contest"
        return Job(Trial(function, arguments, labels, LIMIT, alone=True), score)

    turns = {"rounds": settings["rounds"], "turn": settings["turn"]}
    for name, network in settings["networks"].items():
        ways = settings["pcx"].get(name, [])
        yield job("networks", "speed", name, options=network, pcx_ways=ways, **turns)
    yield job("castle", "castle", f"{settings['castle']['fits']} fits", plan=settings["castle"])
    yield job("search", "search", plans=settings["search"])
    yield job("model", "model", plan=settings["model"])


def score(trial: Trial, outcome: Outcome) -> Scores:
    rows = outcome.table("rows").to_dict("records") or [{}]
    return Scores(SpeedRow(**trial.labels | row) for row in rows)


def medians(trials: pd.DataFrame) -> pd.DataFrame:
    timed = select(trials, part="speed", status="ok").groupby(["setting", "method"], sort=False)
    return timed[["epoch_seconds", "times_ours", "share", "compile_seconds"]].median()


EXPERIMENT = Experiment(row=SpeedRow, plan=plan)
