"""The settings that the chapters on images share: arms, and the sizes that choose among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import ClassVar, Literal, NamedTuple, get_args

from ..harness.grids import describe, points
from ..harness.settings import (
    ChapterSettings,
    Count,
    Method,
    Positive,
    Recipe,
    Several,
    Whole,
)
from ..harness.workspace import Options

DataSet = Literal["mnist", "fashion-mnist", "2-mnist"]
# These parts choose options, so they are shown no test image.
CHOOSING = ("tuning", "choices", "readings")
AS_LISTED = "as listed"


@dataclass(frozen=True, kw_only=True)
class Arm(Method):
    """A method with one recipe, in one part of an experiment.

    It runs at each point of its `grid`, on each of the chapter's data sets that `only` allows.

    Attributes:
        label: What tells it from the method's other arms. With the grid's point, it is the
            `options` of its trials.
    """

    FUNCTION = "classify"

    part: str
    method: str
    seeds: Several[Whole]
    label: str = ""


def arm(
    part: str,
    method: str,
    recipe: Recipe,
    seeds: list[int],
    *,
    only: list[str] | None = None,
    label: str = "",
    grid: Options | None = None,
) -> Arm:
    return Arm.of(
        recipe, part=part, method=method, seeds=seeds, only=only, label=label, grid=grid or {}
    )


class Planned(NamedTuple):
    """One trial, with its adapter's options."""

    part: str
    method: str
    setting: str
    seed: int
    label: str
    adapter: str
    options: Options

    @property
    def labels(self) -> Options:
        names = "part", "method", "setting", "seed", "options"
        return dict(zip(names, self, strict=False))


@dataclass(frozen=True, kw_only=True)
class ArmSettings(ChapterSettings):
    """An experiment that is a list of arms.

    Attributes:
        SETTINGS: Every value that a trial's `setting` may have.
        SIZED: The parts that `seeds` and `epochs` change.
        seeds: The runs of each arm, from its first seed on. None leaves each its own.
        epochs: Passes over the training images, before any fine-tuning. None leaves each recipe
            its own.
    """

    SETTINGS: ClassVar[tuple[str, ...]] = ()
    SIZED: ClassVar[tuple[str, ...]] = ("main", "sweep")

    arms: list[Arm]
    seeds: Count | None = None
    epochs: Positive | None = None

    def trial_settings(self) -> list[str]:
        """Return those of the `SETTINGS` that are asked for."""
        raise NotImplementedError

    def every_arm(self) -> list[Arm]:
        return self.arms

    def planned(self, **labels: object) -> list[Planned]:
        """Return the trials, or those whose fields have these values."""
        arms, together = self.every_arm(), dict[tuple[str, str], list[Arm]]()
        chosen = self.chosen({each.method: each for each in arms})
        for each in arms:
            if each.method in chosen:
                together.setdefault((each.part, each.method), []).append(each)
        return [
            trial
            for group, setting in product(together.values(), self.trial_settings())
            for each in group
            if each.runs_on(setting)
            for trial in self._trials(each, setting)
            if all(getattr(trial, name) == value for name, value in labels.items())
        ]

    def _trials(self, arm: Arm, setting: str) -> Iterator[Planned]:
        seeds, options = arm.seeds, arm.options
        if arm.part in self.SIZED and self.seeds:
            seeds = [seeds[0] + later for later in range(self.seeds)]
        if arm.part in self.SIZED and self.epochs and "epochs" in options:
            options = options | {"epochs": self.epochs}
        for point, seed in product(points(arm.grid), seeds):
            label = ", ".join(filter(None, [arm.label, describe(point)])) or AS_LISTED
            yield Planned(arm.part, arm.method, setting, seed, label, arm.adapter, options | point)

    def check(self) -> None:
        for each in self.every_arm():
            each.check_only(each.method, self.SETTINGS)
        trials, asked = self.planned(), " or ".join(self.trial_settings())
        if len({trial[:5] for trial in trials}) < len(trials):
            raise ValueError("Two arms of one method and part need a `label` each.")
        for name in self.methods or ():
            if not any(trial.method == name for trial in trials):
                raise ValueError(f"`methods` has {name!r}, which does not run on {asked}.")
        sized = {trial.seed for trial in trials if trial.part in self.SIZED}
        if not sized:
            raise ValueError(f"None of the `methods` has a run to report on {asked}.")
        # A choice may look again at a run that is reported, so only `seeds` can be at fault.
        reported = {seed for each in self.arms if each.part in self.SIZED for seed in each.seeds}
        tuning = {seed for each in self.arms if each.part in CHOOSING for seed in each.seeds}
        if (sized - reported) & tuning:
            raise ValueError("`seeds` reaches the tuning seeds, which must not be reported.")


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(ArmSettings):
    """Arms that classify. A data set with fewer rows than these gives all that it has.

    Attributes:
        rows: The training images. The last 5,000 of MNIST's 60,000 are kept to validate.
        watched_rows: The first of the validation images, which curves follow.
    """

    SETTINGS = get_args(DataSet)
    SIZES = "datasets", "rows", "seeds", "epochs", "methods"

    datasets: Several[DataSet]
    rows: Count = 55000
    validation_rows: Count = 5000
    test_rows: Count = 10000
    watched_rows: Count = 1000

    def trial_settings(self) -> list[str]:
        return list(self.datasets)

    def check(self) -> None:
        if self.rows > ClassifierSettings.rows:
            raise ValueError(f"`rows` is at most the {ClassifierSettings.rows:,} training images.")
        super().check()
