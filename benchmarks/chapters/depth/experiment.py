"""One trial of settling for each seed, and short trainings on MNIST."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import nan

from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results
from ...harness.rows import Loss
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Workspace
from ...tasks import images
from .. import OURS
from .recipes import Settings


@dataclass(kw_only=True)
class DepthRow(images.ImageRow):
    """In `settling`, the steps to the least energy, and the rate and momentum that took fewest."""

    steps: Loss = nan
    rate: float = nan
    momentum: float = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    if ways := {name: asdict(way) for name, way in settings.chosen_ways().items()}:
        chain = {"layers": settings.layers, "width": settings.width, "rows": settings.settling_rows}
        for seed in range(settings.seeds or settings.settling_seeds):
            labels = {"part": "settling", "method": OURS, "setting": "", "seed": seed}
            function, arguments = f"{__package__}.settling:steps", {"seed": seed, "ways": ways}
            yield Job(Trial(function, chain | arguments, labels, settings.limit), score_settling)
    yield from images.jobs(settings, workspace, score_training)


def score_settling(trial: Trial, outcome: Outcome) -> Scores:
    if (curves := outcome.table("settling")).empty:
        return Scores([DepthRow(**trial.labels)])
    ends = curves.groupby("method", sort=False).tail(1).drop(columns="excess").to_dict("records")
    rows = [DepthRow(**trial.labels | end) for end in ends]
    return Scores(rows, {"settling": curves.rename(columns={"method": "way"})})


def score_training(trial: Trial, outcome: Outcome, fit: images.Fit) -> Scores:
    return Scores([DepthRow(**trial.labels, **fit.last)])


def headline(results: Results) -> dict[str, float]:
    errors = results.select(part="deep").groupby("method").error.mean().add_suffix(" / error")
    steps = results.select(part="settling").groupby("method").steps.mean().add_suffix(" / steps")
    return {**errors, **steps}


EXPERIMENT = Experiment(row=DepthRow, plan=plan, headline=headline, reads=images.reads)
