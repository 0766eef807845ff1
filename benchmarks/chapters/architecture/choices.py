"""What `full` explored on validation images: readings of the paper, and our own last options.

Each function is given its recipes by `recipes.py`. A reading with a plus adds a choice to the last
such one.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...recipes.arms import Arm, arm
from ...recipes.images import PCClassifier, Structure
from .. import OURS
from . import ACYCLIC, FASHION, L1_ALONE, MNIST, NEGATIVES, TWO_IMAGES

TUNING_SEED = 100


def _tried(
    method: str,
    data: str,
    readings: dict[str, PCClassifier],
    seed: int = TUNING_SEED,
    part: str = "choices",
) -> Iterator[Arm]:
    for label, recipe in readings.items():
        yield arm(part, method, recipe, [seed], only=[data], label=label)


def _as_written(recipe: PCClassifier) -> PCClassifier:
    plain = replace(recipe, edges_alone=False, standardise=False, start="zeros")
    return plain.with_structure(start=1)


def _summed(recipe: PCClassifier) -> PCClassifier:
    return recipe.with_structure(summed_rows=512)


def _clothes(recipe: PCClassifier, rate: float) -> PCClassifier:
    """Table 3's acyclic prior on clothes, at a stand-in's ten times the learning rates."""
    faster = replace(recipe, rate=rate, learning_rate=3e-4)
    return faster.with_structure(learning_rate=5e-4, l1=1e-3, acyclicity=20)


def acyclic(base: PCClassifier, chosen: PCClassifier) -> Iterator[Arm]:
    written = _as_written(base).with_structure(into_images=True)
    weaker = written.with_structure(start=0.3)
    forward = replace(weaker, start="forward")
    standardised = replace(forward, standardise=True)
    readings = {
        "the text as written": written,
        "+ the adjacency starts at 0.3": weaker,
        "+ a forward start": forward,
        "+ standardised pixels": standardised,
        "+ weights by each edge's fan-in": replace(standardised, edges_alone=True),
        "+ no edges into the image": base,
        "the adjacency starts at 0.1": base.with_structure(start=0.1),
        "priors against a batch's summed energy": _summed(base),
        "pixels in [0, 1]": replace(base, standardise=False),
        "+ the paper's 32 steps, not 8": replace(base, steps=32),
        "+ iPC (chosen)": chosen.with_fine_tuning(steps=8, rate=0.5, learning_rate=4e-4),
        "+ fine-tuning by 2 small steps, not 8 (chosen)": chosen,
    }
    return _tried(ACYCLIC, MNIST, readings)


def acyclic_on_clothes(on_digits: PCClassifier, chosen: PCClassifier) -> Iterator[Arm]:
    base = _clothes(on_digits, rate=0.3)
    readings = {
        "the adjacency starts at 0.3": base,
        "the adjacency starts at 0.1": base.with_structure(start=0.1),
        "32 steps and iPC, from 0.3 (chosen)": chosen,
    }
    return _tried("Acyclic prior on clothes", FASHION, readings)


def acyclic_on_two_images(on_one: PCClassifier) -> Iterator[Arm]:
    base = replace(on_one, hidden=on_one.hidden[:3])
    weakest = base.with_structure(start=0.01)
    readings = {
        "the adjacency starts at 0.3 (chosen)": base,
        "the adjacency starts at 0.1": base.with_structure(start=0.1),
        "the adjacency starts at 0.01": weakest,
        "from 0.01, with the paper's 32 steps": replace(weakest, steps=32),
    }
    return _tried("Acyclic prior on two images", TWO_IMAGES, readings)


def small_steps(at_length: PCClassifier) -> Iterator[Arm]:
    """On 2-MNIST, and then on one image under either prior."""
    short = replace(at_length, batch=128, epochs=6.25, looks=25, learning_rate=4e-4)
    short = short.with_structure(learning_rate=2e-4)
    base = replace(short, hidden=short.hidden[:3])
    readings = {
        "small steps, GELU after the weights, from 0.01 (chosen)": base,
        "the same, in 32 steps and not 2": replace(base, steps=32, rate=0.5 / 512),
        "the same, from 0.005": base.with_structure(start=0.005),
        "the same, from 0.03": base.with_structure(start=0.03),
        "the same, from 0.1": base.with_structure(start=0.1),
        "the same, with GELU before the weights": replace(base, layers=False, edges_alone=True),
        "the same, with 32 steps of γ itself": replace(base, steps=32, rate=0.5),
    }
    yield from _tried("Small steps", TWO_IMAGES, readings)

    # Each rate is 16 times Table 3's γ / 512.
    digits = short.with_structure(start=0.02)
    for data, own in {MNIST: digits, FASHION: _clothes(digits, rate=0.009375)}.items():
        yield from _tried("Small steps on one image", data, {"the acyclic prior, from 0.02": own})

    digits = replace(
        short,
        rate=0.025,
        learning_rate=1e-3,
        negatives=0.1,
        value_decay=0.001,
        best_look=True,
        looks=12,
        structure=Structure(learning_rate=8e-4, l1=0.05, start=0.02, into_images=False),
    )
    clothes = replace(digits, rate=0.015625, negatives=0.2)
    for data, own in {MNIST: digits, FASHION: clothes}.items():
        readings = {
            "negative samples, from 0.02": own,
            "the same, with ω against a batch's summed energy": _summed(own),
        }
        yield from _tried("Small steps with wrong labels", data, readings)


def negatives(base: PCClassifier, table_3: PCClassifier) -> Iterator[Arm]:
    slow = replace(base, rate=0.1)
    readings = {
        "the text as written": _as_written(base),
        "+ the acyclic prior's choices": base,
        "a start at zeros": replace(base, start="zeros"),
        "γ = 0.1": slow,
        "γ = 0.1, and a tenth of ω": slow.with_structure(l1=0.005),
        "γ = 0.1, and ω against a batch's summed energy": _summed(slow),
        "γ = 0.1, GELU after the weights, and clusters of 32": replace(
            slow, layers=True, edges_alone=False, hidden=[32] * 4, products="float32"
        ),
        "iPC, with the paper's steps, batches and rates (chosen)": replace(
            table_3.with_structure(memory=0.999), epochs=10, looks=20
        ),
    }
    return _tried(NEGATIVES, MNIST, readings)


def negatives_on_clothes(base: PCClassifier) -> Iterator[Arm]:
    """From 0.3, this seed's run in `main` lost every hidden cluster."""
    readings = {
        "the adjacency starts at 1": replace(base.with_structure(start=1), epochs=15, looks=15),
        "the adjacency starts at 0.5": replace(base.with_structure(start=0.5), epochs=12, looks=12),
    }
    return _tried("Negative samples on clothes", FASHION, readings, seed=17)


