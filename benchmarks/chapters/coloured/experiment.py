"""The runs that judge the claims, and beside them our own recipe and narrower networks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import nan

from ...datasets import images
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.results import Results, select
from ...harness.rows import Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from ...recipes.arms import CHOOSING
from .. import OURS, PAPER
from .recipes import JUDGED, Settings


@dataclass(kw_only=True)
class ColouredRow(Row):
    """`setting` is the sampling, and `hidden` is d_h. `trial.py` defines the errors."""

    options: str = ""
    hidden: float = nan
    mse_original: Loss = nan
    mse_unseen: Loss = nan
    mse_40: Loss = nan
    mse_colour: float = nan
    mse_both: Loss = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    mnist = images.load(["mnist"], workspace.data)["mnist"]
    # De Brouwer's split: 42,000 of the 60,000 to train on, and the next to validate.
    edge = len(mnist.train.images) * 7 // 10
    train, validation = mnist.train.images[:edge][: settings.rows], mnist.train.images[edge:]
    for each in settings.planned():
        adapter = f"benchmarks.methods.{each.adapter}" if each.adapter else None
        unseen = (validation if each.part in CHOOSING else mnist.test.images)[: settings.scored]
        arguments: Options = {"adapter": adapter, "options": each.options, "seed": each.seed}
        arguments |= {"train": train, "unseen": unseen, "sampling": each.setting}
        trial = Trial(
            f"{__package__}.trial:answer",
            arguments,
            each.labels,
            settings.limit,
            imports=(adapter,) if adapter else (),
            resumable=True,
            check="benchmarks.tasks.contracts:finite",
        )
        first = settings.planned(part=each.part, method=each.method)[0]
        drawn = bool(adapter) and each.part in ("main", *JUDGED) and each == first
        yield Job(trial, partial(score, drawn=drawn), _size(each.options))


def _size(options: Options) -> float:
    """The layers that touch pixels are about a thousand wide."""
    width = options.get("edge", {}).get("width", 1)
    return options.get("epochs", 1) * options.get("steps", 1) * width * (1000 + width)


def score(trial: Trial, outcome: Outcome, drawn: bool) -> Scores:
    errors: Options = {n: x for n, x in outcome.values.items() if n.startswith("mse")}
    row = ColouredRow(
        **trial.labels, **errors, hidden=trial.arguments["options"].get("hidden", nan)
    )
    grids = {n: grid for n, grid in outcome.values.items() if drawn and n.startswith("grid/")}
    name = row.part if row.part in JUDGED else row.method
    return Scores([row], pictures={n.replace("grid/", f"{name}, "): x for n, x in grids.items()})


def headline(results: Results) -> dict[str, float]:
    main = results.select(part="main", setting="nearest")
    return {
        f"{name} / mse_unseen": select(main, method=name).mse_unseen.mean(skipna=False)
        for name in (PAPER, OURS)
    }


EXPERIMENT = Experiment(
    row=ColouredRow, plan=plan, headline=headline, reads=lambda _: named("mnist")
)
