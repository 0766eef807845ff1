"""Four textbook studies, each with the graph and the covariates that its authors use."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from .designs import Question

NHEFS_NUMBERS = ["sex", "race", "age", "smokeintensity", "smokeyrs", "wt71"]
NHEFS_CATEGORIES = ["education", "exercise", "active"]
CARD = ["exper", "black", "south", "married", "smsa"]
DARFUR = ["age", "farmer_dar", "herder_dar", "pastvoted", "hhsize_darfur", "female", "village"]
STEP = {"control": 0, "treated": 1}


def question(name: str, folder: Path) -> Question:
    """`name` is a study, perhaps with a variant after a colon. `folder` holds Darfur's file."""
    study, _, variant = name.partition(": ")
    if study == "Darfur":
        return _darfur(variant, folder)
    return {"NHEFS": _nhefs, "Card": _card, "Thornton": _thornton}[study](variant)


def _nhefs(variant: str) -> Question:
    """Does quitting smoking add weight? Hernán and Robins (2020), chapters 12 to 14."""
    from causaldata import nhefs

    covariates = [*NHEFS_NUMBERS, *NHEFS_CATEGORIES]
    outcome = "death" if variant == "death" else "wt82_71"
    table = nhefs.load_pandas().data[[*covariates, "qsmk", outcome]].astype(float)
    more: dict[str, dict] = {
        "men": {"given": {"sex": 0}},
        "women": {"given": {"sex": 1}},
        "death": {"scale": "ratio"},
    }
    kinds = dict.fromkeys(NHEFS_CATEGORIES, "category")
    effect = STEP | more.get(variant, {})
    return Question(table, covariates, "qsmk", outcome, kinds=kinds, effect=effect)


def _card(variant: str) -> Question:
    """What does a year of school add to the log wage? Card (1995)."""
    from causaldata import close_college

    table = close_college.load_pandas().data.astype(float)
    years = {"control": 12, "treated": 13}
    found = Question(table, CARD, "educ", "lwage", "ability", "nearc4", effect=years)
    return replace(found, instrument=None) if variant == "no instrument" else found


def _darfur(variant: str, folder: Path) -> Question:
    """Does being harmed make a refugee want peace? Hazlett (2020)."""
    table = pd.read_csv(folder / "darfur.csv")[[*DARFUR, "directlyharmed", "peacefactor"]]
    if variant == "codes":
        table["village"] = pd.factorize(table.village, sort=True)[0] + 1
    return Question(table, DARFUR, "directlyharmed", "peacefactor", effect=STEP)


def _thornton(variant: str) -> Question:
    """Does a small payment make people collect an HIV test's result? Thornton (2008)."""
    from causaldata import thornton_hiv

    table = thornton_hiv.load_pandas().data[["villnum", "any", "got"]].astype(float)
    return Question(table, [], "any", "got", cluster="villnum", effect=STEP)
