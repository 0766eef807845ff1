"""Four real studies; the coverage of intervals; effects for single rows; and the time taken."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache, partial
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from ...datasets import designs, textbook
from ...datasets.registry import named
from ...harness.experiment import Experiment, Job, Scores
from ...harness.fetching import Source, missing
from ...harness.results import Results
from ...harness.rows import Gain, Loss, Row
from ...harness.trials import Outcome, Trial
from ...harness.workspace import Options, Workspace
from .. import OURS
from .recipes import BY_ROW, COVERAGE, STUDIES, TIMING, Settings
from .stated import ESTIMATES

ENDS = "estimate", "low", "high"
truth = cache(designs.truth)


@dataclass(kw_only=True)
class StudyRow(Row):
    """`setting` is the study, the design or the table's size.

    An interval must cover, and be narrow: the check watches both, or a wider one would pass.

    Attributes:
        truth: A simulation's true effect, or what a study's source reports.
        row_error: The root mean square error of the effects in new rows.
        time: Processor seconds to fit and to answer.
    """

    estimate: float = nan
    low: float = nan
    high: float = nan
    truth: float = nan
    robustness: float = nan
    covered: Gain = nan
    width: Loss = nan
    row_error: Loss = nan
    time: float = nan
    gigabytes: float = nan


def plan(settings: Settings, workspace: Workspace) -> Iterator[Job]:
    trials, darfur = partial(_trials, settings), workspace.data / "darfur"
    for name in settings.studies:
        if not (name.startswith("Darfur") and missing(darfur)):
            question = vars(textbook.question(name, darfur))
            scorer = partial(score_study, reported=ESTIMATES.get(name, nan))
            yield from (Job(trial, scorer) for trial in trials(STUDIES, "study", name, 0, question))
    for design in settings.designs:
        shape, seeds = settings.resized(settings.shapes[design]), settings.seeds_of(design)
        for first in seeds[:: settings.batch]:
            batch = [*seeds[first : first + settings.batch]]
            size = [shape.rows, shape.columns]
            problem: Options = {"design": design, "size": size, "seeds": batch}
            for trial in trials(COVERAGE, "intervals", design, first, problem):
                if first in settings.seeds_of(trial.labels["method"]):
                    yield Job(trial, score_intervals, shape.rows * shape.columns)
    for seed in range(settings.by_row_seeds):
        problem = asdict(settings.resized(settings.by_row)) | {"seed": seed}
        for trial in trials(BY_ROW, "by_row", "steps", seed, problem):
            yield Job(trial, score_rows)
    for shape in settings.timing:
        for trial in trials(TIMING, "timed", str(shape), 0, asdict(shape)):
            yield Job(trial, score_time, shape.rows * shape.columns)


def _trials(
    settings: Settings, part: str, function: str, setting: str, seed: int, problem: Options
) -> Iterator[Trial]:
    for name, method in settings.methods_on(part, setting).items():
        arguments = {"adapter": method.module, "options": method.options, **problem}
        labels = {"part": part, "method": name, "setting": setting, "seed": seed}
        worker = f"{__package__}.trial:{function}"
        yield Trial(worker, arguments, labels, settings.limit, (method.module,))


def _numbers(outcome: Outcome, *names: str) -> dict[str, Any]:
    return {name: float(outcome.values.get(name, "nan")) for name in names}


def score_study(trial: Trial, outcome: Outcome, reported: float) -> Scores:
    row = StudyRow(**trial.labels, **_numbers(outcome, *ENDS, "robustness"), truth=reported)
    row.width = row.high - row.low
    if not np.isnan(reported + row.width):
        row.covered = row.low <= reported <= row.high
    said = [str(outcome.values[name]) for name in ("text", "refusal") if name in outcome.values]
    return Scores([row], {"answers": pd.DataFrame({"text": said})} if said else {})


def score_intervals(trial: Trial, outcome: Outcome) -> Scores:
    rows = []
    for place, seed in enumerate(trial.arguments["seeds"]):
        row = StudyRow(**trial.labels | {"seed": seed})
        if outcome.status == "ok":
            unit = designs.unit(row.setting, seed)
            row.estimate, low, high = (float(outcome.values[name][place]) / unit for name in ENDS)
            row.truth = truth(row.setting, seed) / unit
            row.covered = nan if np.isnan(row.estimate) else low <= row.truth <= high
            if np.isfinite(high - low):  # An interval without bounds is left empty.
                row.low, row.high, row.width = low, high, high - low
        rows.append(row)
    return Scores(rows)


def score_rows(trial: Trial, outcome: Outcome) -> Scores:
    row, asked = StudyRow(**trial.labels), trial.arguments
    if outcome.status == "ok":
        each = designs.row_effects("steps", asked["rows"], asked["columns"], row.seed).effect
        row.row_error = np.sqrt(np.square(outcome.values["each"] - each).mean())
    return Scores([row])


def score_time(trial: Trial, outcome: Outcome) -> Scores:
    found = _numbers(outcome, *ENDS, "time", "gigabytes")
    return Scores([StudyRow(**trial.labels, **found, truth=truth("steps", 0))])


def headline(results: Results) -> dict[str, float]:
    ours = results.select(method=OURS)
    return {
        "coverage / covered": ours[ours.part == COVERAGE].covered.mean(skipna=False),
        "by row / row_error": ours[ours.part == BY_ROW].row_error.mean(skipna=False),
    }


def reads(settings: Settings) -> dict[str, Source]:
    return named("darfur") if any(name.startswith("Darfur") for name in settings.studies) else {}


EXPERIMENT = Experiment(row=StudyRow, plan=plan, headline=headline, reads=reads)
