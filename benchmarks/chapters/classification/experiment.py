"""Two recipes on the paper's grid, a sample of its open settings, our own start, and two rivals."""

import re
from dataclasses import dataclass
from functools import partial
from math import nan

import pandas as pd

from ...harness.experiment import Experiment, Scores
from ...harness.results import Results, select
from ...harness.rows import Loss
from ...harness.trials import Outcome, Trial
from ...tasks import images
from .. import PAPER
from .recipes import GRIDS, SWAPPED

GRID = ["incremental", "steps", "rate", "learning_rate"]


@dataclass(kw_only=True)
class ClassificationRow(images.ImageRow):
    """Both queries' test and validation errors, and the options of the paper's method."""

    error_interventional: Loss = nan
    error_conditional: Loss = nan
    validation_interventional: float = nan
    validation_conditional: float = nan
    training: str = ""
    incremental: bool | None = None
    steps: float = nan
    rate: float = nan
    learning_rate: float = nan
    start: str = ""


def score(trial: Trial, outcome: Outcome, fit: images.Fit) -> Scores:
    options = {}
    if trial.labels["method"] == PAPER:
        given = {"training": fit.query, "incremental": False, **trial.arguments}
        options = {name: given[name] for name in [*GRID, "training", "start"]}
    row = ClassificationRow(
        **trial.labels,
        **fit.last,
        **options,
        error_interventional=fit.trained.get("interventional", nan),
        error_conditional=fit.trained.get("conditional", nan),
        validation_interventional=fit.validated.get("interventional", nan),
        validation_conditional=fit.validated.get("conditional", nan),
    )
    curves = fit.curves.assign(training=fit.query).drop(columns="stage", errors="ignore")
    return Scores([row], {"curves": curves})


def asked_as_trained(results: Results) -> pd.DataFrame:
    """Return the curves of the paper's method, each by the query that trained its graph."""
    empty = results.trials[[*images.RUN, "training", "validation_error"]][:0]
    curves = results.tables.get("curves", empty.assign(epoch=nan, query=""))
    return select(curves[curves.training == curves["query"]], method=PAPER)


def headline(results: Results) -> dict[str, float]:
    trials, figures = results.select(method=PAPER, setting="mnist"), {}
    for part, own in trials[trials.part.isin([*GRIDS, *SWAPPED.values()])].groupby("part"):
        name = "_".join(re.findall(r"\w+", str(part)))
        figures[f"error_interventional_{name}"] = own.error_interventional.mean()
        figures[f"error_conditional_{name}"] = own.error_conditional.mean()
    return figures


EXPERIMENT = Experiment(
    row=ClassificationRow,
    plan=partial(images.jobs, score=score),
    headline=headline,
    reads=images.reads,
)
