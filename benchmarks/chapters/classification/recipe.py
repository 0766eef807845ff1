"""What Salvatori et al. (2024) say of each setting of their fully connected classifier."""

from ...harness.grids import entries
from ...harness.sources import Field, Setting, compare, over_grid
from ...harness.workspace import Options
from .. import PAPER
from ..classifiers import FIELDS, recipe_options

APP_E = "App. E"
EVERY_RUN = "main", "grid", "again"
CLASSIFIER = {
    "hidden": Field(
        "hidden neurons",
        ([1206], [2000]),
        f"{APP_E} has 2,000 neurons, which may or may not count the image and the label",
        size=True,
    ),
    "epochs": Field("epochs", 20, APP_E, size=True),
    "batch": Field("batch size", 128, APP_E),
    "activation": Field("activation", "relu", APP_E, words={"relu": "ReLU"}),
    "steps": Field("steps of relaxation, T", (3, 5, 7), f"{APP_E}. Its best is 3"),
    "rate": Field("size of a step, γ", (1, 0.5), f"{APP_E}. Its best is 0.5"),
    "learning_rate": Field("learning rate, α", (1e-4, 5e-5, 1e-5), APP_E),
    "incremental": Field(
        "learning",
        note=f"{APP_E} tries both, and does not say which gave Fig. 5d",
        default=False,
        words={True: "iPC", False: "plain PC"},
    ),
    "training": Field("query in training"),
    "diagonals": Field("a neuron predicts itself", default=False),
    "descended": Field("γ descends the energy of", default="each row", code="each row"),
    **FIELDS,
}
GRAPHS = Field("graphs for the two queries", "one", APP_E, default="one for each")


def _of(settings: Options, parts: tuple[str, ...], training: str = "") -> list[Setting]:
    return over_grid(
        compare(recipe_options(options, settings), CLASSIFIER)
        for labels, _, options in entries(settings["parts"])
        if labels["part"] in parts
        and labels["method"] == PAPER
        and training in ("", options["training"])
    )


def of_every_run(settings: Options) -> list[Setting]:
    return _of(settings, EVERY_RUN)


def of_both_queries(settings: Options) -> list[Setting]:
    return of_every_run(settings) + compare({}, {"graphs": GRAPHS})


def of_best_setting(settings: Options) -> list[Setting]:
    return _of(settings, ("main",)) + compare({}, {"graphs": GRAPHS})


def of_updates(settings: Options) -> list[Setting]:
    return _of(settings, ("grid",), "interventional")
