"""Train and score image classifiers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..datasets import images
from ..datasets.images import Labelled
from ..datasets.registry import SOURCES
from ..harness.experiment import Job, Scores
from ..harness.fetching import Source
from ..harness.rows import Loss, Row
from ..harness.trials import Outcome, Trial
from ..harness.workspace import Options, Workspace
from ..recipes.arms import CHOOSING, ClassifierSettings

TRAINED, CHANCE_ERROR = "trained", 90.0
# The labels that tell one run from another.
RUN = ["part", "method", "setting", "seed", "options"]


@dataclass(kw_only=True)
class ImageRow(Row):
    """Errors are in percent, after the last stage, by the query that the model was trained with."""

    options: str = ""
    error: Loss = nan
    validation_error: Loss = nan


class Split(NamedTuple):
    train: Labelled
    validation: Labelled
    test: Labelled


class Fit(NamedTuple):
    """What a trial's labels score.

    Attributes:
        last: The measures of `ImageRow`.
        trained: The test error by each query, before any fine-tuning.
        validated: The validation error by each query, before any fine-tuning.
        query: The one that the model was trained with.
        curves: The energy and the validation error over time.
    """

    last: dict[str, Any]
    trained: dict[str, float]
    validated: dict[str, float]
    query: str
    curves: pd.DataFrame


def reads(settings: ClassifierSettings) -> dict[str, Source]:
    names = (trial.setting.removeprefix("2-") for trial in settings.planned())
    return {name: SOURCES[name] for name in names}


def split(data: images.Images, settings: ClassifierSettings) -> Split:
    """The last twelfth of the training images is never trained on."""
    edge = len(data.train.labels) * 11 // 12
    return Split(
        data.train.rows(slice(min(edge, settings.rows))),
        data.train.rows(slice(edge, edge + settings.validation_rows)),
        data.test.rows(slice(settings.test_rows)),
    )


def jobs(
    settings: ClassifierSettings,
    workspace: Workspace,
    score: Callable[[Trial, Outcome, Fit], Scores],
) -> Iterator[Job]:
    """Yield a job for each planned trial that has data."""
    planned = settings.planned()
    sets = images.load(list(reads(settings)), workspace.data)
    if any(each.setting == "2-mnist" for each in planned):
        sets["2-mnist"] = sets["mnist"].paired()
    splits = {name: split(data, settings) for name, data in sets.items()}
    unlabelled = {n: np.vstack([s.validation.images, s.test.images]) for n, s in splits.items()}

    def scored(trial: Trial, outcome: Outcome, data: Split) -> Scores:
        return score(trial, outcome, _fit(trial, outcome, data))

    for each in planned:
        if data := splits.get(each.setting):
            arguments = {
                **data.train._asdict(),
                "unlabelled": data.validation.images
                if each.part in CHOOSING
                else unlabelled[each.setting],
                "watched": min(settings.watched_rows, len(data.validation.labels)),
                "seed": each.seed,
                **each.options,
            }
            function = f"benchmarks.methods.{each.adapter}:classify"
            limit, check = settings.limit, f"{__package__}.contracts:labels"
            trial = Trial(function, arguments, each.labels, limit, resumable=True, check=check)
            yield Job(trial, partial(scored, data=data), _size(arguments))


def diverged(trials: pd.DataFrame) -> pd.Series:
    """A graph that diverges is a result, where a trial that is lost is none."""
    return trials.status.eq("failed") & trials.message.astype(str).str.contains("diverged")


def errors(trials: pd.DataFrame, measure: str = "error") -> pd.Series:
    """Return the trials' errors. A graph that diverged can only guess."""
    return trials[measure].mask(diverged(trials), CHANCE_ERROR)


def percent_wrong(found: np.ndarray, truth: np.ndarray) -> Any:
    return 100 * (found != truth).mean(axis=-1)


def _size(given: Options) -> float:
    """Each step is a product over all pairs of neurons, and so are the start and the update.

    iPC updates at every step, which about doubles that.
    """
    units = given["images"].shape[1] + sum(given.get("hidden", []))
    stages = given, given.get("fine_tuning") or {"epochs": 0}
    passes = sum(s.get("epochs", 1) * (2 + s.get("steps", 0)) for s in stages)
    return units**2 * passes * (2 if given.get("incremental") else 1)


def _fit(trial: Trial, outcome: Outcome, data: Split) -> Fit:
    """A method returns `labels`, or `labels/<stage>/<query>` for each stage in order.

    With `best_look`, the labels are those of the look with the fewest validation errors.
    """
    truth, own = data.validation.labels, trial.arguments.get("training", "interventional")
    last, trained, validated, curves = {}, {}, {}, [pd.DataFrame()]
    for key, found in outcome.values.items():
        if not key.startswith("labels"):
            continue
        stage, query = key.split("/")[1:] or (TRAINED, own := "feed-forward")
        watched = outcome.values.get(f"history/{stage}/{query}")
        if watched is not None:
            looks = percent_wrong(watched[:, : len(truth)], truth[: watched.shape[1]])
            curve = {n: outcome.values[f"history/{stage}/{n}"] for n in ("epoch", "energy")}
            curve["validation_error"] = looks
            curves.append(pd.DataFrame(curve).assign(stage=stage, query=query))
            if query == own and trial.arguments.get("best_look"):
                found = watched[looks.argmin()]
        tested = found[len(truth) :]
        error = percent_wrong(tested, data.test.labels) if len(tested) else nan
        validation_error = percent_wrong(found[: len(truth)], truth)
        if stage == TRAINED:
            trained[query], validated[query] = error, validation_error
        if query == own:
            last = {"error": error, "validation_error": validation_error}
    return Fit(last, trained, validated, own, pd.concat(curves))
