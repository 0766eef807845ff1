"""What Russo and Toni (2022), and their code, say of each setting on the real tables."""

from dataclasses import replace

from ...harness.results import Results
from ...harness.sources import Field, Setting, compare, merged
from .. import PUBLISHED
from ..protocols import HEAD_START, NETWORK, SECTION
from .recipes import Settings

# For each table: τ (App. C.1), the script's rates for N ≤ 200, ≤ 500 and more, and the largest N.
THEIRS = {
    "adult": (0.08, [1e-3, 5e-4, 1e-4], 20000),
    "heloc": (0.004, [0.075, 0.005, 0.001], 10000),
    "boston": (0.13, [0.001, 0.001, 0.001], 500),
    "california": (0.05, [0.0012, 0.0012, 0.001], 20000),
}
STATED_RATES = [0.001] * 3
# The script runs this N in place of the largest.
RUN = {"heloc": 8000}
FIELDS = NETWORK | {
    "size": replace(NETWORK["size"], code="small"),
    "draw": Field("seed of the first weights", code=0),
    "head start": Field("Injected starts from", code=True, words=HEAD_START),
    "trains once": Field("CASTLE trains once, and the others twice", code=True),
    "unscaled": Field(
        "columns", True, "App. C", words={True: "as they are", False: "standardised"}
    ),
    "first rows": Field("the N rows", code=True, words={True: "the first", False: "random"}),
    "duplicates": Field("Adult is balanced with replacement", code=True),
    "ranked": Field(
        "the AUC ranks the rows by",
        note="Their probabilities round to 0 or 1 on unscaled columns, so that many rows tie",
        code="the probability",
    ),
    "splits": Field(
        "splits",
        "nested 5-fold",
        f"{SECTION}. Theirs have five inner folds in each fold, which share one head start. "
        "Ours train on as many rows, and every five runs have a new partition",
        default="repeated 5-fold",
    ),
}


def recipe(results: Results, protocol: str, tables: tuple[str, ...]) -> list[Setting]:
    settings, theirs, recipes = (
        Settings.of(results),
        protocol == PUBLISHED,
        dict[str, list[Setting]](),
    )
    flaws = dict.fromkeys(["head start", "trains once", "unscaled", "first rows"], theirs)
    for name in (name for name in settings.datasets if name in tables):
        own, (threshold, rates, largest) = settings.table(name), THEIRS[name]
        paper = FIELDS | {
            "rates": Field("learning rates, by N", STATED_RATES, SECTION, code=rates),
            "threshold": Field("threshold τ", threshold, "App. C.1. It was chosen on test scores"),
            "largest": Field("largest N", largest, "Table 1", code=RUN.get(name), size=True),
        }
        options = settings.trained(settings.network).options() | flaws | {"largest": own.largest}
        options["rates"] = [*own.rates] if theirs else STATED_RATES
        options["threshold"] = own.threshold if theirs else "chosen on validation rows"
        options["duplicates"] = theirs if name == "adult" else None
        options["ranked"] = "the log-odds" if name in ("adult", "heloc") else None
        recipes[name] = compare(options, paper)
    return merged(recipes)
