"""The settings that every classifier has, and its score at the last epoch."""

from dataclasses import replace

import pandas as pd

from ...harness.pages.text import spread
from ...harness.sources import Field
from ...harness.verdicts import Cell
from ...harness.workspace import Options
from ...recipes.arms import ClassifierSettings
from ...tasks.images import CHANCE_ERROR, RUN, diverged

DATA_SETS = {"mnist": "digits", "fashion-mnist": "clothes"}
LAST, BEST = "last epoch", "best epoch"
# What `at_last_epoch` adds to a run.
ENDING = ["last_error", "scored_on", "last_validation_error", "best_validation_error", "diverged"]
# A query that diverges names one class for every image, which gets more than this share wrong.
ONE_CLASS_ERROR = 89
# What Salvatori et al. (2024) say of every classifier.
FIELDS = {
    "start": Field(
        "start of the free neurons",
        "noise",
        "§2.1. App. F starts its own at zero, and the authors' library makes a forward pass",
        default="zeros",
        words={"noise": "random", "zeros": "zero", "forward": "a forward pass"},
    ),
    "standardise": Field(
        "pixels",
        note="The MNIST example of the authors' library has them in [0, 1]",
        code=False,
        default=False,
        words={True: "standardised", False: "in [0, 1]"},
    ),
    "edges_alone": Field(
        "scale of the first weights",
        default=False,
        words={True: "each edge's own fan-in", False: "the module's default"},
    ),
    "weight_decay": Field(
        "Adam's weight decay", note="§3.2 searches for it, and App. E lists no value", default=0
    ),
    "products": Field("type of the products", default="float32"),
    "train": Field("training images", note="The last 5,000 of the 60,000 validate"),
    "scored": Field(
        "images that score the last epoch",
        "test",
        "Fig. 5d. Runs that watch for their best epoch keep only validation errors of the others",
    ),
}
# These only say what is recorded.
RECORDING = ("looks", "best_look", "queries")


def recipe_options(options: Options, settings: ClassifierSettings) -> Options:
    scored = "validation" if options.get("best_look") else "test"
    own = {name: value for name, value in options.items() if name not in RECORDING}
    return own | {"train": settings.rows, "scored": scored}


def at_last_epoch(
    settings: ClassifierSettings, trials: pd.DataFrame, curves: pd.DataFrame, error: str
) -> pd.DataFrame:
    """Add each run's `ENDING`. The column `error` has the test errors that were recorded.

    A run that diverged can only guess. One that watches for its best epoch records test errors of
    that epoch alone, so validation images, which chose nothing about its last, score that one.
    """
    planned = {(t.part, t.method, t.setting, t.label): t.options for t in settings.planned()}
    options = [planned[t.part, t.method, t.setting, t.options] for t in trials.itertuples()]
    errors = curves.groupby(RUN).validation_error.agg(["last", "min", "size"])
    errors["epoch"] = curves.groupby(RUN).epoch.max()
    seen = trials[RUN].join(errors, on=RUN)
    watches = pd.Series([own.get("best_look", False) for own in options], trials.index, bool)
    # Rounding to whole updates moves the end by at most half the time between two looks.
    reach = seen.epoch + 0.75 * seen.epoch / seen["size"]
    stopped = diverged(trials) | reach.lt([own["epochs"] for own in options])
    stopped |= watches & seen["last"].gt(ONE_CLASS_ERROR)
    last = seen["last"].mask(stopped, CHANCE_ERROR)
    return trials.assign(
        last_error=trials[error].mask(watches | stopped, last),
        scored_on=watches.map({True: "validation", False: "test"}),
        last_validation_error=last,
        best_validation_error=seen["min"].fillna(last),
        diverged=stopped,
    )


def last_and_best(runs: pd.DataFrame) -> dict[str, str | None]:
    """Return a table's cells for these runs. † marks an error on validation images."""
    watched = runs.scored_on.eq("validation").all()
    return {
        LAST: spread(runs.last_error) + ("\u00a0†" if watched else ""),
        BEST: spread(runs.error) if watched else None,
    }


def spoilt_by(runs: pd.DataFrame, cell: Cell) -> Cell:
    """A run that diverged never supports a claim."""
    return replace(cell, diverged=bool(runs.diverged.any()))
