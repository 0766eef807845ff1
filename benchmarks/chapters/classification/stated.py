"""What Salvatori et al. (2024) say of each setting of their fully connected classifier."""

from ...harness.results import Results
from ...harness.sources import Field, Setting, compare, over_grid
from .. import PAPER
from ..classifiers import FIELDS, recipe_options
from .recipes import Settings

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


def _of(results: Results, parts: tuple[str, ...], training: str = "") -> list[Setting]:
    settings = Settings.of(results)
    return over_grid(
        compare(recipe_options(trial.options, settings), CLASSIFIER)
        for trial in settings.planned(method=PAPER)
        if trial.part in parts and training in ("", trial.options["training"])
    )


def of_every_run(results: Results) -> list[Setting]:
    return _of(results, EVERY_RUN)


def of_both_queries(results: Results) -> list[Setting]:
    return of_every_run(results) + compare({}, {"graphs": GRAPHS})


def of_best_setting(results: Results) -> list[Setting]:
    return _of(results, ("main",)) + compare({}, {"graphs": GRAPHS})


def of_updates(results: Results) -> list[Setting]:
    return _of(results, ("grid",), "interventional")
