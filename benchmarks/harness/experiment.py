"""What a chapter's `experiment.py` defines, as `EXPERIMENT`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .fetching import Source
from .rows import Row
from .synthetic import Datasets
from .trials import Outcome, Trial
from .workspace import Workspace

if TYPE_CHECKING:
    from .results import Results


@dataclass(frozen=True)
class Scores:
    """What is kept of one trial.

    Attributes:
        rows: Its rows of `trials.csv`. A trial that did not end well has them too, unmeasured.
        tables: Its share of the chapter's other tables. The trial's labels are added to each.
        pictures: Images that it made, as bytes, (height, width, 3).
    """

    rows: Iterable[Row]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    pictures: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """A trial, and how to score it.

    Attributes:
        score: It runs outside the trial, so it may know the truth.
        size: What the trial's time is roughly proportional to, among those of its method.
    """

    trial: Trial
    score: Callable[[Trial, Outcome], Scores]
    size: float = 1


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """A chapter's trials. Its functions get a profile's `Settings`, from its `recipes.py`.

    Attributes:
        row: The fields of its `trials.csv`.
        plan: Yields its jobs.
        follow_up: Yields more jobs, from the results of the first.
        headline: Returns the few figures of `metrics.json`. Each name holds that of a `Loss` or a
            `Gain`, which tells the metric check its better side. To DVC, a bare `error` is a fault.
        plotted: Fields whose means DVC shows, though the metric check does not watch them.
        generate: Makes its synthetic data, which `plan` loads from `workspace.synthetic`.
        reads: Returns the real data that it needs, by name.
    """

    row: type[Row]
    plan: Callable[[Any, Workspace], Iterable[Job]]
    follow_up: "Callable[[Any, Workspace, Results], Iterable[Job]] | None" = None
    headline: "Callable[[Results], Mapping[str, float]]" = lambda results: {}
    plotted: tuple[str, ...] = ()
    generate: Callable[[Any], Datasets] | None = None
    reads: Callable[[Any], Mapping[str, Source]] = lambda settings: {}


def experiment_of(chapter: str) -> Experiment:
    return import_module(f"benchmarks.chapters.{chapter}.experiment").EXPERIMENT
