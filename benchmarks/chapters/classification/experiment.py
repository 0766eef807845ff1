"""The paper's grid, the choices that it leaves open, our own start, and two rivals."""

from dataclasses import dataclass
from functools import partial
from math import nan

from ...harness.experiment import Experiment, Scores
from ...harness.results import Results
from ...harness.rows import Loss
from ...harness.trials import Outcome, Trial
from ...tasks import images
from .. import PAPER

GRID = ["training", "incremental", "steps", "rate", "learning_rate"]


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
        given = {"training": fit.query, "incremental": False, "start": "zeros", **trial.arguments}
        options = {name: given[name] for name in [*GRID, "start"]}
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


def headline(results: Results) -> dict[str, float]:
    main = results.select(part="main", method=PAPER, setting="mnist")
    return {
        f"error_{training}": trials.groupby("options").error.mean().min()
        for training, trials in main.groupby("training")
    }


EXPERIMENT = Experiment(
    row=ClassificationRow,
    plan=partial(images.jobs, score=score),
    headline=headline,
    reads=images.reads,
)
