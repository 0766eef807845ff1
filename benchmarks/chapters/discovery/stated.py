"""What Salvatori et al. (2024) say of each setting of their search for graphs."""

from ...harness.grids import describe
from ...harness.results import Results
from ...harness.sources import Field, Setting, compare
from ...harness.verdicts import AS_STATED
from .. import PAPER
from .recipes import Settings

APP_G = "App. G.1"
RIVALS = ("NOTEARS", "GES", "Peter-Clark", "ICA-LiNGAM")
CHOSEN = "As stated, that of App. C. Otherwise tuned, on graphs that enter no verdict"
SEARCH = {
    "learning_rate": Field("learning rate of the search, α", 5e-3, APP_G, default=5e-3),
    "l1": Field("weight of the L1 penalty", 5e-6, APP_G, default=5e-6),
    "acyclicity": Field("weight of the penalty on cycles", 200, APP_G, default=200),
    "threshold": Field("threshold on edges", 0.3, APP_G, default=0.3),
    "signed": Field(
        "what is thresholded",
        (True, False),
        f"{APP_G} prints the signed weight, and says that it follows NOTEARS, which takes its "
        "size. Only the size can give Table 2, since half of the true weights are negative",
        default=False,
        words={True: "the signed weight", False: "the absolute weight"},
    ),
    "cycles": Field("a cycle that passes the threshold", default="loses its weakest edge"),
    "decay": Field("AdamW's weight decay in the search", default=1e-4),
    "relaxation": Field(
        "steps of relaxation in the search",
        16,
        f"{APP_G}. Every node is clamped, so they would move nothing at any γ, and are skipped",
        default=16,
    ),
    "steps": Field("updates of the search", note=CHOSEN),
    "batch_size": Field("rows in a batch of the search", note=CHOSEN),
    "summed": Field("energy of a batch", default=False, words={False: "its mean", True: "its sum"}),
    "start": Field("first weights of the search, within ±", default=0),
    "centred": Field("columns are centred", default=True),
}
DATA = {
    "rows": Field("rows", 2000, APP_G, size=True),
    "nodes": Field("nodes", [10, 15, 20], APP_G),
    "graphs": Field("kinds of graph", ["ER1", "ER2", "SF2", "SF4"], APP_G),
    "seeds": Field(
        "graphs", note="Table 2's spreads suggest that its seeds share one", default="one a seed"
    ),
}
REVERSAL = Field(
    "wrong edges in a reversed one", (1, 2), f"The formula of {APP_G} has both", default=1
)
SCORING = {
    "undirected": Field("a rival's undirected edge", default="is right if either direction is"),
    "rivals' cycles": Field("a rival's cycles", default="stay"),
}


def of_weights(results: Results, reading: str) -> list[Setting]:
    settings = Settings.of(results)
    data = {"rows": settings.rows, "nodes": settings.nodes, "graphs": settings.graphs}
    best = (settings.rerun or settings.recipes)[PAPER]
    method = settings.as_stated if reading == AS_STATED else best
    return compare(settings.stepped(PAPER, method).options | data, SEARCH | DATA) if method else []


def of_table_2(results: Results, reading: str) -> list[Setting]:
    return of_weights(results, reading) + compare({}, {"reversal": REVERSAL})


def of_comparison(results: Results, reading: str) -> list[Setting]:
    methods = (settings := Settings.of(results)).rerun or settings.recipes
    options = {name: describe(methods[name].options) for name in RIVALS}
    note = "Its usual default" if settings.rerun else "Tuned"
    fields = {name: Field(name, note=note) for name in options}
    return of_table_2(results, reading) + compare(options, fields | SCORING)
