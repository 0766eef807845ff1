"""The chapter's settings in each profile."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from ...harness.settings import Count, Recipe, Several, parse
from ...harness.verdicts import AS_STATED, BEST_READING
from ...harness.workspace import Options
from ...recipes.arms import Arm, ArmSettings
from ...recipes.images import EncoderDecoder, PCPainter, Warp
from .. import OURS
from .. import PAPER as PC_GRAPH

BLIND, BILINEAR = "Blind to colour", "Exact bilinear"
Sampling = Literal["nearest", "bilinear"]
TRAINING_ROWS = 42000
# At the paper's size: 336,000 steps of iPC, at the pace that the chapter on speed measures.
HOURS_A_RUN = 6
# The parts that the claims read. The data set's code takes the nearest pixel, and the paper's
# figure suggests that its own targets were bilinear.
JUDGED: dict[str, Sampling] = {AS_STATED: "nearest", BEST_READING: "bilinear"}


@dataclass(frozen=True, kw_only=True)
class Reference(Recipe):
    """The options of `trial.Reference`, which learns nothing and has no adapter."""

    blind: bool | None = None
    sampling: Sampling | None = None


@dataclass(frozen=True, kw_only=True)
class Painter(Arm):
    FUNCTION = "fit"

    def check(self) -> None:
        if self.adapter:
            super().check()
        else:
            parse(Reference, self.options)


@dataclass(frozen=True, kw_only=True)
class Settings(ArmSettings):
    """The digits, and the models that redraw them.

    Attributes:
        samplings: The ways to turn a digit.
        rows: The training digits.
        scored: The digits that each protocol scores.
    """

    SETTINGS = get_args(Sampling)
    SIZES = "samplings", "rows", "seeds", "epochs", "methods"
    SIZED = "main", "sweep", *JUDGED

    arms: list[Painter]  # type: ignore[assignment]
    samplings: Several[Sampling]
    rows: Annotated[Count, Field(le=TRAINING_ROWS)] = TRAINING_ROWS
    scored: Count = 1000

    def trial_settings(self) -> list[str]:
        return list(self.samplings)


def judged(part: str, recipe: PCPainter, seeds: list[int], *others: int) -> list[Painter]:
    """The runs behind one grade: the paper's graph, its yardstick, and `others` values of d_h."""
    place = {"part": part, "seeds": seeds, "only": [JUDGED[part]]}
    arms = [
        Painter.of(recipe, method=PC_GRAPH, **place),
        Painter.of(Reference(blind=True), method=BLIND, **place),
    ]
    if others:
        arms.append(Painter.of(recipe, method=PC_GRAPH, grid={"hidden": list(others)}, **place))
    return arms


def main(
    paper: PCPainter, ours: PCPainter, seeds: list[int], only: list[str] | None = None
) -> list[Painter]:
    references = {BLIND: Reference(blind=True), BILINEAR: Reference(sampling="bilinear")}
    recipes: dict[str, Recipe] = {PC_GRAPH: paper, OURS: ours, **references}
    place = {"part": "main", "seeds": seeds, "only": only}
    return [Painter.of(own, method=name, **place) for name, own in recipes.items()]


def sweep(
    method: str, recipe: PCPainter, hidden: list[int], seeds: list[int], only: list[str]
) -> Painter:
    grid = {"hidden": hidden}
    return Painter.of(recipe, part="sweep", method=method, seeds=seeds, only=only, grid=grid)


def tuning(
    method: str, recipe: PCPainter, sampling: Sampling, label: str = "", grid: Options | None = None
) -> Painter:
    place = {"part": "tuning", "method": method, "seeds": [100], "only": [sampling]}
    return Painter.of(recipe, **place, label=label, grid=grid or {})


APP_F = PCPainter(
    hidden=8,
    edge=EncoderDecoder(width=1024),
    incremental=True,
    steps=16,
    rate=0.005,
    learning_rate=5e-5,
    batch=256,
    epochs=128,
)
AT_SIZE = replace(APP_F, products="bfloat16")
NARROW = replace(APP_F, edge=EncoderDecoder(width=128), learning_rate=5e-4, batch=128, epochs=1)
WARP = PCPainter(
    hidden=8,
    edge=Warp(degree=3),
    steps=8,
    rate=0.006,
    learning_rate=0.03,
    anneal=True,
    batch=32,
    epochs=0.25,
    abduction_steps=40,
)
HIDDEN = [1, 2, 4, 8, 16, 64]
WARP_TUNING = tuning(OURS, WARP, "nearest", grid={"learning_rate": [0.003, 0.01, 0.03]})

SHORTER = replace(AT_SIZE, epochs=16)
# What the paper leaves open, one choice at a time.
READINGS = {
    "d_h = 8, added codes, the angle over 35": SHORTER,
    "d_h = 2": replace(SHORTER, hidden=2),
    "the codes side by side": replace(SHORTER, edge=EncoderDecoder(width=1024, side_by_side=True)),
    "the angle over 10": replace(SHORTER, degrees=10),
    "the angle in degrees": replace(SHORTER, degrees=1),
    "γ on a batch's mean energy": replace(SHORTER, rate=1.953125e-5),
}

FRESH = [10, 11, 12, 13]
PAPER = Settings(
    limit=86400,
    samplings=["nearest", "bilinear"],
    arms=[
        *main(AT_SIZE, WARP, FRESH),
        sweep(PC_GRAPH, AT_SIZE, HIDDEN, FRESH, only=["bilinear"]),
        sweep(OURS, WARP, HIDDEN, FRESH, only=["bilinear"]),
        *[tuning(PC_GRAPH, reading, "bilinear", label) for label, reading in READINGS.items()],
        WARP_TUNING,
        *judged(AS_STATED, AT_SIZE, FRESH, 2, 32),
        *judged(BEST_READING, AT_SIZE, FRESH, 2, 32),
    ],
)

# No earlier run had these seeds, and no run of the paper's network had this d_h.
CONFIRMING, OTHER_HIDDEN = [200, 201, 202], 32
FULL = Settings(
    limit=86400,
    samplings=["nearest", "bilinear"],
    arms=[
        *main(NARROW, WARP, [0, 1, 2]),
        sweep(PC_GRAPH, NARROW, [2, 8, 64], [0, 1, 2], only=["nearest"]),
        sweep(OURS, WARP, HIDDEN, [0, 1, 2], only=["nearest"]),
        tuning(PC_GRAPH, NARROW, "nearest", grid={"learning_rate": [5e-5, 2e-4, 5e-4, 2e-3]}),
        WARP_TUNING,
        *judged(AS_STATED, AT_SIZE, CONFIRMING),
        *judged(BEST_READING, AT_SIZE, CONFIRMING, OTHER_HIDDEN),
    ],
)

TINY = replace(NARROW, steps=4, batch=64, rate=0.02, learning_rate=1e-3)
QUICK = Settings(
    reduced=True,
    limit=300,
    samplings=["nearest", "bilinear"],
    seeds=2,
    epochs=0.06,
    scored=200,
    arms=[
        *main(TINY, WARP, [0], only=["nearest"]),
        sweep(PC_GRAPH, TINY, [2, 8], [0], only=["nearest"]),
        sweep(OURS, WARP, [2, 8], [0], only=["nearest"]),
        *judged(AS_STATED, TINY, [0]),
        *judged(BEST_READING, replace(TINY, products="bfloat16"), [0], OTHER_HIDDEN),
    ],
)
