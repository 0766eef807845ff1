"""What Salvatori et al. (2024) say of each setting of their causal models."""

from math import ceil

from ...harness.results import Results
from ...harness.sources import Field, Setting, compare
from ...harness.verdicts import AS_STATED
from ...harness.workspace import Options
from .recipes import APPENDIX_C, Settings, SmallModels

APP_C = "App. C"
FITTING = {
    "rows": Field("training rows", 3000, APP_C, size=True),
    "epochs": Field("epochs", 1000, APP_C, default=1000, size=True),
    "batch_size": Field(
        "batch size", 128, f"{APP_C}. The library shares the rows evenly among the batches"
    ),
    "steps": Field("steps of relaxation in training, T", 8, APP_C, default=8),
    "rate": Field("size of a step in training, γ", 3e-3, APP_C, default=3e-3),
    "learning_rate": Field("learning rate of AdamW, α", 8e-3, APP_C, default=8e-3),
    "weight_decay": Field("weight decay", 1e-4, APP_C, default=1e-4),
    "hidden": Field(
        "hidden layers of ELUs in a non-linear equation", [16, 16], APP_C, default=[16, 16]
    ),
    "values": Field(
        "values of the variables while the weights learn",
        ("the data", "inferred"),
        f"{APP_C} puts what the equations give in the data's place, once the noise is inferred. "
        "Algorithm 1 updates the weights before that. After it they would have no error to learn "
        "from",
        default="the data",
    ),
    "start": Field(
        "start of the free nodes",
        "random",
        "§2.1, which gives no scale. As stated, we take N(0, 1). The authors' library starts a "
        "node at its prediction",
        default="their prediction",
    ),
}
QUERYING = {
    "test steps": Field(
        "steps of a query",
        8,
        f'{APP_C} takes 8 steps of γ "during training and testing"; §2.1 says "until convergence"',
        default="to the end",
    ),
    "exogenous error": Field(
        "variance of the noise nodes in abduction",
        1,
        "§2 gives every node a variance of 1. An infinite one drops that node's own error",
        default="infinite",
    ),
    "shifts": Field(
        "values that are set, in deviations from the mean",
        [-1, -0.5, -0.1, 0, 0.1, 0.5, 1],
        APP_C,
    ),
    "test_rows": Field("test rows"),
}
MODELS = {
    "weights": Field("weights of the linear models", default="after VACA's"),
    "noise's edge": Field(
        "weight from a variable's noise to it",
        ("learned", "1"),
        f"{APP_C} has a layer there. App. D adds the noise as it is, and has no more parameters "
        "than the true equations",
        default="1",
    ),
    "noise": Field("noise", default="N(0, 1), or in linear models a drawn mean and deviation"),
}
PROPOSITION = {
    "nodes": Field("nodes of the random graphs"),
    "rows": Field("rows of a query"),
    "steps": Field("steps of relaxation"),
}


def fitting_options(settings: SmallModels, reading: str) -> Options:
    options = settings.under(reading).options | settings.row_counts | {"shifts": settings.shifts}
    if reading == AS_STATED:
        return options | {"start": "random", "test steps": options["steps"], "exogenous error": 1}
    del options["recipe"]
    return options | {"batch_size": settings.rows / ceil(settings.rows / APPENDIX_C.batch_size)}


def of_queries(results: Results, reading: str) -> list[Setting]:
    return compare(fitting_options(Settings.of(results), reading), FITTING | QUERYING | MODELS)


def of_abduction(results: Results, reading: str) -> list[Setting]:
    return [each for each in of_queries(results, reading) if each.name != QUERYING["shifts"].name]


def of_proposition(results: Results) -> list[Setting]:
    proposition = Settings.of(results).proposition
    return compare({name: getattr(proposition, name) for name in PROPOSITION}, PROPOSITION)
