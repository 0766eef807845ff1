"""The chapter's recipes, and its settings in each profile."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ...harness.settings import Positive
from ...recipes.arms import Arm, ClassifierSettings, arm
from ...recipes.images import FineTuning, PCClassifier, Structure
from .. import OURS
from . import ACYCLIC, FASHION, L1_ALONE, LONGER, MNIST, NEGATIVES, SMALL_STEPS, TWO_IMAGES, choices

THRESHOLD = 0.05


@dataclass(frozen=True, kw_only=True)
class Settings(ClassifierSettings):
    """An edge whose entry in the adjacency ends below `threshold` counts as pruned."""

    threshold: Positive = THRESHOLD


def main(method: str, data: str, recipe: PCClassifier, seeds: list[int]) -> Arm:
    """On 2-MNIST, the other image takes the place of one hidden cluster."""
    hidden = recipe.hidden[:3] if data == TWO_IMAGES else recipe.hidden
    return arm("main", method, replace(recipe, hidden=hidden), seeds, only=[data])


def sweep(method: str, recipe: PCClassifier, l1s: list[float], seeds: list[int]) -> Iterator[Arm]:
    for l1 in l1s:
        swept = recipe.with_structure(l1=l1)
        yield arm("sweep", method, swept, seeds, only=[MNIST], label=f"structure.l1 = {l1}")


# The paper's model, with Table 3's settings. It gives no length but the 250 epochs of Fig. 5b.
# What else it leaves open is set as did best in `choices.py`.
CLUSTERS = PCClassifier(
    hidden=[128] * 4,
    activation="gelu",
    products="bfloat16",
    start="forward",
    standardise=True,
    edges_alone=True,
    batch=512,
    epochs=300,
    looks=30,
    steps=32,
    rate=0.5,
    learning_rate=4e-5,
    structure=Structure(learning_rate=2e-5, l1=8e-4, acyclicity=40, start=0.3, into_images=False),
)
IPC = replace(CLUSTERS, incremental=True)
FINE_TUNING = FineTuning(
    threshold=THRESHOLD,
    start="forward",
    batch=128,
    epochs=15,
    looks=5,
    steps=2,
    rate=0.2,
    learning_rate=1e-3,
    anneal=True,
)


def acyclic_on_clothes(recipe: PCClassifier) -> PCClassifier:
    slower = replace(recipe, rate=0.3, learning_rate=3e-5)
    return slower.with_structure(learning_rate=5e-5, l1=1e-3, acyclicity=20)


# The reading that follows Fig. 5b. Relaxation descends a batch's mean energy, so each of the 32
# steps is γ / 512.
MEAN_ENERGY = replace(
    CLUSTERS.with_structure(start=0.01),
    layers=True,
    products="float32",
    standardise=False,
    edges_alone=False,
    epochs=250,
    looks=50,
    rate=0.5 / 512,
)

# Negative samples, with the GELU before an edge's weights, and then after them.
GELU_FIRST = replace(
    IPC,
    rate=0.8,
    learning_rate=1e-4,
    negatives=0.1,
    value_decay=0.001,
    structure=Structure(learning_rate=8e-5, l1=0.05, start=0.3, into_images=False),
)
GELU_LAST = replace(
    GELU_FIRST.with_structure(start=0.5),
    layers=True,
    edges_alone=False,
    products="float32",
    halved=True,
    best_look=True,
)


def negatives_on_clothes(recipe: PCClassifier) -> PCClassifier:
    return replace(recipe, rate=0.5, negatives=0.2)


def without_negatives(recipe: PCClassifier) -> PCClassifier:
    return replace(recipe, negatives=0, rate=0.1, diagonals=True)


OUR_CLOTHES = PCClassifier(
    hidden=[128] * 4,
    activation="leaky_relu",
    contrast=2,
    start="unlabelled",
    sweeps=2,
    steps=2,
    rate=0.3,
    learning_rate=7e-4,
    weight_decay=0.1,
    anneal=True,
    batch=128,
    epochs=1.5,
    looks=15,
    structure=Structure(
        learning_rate=0.01, l1=5e-4, acyclicity=1, start=0.7, memory=0.95, bounded=True
    ),
    fine_tuning=replace(
        FINE_TUNING, start="prediction", learning_rate=3e-3, weight_decay=0.05, epochs=20, looks=10
    ),
)
# Under the options above, digits keep edges between the hidden clusters.
OUR_DIGITS = (
    replace(OUR_CLOTHES, contrast=3, rate=0.2, learning_rate=1e-3)
    .with_structure(start=0.5, into_images=False)
    .with_fine_tuning(epochs=30, learning_rate=2e-3, dropout=0.2, energy="softmax")
)
OUR_RECIPES = {MNIST: OUR_DIGITS, FASHION: OUR_CLOTHES, TWO_IMAGES: OUR_DIGITS}

# The values of ω in the sweep.
ACYCLIC_L1S = [1e-5, 8e-4, 0.01, 0.05, 0.5]
NEGATIVE_L1S = [1e-5, 0.005, 0.02, 0.05, 0.5]

FRESH = [10, 11, 12]
PAPER = Settings(
    limit=86400,
    datasets=["mnist", "fashion-mnist", "2-mnist"],
    arms=[
        main(ACYCLIC, MNIST, replace(IPC, fine_tuning=FINE_TUNING), FRESH),
        main(ACYCLIC, FASHION, acyclic_on_clothes(IPC), FRESH),
        main(ACYCLIC, TWO_IMAGES, IPC, FRESH),
        main(SMALL_STEPS, TWO_IMAGES, MEAN_ENERGY, FRESH),
        main(NEGATIVES, MNIST, GELU_LAST, FRESH),
        main(NEGATIVES, FASHION, negatives_on_clothes(GELU_LAST), FRESH),
        main(L1_ALONE, MNIST, without_negatives(replace(GELU_FIRST, incremental=False)), FRESH),
        *(main(OURS, data, recipe, FRESH) for data, recipe in OUR_RECIPES.items()),
        *sweep(ACYCLIC, IPC, ACYCLIC_L1S, [*FRESH, 13]),
        *sweep(NEGATIVES, GELU_LAST, NEGATIVE_L1S, [*FRESH, 13]),
    ],
)

# `full` is shorter. Under iPC, 10 epochs make as many updates as 300 of plain PC.
TEN_EPOCHS = replace(IPC, epochs=10, looks=10)
TEN_GELU_FIRST = replace(GELU_FIRST, epochs=10, looks=10, best_look=True, halved=True)
TEN_ON_CLOTHES = negatives_on_clothes(TEN_GELU_FIRST)
# Steps so small add up, and two stand for the 32.
TWO_STEPS = replace(MEAN_ENERGY, steps=2, rate=16 * MEAN_ENERGY.rate)

# A stand-in has batches of 128. With plain PC it makes a tenth of the updates of 300 epochs, at ten
# times the learning rates. With iPC it makes as many as those, at the paper's rates.
STAND_IN = replace(
    CLUSTERS.with_structure(learning_rate=2e-4, memory=0.99),
    batch=128,
    epochs=7.5,
    looks=15,
    steps=8,
    learning_rate=4e-4,
)
IPC_STAND_IN = replace(IPC.with_structure(memory=0.999), batch=128, epochs=2.5, looks=15)
NEGATIVES_STAND_IN = replace(
    STAND_IN,
    rate=0.8,
    learning_rate=1e-3,
    negatives=0.1,
    value_decay=0.001,
    structure=Structure(learning_rate=8e-4, l1=0.05, start=0.3, memory=0.99, into_images=False),
)
L1_STAND_IN = replace(without_negatives(NEGATIVES_STAND_IN), epochs=20, products="float32")
# It makes as many updates as the six epochs of `main`.
GELU_LAST_STAND_IN = replace(GELU_LAST, batch=128, epochs=1.5, looks=6)
GELU_LAST_LONGER = replace(GELU_LAST_STAND_IN, epochs=7.5, looks=15)
SIX_EPOCHS = replace(GELU_LAST, epochs=6, looks=12)

FIRST, FROM_LESS = f"{NEGATIVES}, GELU first", f"{NEGATIVES}, GELU first, from 0.3"
FULL = replace(
    PAPER,
    arms=[
        *choices.acyclic(STAND_IN, replace(IPC_STAND_IN, fine_tuning=FINE_TUNING)),
        *choices.acyclic_on_clothes(STAND_IN, acyclic_on_clothes(IPC_STAND_IN)),
        *choices.acyclic_on_two_images(STAND_IN),
        *choices.small_steps(TWO_STEPS),
        *choices.negatives(NEGATIVES_STAND_IN, GELU_FIRST),
        *choices.negatives_on_clothes(TEN_ON_CLOTHES),
        *choices.diverging(replace(TEN_GELU_FIRST, halved=None)),
        *choices.gelu_last(negatives_on_clothes(GELU_LAST_STAND_IN)),
        *choices.l1_alone(NEGATIVES_STAND_IN, L1_STAND_IN),
        # Seeds 10 to 12 had been seen on MNIST when its fine-tuning was chosen.
        main(ACYCLIC, MNIST, replace(TEN_EPOCHS, fine_tuning=FINE_TUNING), [13, 14, 15]),
        main(ACYCLIC, FASHION, acyclic_on_clothes(TEN_EPOCHS), FRESH),
        main(ACYCLIC, TWO_IMAGES, TEN_EPOCHS, FRESH),
        main(SMALL_STEPS, TWO_IMAGES, TWO_STEPS, [13, 14, 15, 16]),
        # Each reading of negative samples has seeds that had not been seen when we chose it.
        main(NEGATIVES, MNIST, SIX_EPOCHS, [24, 25, 26, 27]),
        main(NEGATIVES, FASHION, negatives_on_clothes(SIX_EPOCHS), [24, 25, 26, 27]),
        main(FIRST, MNIST, TEN_GELU_FIRST, [16, 17, 18]),
        main(FIRST, FASHION, TEN_ON_CLOTHES.with_structure(start=0.5), [21, 22, 23]),
        main(FROM_LESS, FASHION, TEN_ON_CLOTHES, [16, 17, 18, 19, 20]),
        main(L1_ALONE, MNIST, L1_STAND_IN, [13, 14, 15, 16]),
        *(main(OURS, data, recipe, [13, 14, 15]) for data, recipe in OUR_RECIPES.items()),
        *sweep(ACYCLIC, replace(IPC_STAND_IN, looks=1), ACYCLIC_L1S, [16, 17]),
        *sweep(f"{ACYCLIC}, plain PC", replace(STAND_IN, looks=1), ACYCLIC_L1S, [10, 11]),
        *sweep(NEGATIVES, GELU_LAST_STAND_IN, NEGATIVE_L1S, [28, 29, 30, 31]),
        # At this ω those runs end while they are still losing edges.
        *sweep(LONGER, GELU_LAST_LONGER, [0.005], [28, 29, 30, 31]),
        *choices.our_fine_tuning(OUR_DIGITS),
    ],
)


def brief(recipe: PCClassifier, alpha: float, beta: float, **changes: Any) -> PCClassifier:
    """Return a narrow copy that learns within an epoch, at these two learning rates.

    It keeps every switch, so that `quick` runs the code behind the verdicts.
    """
    small = replace(recipe, hidden=[32] * 4, batch=128, epochs=1, looks=5, learning_rate=alpha)
    return replace(small, **changes).with_structure(learning_rate=beta, memory=0.95)


BRIEF_ACYCLIC = brief(IPC, 3e-4, 7e-4, steps=4)
BRIEF_TUNED = replace(BRIEF_ACYCLIC, fine_tuning=replace(FINE_TUNING, epochs=1, looks=1))
# From 0.01 its hidden edges would end at rounding noise, which the metric check cannot follow.
BRIEF_STEPS = brief(TWO_STEPS, 3e-3, 4e-4, looks=10).with_structure(start=0.06)
BRIEF_NEGATIVES = brief(GELU_LAST, 3e-4, 2e-3, steps=2, rate=0.1, looks=3)
BRIEF_OURS = {
    data: brief(recipe, 1e-3, 0.02, hidden=[64] * 4, batch=64).with_fine_tuning(epochs=2, looks=1)
    for data, recipe in OUR_RECIPES.items()
}
QUICK = replace(
    PAPER,
    reduced=True,
    limit=300,
    rows=19200,
    validation_rows=500,
    watched_rows=500,
    test_rows=2000,
    seeds=2,
    epochs=1,
    arms=[
        main(ACYCLIC, MNIST, BRIEF_TUNED, [0]),
        main(ACYCLIC, FASHION, BRIEF_ACYCLIC, [0]),
        main(ACYCLIC, TWO_IMAGES, BRIEF_ACYCLIC, [0]),
        main(SMALL_STEPS, TWO_IMAGES, BRIEF_STEPS, [0]),
        main(NEGATIVES, MNIST, BRIEF_NEGATIVES, [0]),
        main(NEGATIVES, FASHION, BRIEF_NEGATIVES, [0]),
        main(L1_ALONE, MNIST, brief(L1_STAND_IN, 1e-3, 1e-3, steps=4), [0]),
        *(main(OURS, data, recipe, [0]) for data, recipe in BRIEF_OURS.items()),
        *sweep(ACYCLIC, replace(BRIEF_ACYCLIC, looks=1), [8e-4, 0.5], [0]),
        *sweep(NEGATIVES, replace(BRIEF_NEGATIVES, looks=1), [1e-5, 0.5], [0]),
    ],
)
