"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...harness.grids import describe, sample
from ...harness.settings import Method, Several
from ...harness.verdicts import AS_STATED, BEST_READING
from ...harness.workspace import Options
from ...recipes.arms import Arm, ClassifierSettings, arm
from ...recipes.images import Backpropagation, PCClassifier
from .. import OURS
from .. import PAPER as PC_GRAPH

LINEAR, MLP = "Linear", "MLP"
# Each recipe's parts besides its own: on the paper's grid, and with PC and iPC swapped.
GRIDS = {reading: f"{reading}, grid" for reading in (AS_STATED, BEST_READING)}
SWAPPED = {reading: f"{reading}, swapped" for reading in GRIDS}


@dataclass(frozen=True, kw_only=True)
class AddedClassifier(Method):
    FUNCTION = "classify"


@dataclass(frozen=True, kw_only=True)
class Settings(ClassifierSettings):
    """The part `main` has the rivals, which the `added` methods join, and each recipe has its own.

    `seeds` and `epochs` change those parts, and not the recipes' grids.
    """

    SETTINGS = "mnist", "fashion-mnist"
    SIZED = "main", *GRIDS, *SWAPPED.values()
    TAKES = {"images": "added"}

    datasets: Several[Literal["mnist", "fashion-mnist"]]  # type: ignore[assignment]
    added: dict[str, AddedClassifier] = field(default_factory=dict)

    def every_arm(self) -> list[Arm]:
        return self.arms + [
            Arm(part="main", method=name, seeds=[0, 1, 2], **vars(method))
            for name, method in self.added.items()
        ]

    def check(self) -> None:
        for name in self.added.keys() & {each.method for each in self.arms}:
            raise ValueError(f"It already has {name}. Choose a new name.")
        super().check()


BOTH_SETS: list[Literal["mnist", "fashion-mnist"]] = ["mnist", "fashion-mnist"]
APP_E: Options = {
    "steps": [3, 5, 7],
    "rate": [1, 0.5],
    "learning_rate": [1e-4, 5e-5, 1e-5],
    "incremental": [False, True],
}

# The setting that App. E names as its best. 784 + 1,206 + 10 = 2,000 neurons.
COMPLETE = PCClassifier(
    hidden=[1206],
    activation="relu",
    batch=128,
    epochs=20,
    looks=20,
    steps=3,
    rate=0.5,
    learning_rate=1e-4,
    queries=["interventional", "conditional"],
    start="forward",
    products="bfloat16",
    may_diverge=True,
)
AT_SIZE = replace(COMPLETE, watched=5000)
SWEPT = PCClassifier(
    hidden=[1206],
    activation="relu",
    batch=128,
    epochs=2,
    looks=4,
    steps=2,
    rate=0.5,
    learning_rate=3e-4,
    queries=["interventional"],
    start="unlabelled",
    sweeps=2,
    anneal=True,
)
NO_LAYER = Backpropagation(
    hidden=[], contrast=3, learning_rate=1e-3, weight_decay=0.3, anneal=True, batch=128, epochs=10
)


# What App. E leaves open at its best setting. A step down a batch's mean energy is 128 times as
# small. §3.2 searches for a weight decay, and lists no values.
OPEN_SETTINGS: Options = {
    "training": ["interventional", "conditional"],
    "start": ["noise", "zeros", "forward"],
    "incremental": [False, True],
    "rate": [0.5, 0.5 / 128],
    "l2": [0, 1e-4, 1e-3, 1e-2],
    "learning_rate": APP_E["learning_rate"],
}
# These run at the paper's size: the sample's three best readings, and App. E's lack of any decay.
FINALISTS: list[Options] = [
    {"training": "interventional", "rate": 0.5, "l2": 1e-3},
    {"training": "conditional", "rate": 0.5 / 128, "l2": 1e-4},
    {"training": "conditional", "rate": 0.5, "l2": 1e-2},
    {"training": "interventional", "learning_rate": 1e-5},
    {"training": "interventional", "learning_rate": 1e-5, "incremental": True},
]
# So do these, which contradict nothing. The sample does far better from zero than from a wide
# random start, and better with a low α.
LITERAL: Options = {"start": "noise", "noise": 0.001, "biases": False, "learning_rate": 1e-5}
STATED_FINALISTS: list[Options] = [
    LITERAL | {"training": "conditional"},
    LITERAL | {"training": "conditional", "l2": 1e-2},
    LITERAL | {"training": "interventional"},
]
# A recipe is the finalist that converges, meets the most parts, and then has the least error.
RECIPES = {
    AS_STATED: replace(AT_SIZE, **STATED_FINALISTS[0]),
    BEST_READING: replace(AT_SIZE, **FINALISTS[1]),
}


