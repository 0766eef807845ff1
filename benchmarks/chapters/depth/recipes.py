"""The chapter's settings in each profile."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from ...harness.settings import Count, Positive, Several, Typed
from ...recipes.arms import Arm, ClassifierSettings, arm
from ...recipes.images import Layers, PCClassifier, Relaxation, Share, Structure
from . import BACKPROPAGATION, ERRORS, VALUES

SHALLOW = "784-128-128-10"


@dataclass(frozen=True, kw_only=True)
class Way(Typed):
    """A descent. It gets the rate and the momentum that take the fewest steps, under `most`."""

    method: Literal["errors", "values"]
    rates: Several[Positive]
    momenta: Several[Share]
    most: Count


@dataclass(frozen=True, kw_only=True)
class Settings(ClassifierSettings):
    """A chain that settles, and short trainings on MNIST.

    Attributes:
        layers, width: Those of the chain, both as it settles and as it is trained.
        ways: How it settles. Each goes with the one of `methods` that has its descent.
    """

    SETTINGS = ("mnist",)
    SIZED = "deep", "precisions", "bfloat16"
    SIZES = "layers", "rows", "seeds", "epochs", "methods"

    layers: Annotated[Count, Field(ge=2)] = 20
    width: Count = 64
    settling_rows: Count = 64
    settling_seeds: Count = 5
    ways: dict[str, Way]

    def every_arm(self) -> list[Arm]:
        hidden = [self.width] * (self.layers - 1)
        return [
            each.with_options(hidden=hidden) if each.method in CHAINS else each
            for each in self.arms
        ]

    def chosen_ways(self) -> dict[str, Way]:
        methods = {"errors": ERRORS, "values": VALUES}
        return {
            name: way
            for name, way in self.ways.items()
            if self.methods is None or methods[way.method] in self.methods
        }


# `layers` and `width` give it its hidden layers.
BY_ERRORS = Layers(
    hidden=[],
    learning_rate=3e-3,
    anneal=True,
    batch=256,
    epochs=2,
    relaxation=Relaxation(method="errors", steps=2, rate=0.001),
)
CHAINS = {
    ERRORS: BY_ERRORS,
    VALUES: replace(BY_ERRORS, relaxation=Relaxation(steps=40, rate=0.2)),
    BACKPROPAGATION: replace(BY_ERRORS, relaxation=None),
}
TWO_LAYERS = Layers(
    hidden=[128, 128],
    energy="gaussian",
    learning_rate=1e-3,
    batch=128,
    epochs=10,
    relaxation=Relaxation(steps=8, rate=0.1),
)
COMPLETE = PCClassifier(
    hidden=[1206],
    activation="relu",
    start="forward",
    steps=3,
    rate=0.5,
    learning_rate=1e-4,
    anneal=True,
    batch=128,
    epochs=1,
)
CLUSTERS = replace(
    COMPLETE,
    hidden=[128, 128, 128, 128],
    activation="gelu",
    contrast=3,
    steps=8,
    learning_rate=4e-4,
    structure=Structure(learning_rate=2e-4, l1=8e-4, acyclicity=40, start=0.3),
)
RATES, PRODUCTS = {"learning_rate": [1e-3, 3e-3, 1e-2]}, {"products": ["float32", "bfloat16"]}

DEEP = [arm("deep", name, recipe, [0, 1, 2]) for name, recipe in CHAINS.items()]
PRECISIONS = arm("precisions", SHALLOW, TWO_LAYERS, [0, 1], grid={"learn_precision": [False, True]})
SIX_CLUSTERS = arm("bfloat16", "six clusters", CLUSTERS, [0, 1, 2], grid=PRODUCTS)

PAPER = FULL = Settings(
    limit=1800,
    datasets=["mnist"],
    watched_rows=500,
    ways={
        ERRORS: Way(method="errors", rates=[0.16, 0.14, 0.18, 0.12], momenta=[0], most=64),
        VALUES: Way(method="values", rates=[0.5, 0.52, 0.55, 0.45], momenta=[0], most=1024),
        f"{ERRORS}, with momentum": Way(
            method="errors", rates=[0.16, 0.2, 0.12], momenta=[0.4, 0.2], most=64
        ),
        f"{VALUES}, with momentum": Way(
            method="values", rates=[0.8, 0.9, 0.6], momenta=[0.7, 0.6, 0.8], most=1024
        ),
    },
    arms=[
        *DEEP,
        *[arm("tuning", name, recipe, [100], grid=RATES) for name, recipe in CHAINS.items()],
        PRECISIONS,
        arm("bfloat16", "2,000 neurons", COMPLETE, [0, 1, 2], grid=PRODUCTS),
        SIX_CLUSTERS,
    ],
)

QUICK = replace(
    FULL,
    reduced=True,
    limit=300,
    layers=8,
    seeds=1,
    epochs=0.15,
    validation_rows=500,
    test_rows=2000,
    ways={
        ERRORS: Way(method="errors", rates=[0.16], momenta=[0], most=64),
        VALUES: Way(method="values", rates=[0.5], momenta=[0], most=1024),
    },
    arms=[*DEEP, PRECISIONS, SIX_CLUSTERS],
)
