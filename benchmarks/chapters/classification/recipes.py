"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ...harness.grids import describe, sample
from ...harness.settings import Method, Several
from ...recipes.arms import Arm, ClassifierSettings, arm
from ...recipes.images import Backpropagation, PCClassifier
from .. import OURS
from .. import PAPER as PC_GRAPH

LINEAR, MLP = "Linear", "MLP"


@dataclass(frozen=True, kw_only=True)
class AddedClassifier(Method):
    FUNCTION = "classify"


@dataclass(frozen=True, kw_only=True)
class Settings(ClassifierSettings):
    """`seeds` and `epochs` are those of the part `main`, which the `added` methods join."""

    SETTINGS = "mnist", "fashion-mnist"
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
TRAININGS = {"training": ["interventional", "conditional"]}
APP_E = {"steps": [3, 5, 7], "rate": [1, 0.5], "learning_rate": [1e-4, 5e-5, 1e-5]}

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
)
# The paper scores every epoch, and plain PC's last can be far worse than its best.
WATCHED = replace(COMPLETE, best_look=True)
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


def main(paper: PCClassifier, ours: PCClassifier) -> list[Arm]:
    return [
        arm("main", PC_GRAPH, paper, [13, 14, 15], grid=TRAININGS),
        arm("main", OURS, ours, [0, 1, 2]),
        arm("main", LINEAR, NO_LAYER, [0, 1, 2]),
        arm("main", MLP, replace(NO_LAYER, hidden=[512]), [0, 1, 2]),
    ]


def grid(recipe: PCClassifier, size: int, seeds: list[int], strata: str | None = None) -> list[Arm]:
    """Each data set has its own sample of the paper's grid."""
    ways = TRAININGS | {"incremental": [False, True]}
    return [
        arm(
            "grid",
            PC_GRAPH,
            replace(recipe, **point),
            seeds,
            only=[data],
            label=describe(point),
            grid=ways,
        )
        for data in BOTH_SETS
        for point in sample(APP_E, size, data, strata)
    ]


def choices(recipe: PCClassifier) -> list[Arm]:
    """What the paper leaves open, on a stand-in of 1,000 neurons."""
    recipe = replace(recipe, hidden=[206])
    readings = {
        "states start at zeros (App. F)": replace(recipe, start="zeros"),
        "states start at random (Section 2.1)": replace(recipe, start="noise"),
        "a forward start (chosen)": recipe,
        "a forward start, and standardised pixels": replace(recipe, standardise=True),
        "a forward start, and iPC": replace(recipe, incremental=True),
    }
    return [
        arm("choices", PC_GRAPH, reading, [100], only=["mnist"], label=label, grid=TRAININGS)
        for label, reading in readings.items()
    ]


# What App. E leaves open at its best setting. A step down a batch's mean energy is 128 times as
# small. §3.2 searches for a weight decay, and lists no values.
OPEN_SETTINGS = TRAININGS | {
    "start": ["noise", "zeros", "forward"],
    "incremental": [False, True],
    "rate": [0.5, 0.5 / 128],
    "l2": [0, 1e-4, 1e-3, 1e-2],
    "learning_rate": APP_E["learning_rate"],
}


def readings(recipe: PCClassifier, size: int) -> list[Arm]:
    """A sample of the open settings, on a stand-in of 1,000 neurons."""
    recipe = replace(recipe, hidden=[206], may_diverge=True)
    return [
        arm(
            "readings",
            PC_GRAPH,
            replace(recipe, **point),
            [100],
            only=["mnist"],
            label=describe(point),
        )
        for point in sample(OPEN_SETTINGS, size, "classification", "start")
    ]


# The sample's three best readings.
FINALISTS = [
    {"training": "interventional", "rate": 0.5, "l2": 1e-3},
    {"training": "conditional", "rate": 0.5 / 128, "l2": 1e-4},
    {"training": "conditional", "rate": 0.5, "l2": 1e-2},
]


def finalists(recipe: PCClassifier) -> list[Arm]:
    recipe = replace(recipe, watched=5000, may_diverge=True)
    return [
        arm("choices", PC_GRAPH, replace(recipe, **point), [101], label=describe(point))
        for point in FINALISTS
    ]


PAPER = Settings(
    limit=86400, datasets=BOTH_SETS, arms=main(WATCHED, SWEPT) + grid(WATCHED, 18, [20, 21, 22])
)

FULL = replace(
    PAPER,
    arms=[
        *main(WATCHED, SWEPT),
        *readings(COMPLETE, 42),
        *finalists(COMPLETE),
        # Fresh seeds of the sampled setting at which conditioning won.
        arm(
            "again",
            PC_GRAPH,
            replace(WATCHED, steps=7),
            [21, 22],
            only=["fashion-mnist"],
            grid=TRAININGS,
        ),
        *choices(replace(COMPLETE, epochs=4, looks=4)),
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

# Not every processor has bfloat16, so only the choices keep it.
BRIEF = replace(COMPLETE, hidden=[206], looks=2, learning_rate=2e-4, products="float32")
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
        *main(replace(BRIEF, best_look=True), replace(SWEPT, hidden=[206], looks=2)),
        *grid(replace(BRIEF, epochs=0.08, looks=1), 2, [0]),
        *[
            each
            for each in choices(replace(BRIEF, epochs=0.2, looks=1, products="bfloat16"))
            if "zeros" in each.label or "chosen" in each.label
        ],
    ],
)