def rivals(ours: PCClassifier) -> list[Arm]:
    methods = {OURS: ours, LINEAR: NO_LAYER, MLP: replace(NO_LAYER, hidden=[512])}
    return [arm("main", name, recipe, [0, 1, 2]) for name, recipe in methods.items()]


def judged(reading: str, recipe: PCClassifier, seeds: list[int], sampled: int) -> list[Arm]:
    """The runs behind one grade. Each data set has its own sample of the paper's grid."""
    swapped = replace(recipe, incremental=not recipe.incremental)
    arms = [arm(reading, PC_GRAPH, recipe, seeds), arm(SWAPPED[reading], PC_GRAPH, swapped, seeds)]
    for data in BOTH_SETS:
        for point in sample(APP_E, sampled, data, "rate"):
            # If the recipe averages the energy, so does each point.
            moved = replace(recipe, **point | {"rate": point["rate"] * recipe.rate / COMPLETE.rate})
            place: Options = {"only": [data], "label": describe(point)}
            arms.append(arm(GRIDS[reading], PC_GRAPH, moved, [seeds[-1] + 1], **place))
    return arms


def tried(
    part: str, recipe: PCClassifier, points: list[Options], seed: int, only: list[str] | None = None
) -> list[Arm]:
    return [
        arm(part, PC_GRAPH, replace(recipe, **point), [seed], only=only, label=describe(point))
        for point in points
    ]


def readings(recipe: PCClassifier, size: int) -> list[Arm]:
    points = sample(OPEN_SETTINGS, size, "classification", "start")
    return tried("readings", recipe, points, 100, ["mnist"])


PAPER = Settings(
    limit=86400,
    datasets=BOTH_SETS,
    arms=[
        *rivals(SWEPT),
        *(each for recipe in RECIPES.items() for each in judged(*recipe, [300, 301, 302], 36)),
    ],
)

FULL = replace(
    PAPER,
    arms=[
        *rivals(SWEPT),
        *(each for recipe in RECIPES.items() for each in judged(*recipe, [200, 201, 202], 4)),
        *readings(replace(COMPLETE, hidden=[206]), 42),
        *tried("choices", AT_SIZE, FINALISTS, 101),
        *tried("choices", AT_SIZE, STATED_FINALISTS, 101, ["mnist"]),
        arm(
            "tuning",
            OURS,
            SWEPT,
            [100],
            only=["mnist"],
            grid={"rate": [0.2, 0.5], "learning_rate": [1e-4, 3e-4]},
        ),
    ],
)


def brief(recipe: PCClassifier, **sizes: Any) -> PCClassifier:
    """Not every processor has bfloat16, so only the readings keep it."""
    small: Options = {"hidden": [206], "looks": 2, "products": "float32", "watched": None}
    return replace(recipe, **small | sizes)


QUICK = Settings(
    reduced=True,
    limit=300,
    datasets=["mnist"],
    seeds=2,
    epochs=0.3,
    validation_rows=500,
    test_rows=1500,
    watched_rows=500,
    arms=[
        *rivals(replace(SWEPT, hidden=[206], looks=2)),
        *(
            each
            for name, recipe in RECIPES.items()
            for each in judged(name, brief(recipe, epochs=0.08, learning_rate=2e-4), [0], 2)
        ),
        *readings(brief(COMPLETE, epochs=0.1, products="bfloat16"), 4),
    ],
)