def diverging(as_printed: PCClassifier) -> Iterator[Arm]:
    """Of six runs with Eq. 14 on ‖e‖², this seed's diverged first."""
    base = replace(as_printed, products="float32")
    readings = {
        "the same run, with products in float32": base,
        "pixels in [0, 1]": replace(base, standardise=False),
        "the adjacency starts at 0.1": base.with_structure(start=0.1),
        "the adjacency starts at 1": base.with_structure(start=1),
        "a start at zeros": replace(base, start="zeros"),
        "γ = 0.4, which is half of Table 3's": replace(base, rate=0.4),
        "Eq. 14 on the label's energy, ½‖e‖² (chosen)": replace(base, halved=True),
    }
    return _tried("Diverging negative samples", MNIST, readings, seed=14)


def gelu_last(base: PCClassifier) -> Iterator[Arm]:
    plain = replace(base, incremental=False, steps=8, epochs=7.5, learning_rate=1e-3)
    readings = {
        "iPC, ½‖e‖², standardised pixels, an adjacency from 0.5 (chosen)": base,
        "the GELU before the weights": replace(base, layers=False, edges_alone=True),
        "Eq. 14 as printed": replace(base, halved=False),
        "pixels in [0, 1]": replace(base, standardise=False),
        "the adjacency starts at 0.3": base.with_structure(start=0.3),
        "plain PC, with 8 steps": plain.with_structure(learning_rate=8e-4),
    }
    return _tried("Wrong labels, GELU after the weights", FASHION, readings)


def l1_alone(with_negatives: PCClassifier, chosen: PCClassifier) -> Iterator[Arm]:
    base = replace(with_negatives, negatives=0)
    slow = replace(base, rate=0.1)
    readings = {
        "a start at zeros": replace(base, start="zeros"),
        "a forward start, and γ = 0.1": slow,
        "the same, for twice as long": replace(slow, epochs=15),
        "the same, with diagonals, for 20 epochs (chosen)": chosen,
        "a forward start, γ = 0.1, and ω against a batch's summed energy": _summed(slow),
    }
    return _tried(L1_ALONE, MNIST, readings)


def our_fine_tuning(chosen: PCClassifier) -> Iterator[Arm]:
    gaussian = chosen.with_fine_tuning(energy="gaussian")
    options = {
        "a softmax label, and a dropout of 0.2 (chosen)": chosen,
        "a Gaussian label": gaussian,
        "a Gaussian label, and no dropout": gaussian.with_fine_tuning(dropout=0),
        "a Gaussian label, and a dropout of 0.4": gaussian.with_fine_tuning(dropout=0.4),
        "a Gaussian label, and the GELU": replace(gaussian, activation="gelu"),
    }
    return _tried(OURS, MNIST, options, part="tuning")
