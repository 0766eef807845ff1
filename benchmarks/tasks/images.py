"""Train and score image classifiers: what `classification` and `architecture` share."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..datasets import images
from ..datasets.images import Labelled
from ..harness.trials import Outcome, Trial
from ..harness.workspace import Settings, Workspace
from ..harness.grids import entries

STAGES = ("trained", "fine-tuned")


class Split(NamedTuple):
    train: Labelled
    validation: Labelled
    test: Labelled


class Fit(NamedTuple):
    """A finished trial: its row of `trials.csv`, its errors over time, and all that it returned."""

    labels: Settings
    row: dict[str, Any]
    curves: pd.DataFrame
    outcome: Outcome


def split(data: images.Images, rows: Settings) -> Split:
    """The last twelfth of the training images is never trained on."""
    edge = len(data.train.labels) * 11 // 12
    return Split(
        data.train.rows(slice(min(edge, rows["train"]))),
        data.train.rows(slice(edge, edge + rows["validation"])),
        data.test.rows(slice(rows["test"])),
    )


def fit_all(settings: Settings, workspace: Workspace, title: str) -> tuple[list[Fit], str]:
    """Return the trials that have data, and advice if some have none or a stand-in."""
    planned = list(entries(settings["parts"]))
    names = dict.fromkeys(labels["setting"] for labels, _, _ in planned)
    sources = dict.fromkeys(name.removeprefix("2-") for name in names)
    sets, advice = images.load(list(sources), workspace.data / "images")
    if "2-mnist" in names:
        sets["2-mnist"] = sets["mnist"].paired()
    splits = {name: split(data, settings["rows"]) for name, data in sets.items()}
    unlabelled = {n: np.vstack([s.validation.images, s.test.images]) for n, s in splits.items()}

    trials = []
    for labels, method, options in planned:
        if data := splits.get(labels["setting"]):
            shown = len(data.validation.labels) if labels["part"] == "tuning" else None
            arguments = {
                **data.train._asdict(),
                "unlabelled": unlabelled[labels["setting"]][:shown],
                "watched": min(settings["rows"]["watched"], len(data.validation.labels)),
                "seed": labels["seed"],
            }
            function = f"benchmarks.methods.{method['adapter']}:classify"
            limit, check = settings["limit"], "benchmarks.contracts:labels"
            trials.append(Trial(function, arguments | options, labels, limit, (), True, check))
    outcomes = workspace.run(trials, title)
    done = zip(trials, outcomes, strict=True)
    return [_scored(t, outcome, splits[t.labels["setting"]]) for t, outcome in done], advice


def percent_wrong(found: np.ndarray, truth: np.ndarray) -> Any:
    return 100 * (found != truth).mean(axis=-1)


def _scored(trial: Trial, outcome: Outcome, data: Split) -> Fit:
    """`error` is of the last stage, by the query that the model was trained with."""
    labels, truth = dict(trial.labels), data.validation.labels
    scores = dict.fromkeys(["error", "validation_error", "error_before_pruning"], np.nan)
    curves = [pd.DataFrame(columns=["stage", "query", "epoch", "energy", "validation_error"])]
    for key, found in outcome.values.items():
        if not key.startswith("labels"):
            continue
        stage, query = key.split("/")[1:] or (STAGES[0], "feed-forward")
        tested = found[len(truth) :]
        error = percent_wrong(tested, data.test.labels) if len(tested) else np.nan
        if stage == STAGES[0]:
            scores[f"error_{query}"] = error
        if query in ("feed-forward", trial.arguments.get("training", "interventional")):
            if stage == STAGES[0]:
                scores["error_before_pruning"] = error
            scores["error"] = error
            scores["validation_error"] = percent_wrong(found[: len(truth)], truth)
        if (watched := outcome.values.get(f"history/{stage}/{query}")) is not None:
            curve = {n: outcome.values[f"history/{stage}/{n}"] for n in ("epoch", "energy")}
            curve["validation_error"] = percent_wrong(watched, truth[: watched.shape[1]])
            curves.append(pd.DataFrame(curve).assign(stage=stage, query=query))
    scores.pop("error_feed-forward", None)
    table = pd.concat(curves[1:] or curves).assign(**labels)
    return Fit(labels, labels | outcome.columns | scores, table, outcome)
