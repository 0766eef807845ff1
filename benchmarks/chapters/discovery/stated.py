"""What Salvatori et al. (2024) say of each setting of their search for graphs."""

from ...harness.grids import describe
from ...harness.results import Results
from ...harness.sources import Field, Setting, compare
from ...harness.verdicts import AS_STATED
from .. import PAPER
from .recipes import Settings

APP_G = "App. G.1"
RIVALS = ("NOTEARS", "GES", "Peter-Clark", "ICA-LiNGAM")
TUNED = "Our best reading tunes it, on graphs that enter no verdict"
NOTEBOOKS = (
    "As stated, it follows one author's later notebooks (pcx, 3cc5e7d). By then we had tried "
    "others, on graphs that enter no verdict"
)
SEARCH = {
    "learning_rate": Field("learning rate of the search, α", 5e-3, APP_G, default=5e-3),
    "l1": Field("weight of the L1 penalty", 5e-6, APP_G, default=5e-6),
    "acyclicity": Field("weight of the penalty on cycles", 200, APP_G, default=200),
    "threshold": Field("threshold on edges", 0.3, APP_G, default=0.3),
    "signed": Field(
        "what is thresholded",
        (True, False),
        f"{APP_G} prints the signed weight, and says that it follows NOTEARS, which takes the "
        "absolute value. Only that can give Table 2, since half of NOTEARS's weights are negative",
        default=False,
        words={True: "the signed weight", False: "the absolute weight"},
    ),
    "keeps_cycles": Field(
        "a cycle that passes the threshold",
        True,
        f"{APP_G} makes the graph by the threshold alone",
        default=False,
        words={True: "stays", False: "loses its weakest edge"},
    ),
    "diagonal": Field("a node's edge to itself", default="is held at 0"),
    "half": Field(
        "energy of a row",
        ("half its squared error", "its squared error"),
        "Eq. 3 has no ½, but the updates of App. A and the authors' library do",
        default="half its squared error",
    ),
    "decay": Field("AdamW's weight decay in the search", default=1e-4),
    "relaxation": Field(
        "steps of relaxation in the search",
        16,
        f"{APP_G}. Every node is clamped, so they would move nothing at any γ, and are skipped",
        default=16,
    ),
    "steps": Field(
        "updates of the search", note=f"As stated, App. C's 1,000 epochs on 2,000 rows. {TUNED}"
    ),
    "batch_size": Field(
        "rows in a batch of the search, drawn with replacement",
        note=f"As stated, App. C's. {TUNED}",
    ),
    "summed": Field(
        "energy of a batch",
        note=NOTEBOOKS,
        default=False,
        words={False: "its mean", True: "its sum"},
    ),
    "start": Field("largest first weight of the search", note=NOTEBOOKS, default=0),
    "centred": Field("columns are centred", default=True),
}
DATA = {
    "rows": Field("rows", 2000, APP_G, size=True),
    "nodes": Field("nodes", [10, 15, 20], APP_G),
    "graphs": Field("kinds of graph", ["ER1", "ER2", "SF2", "SF4"], APP_G),
    "weights": Field(
        "true weights", "±[0.5, 2]", f"{APP_G} takes NOTEARS's data", default="±[0.5, 2]"
    ),
    "seeds": Field(
        "graphs",
        note="Table 2 has ten seeds, whose spreads suggest that they share a graph. We have ten "
        "for each rival and for the weights' curves, and 40 for the PC graph's scores",
        default="one a seed",
    ),
}
MEASURING = {
    "reversal": Field(
        "what a reversed edge adds to the SHD",
        (1, 2),
        f"{APP_G} prints two formulas, of which one gives 1 and the other 2",
        default=1,
    ),
    "rates": Field(
        "FDR, FPR and F1",
        ("as printed", "as in NOTEARS's code"),
        f"{APP_G} prints formulas, and follows NOTEARS. Only its code gives Table 2's FPRs above 1",
        default="as in NOTEARS's code",
    ),
}
DEFAULTS = {
    "NOTEARS": "gCastle's, with its default",
    "GES": "causal-learn's, with the plain BIC",
    "Peter-Clark": "causal-learn's, with its default",
    "ICA-LiNGAM": "causal-learn's, with the paper's threshold, which is also gCastle's default",
}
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
    return of_weights(results, reading) + compare({}, MEASURING)


def of_comparison(results: Results, reading: str) -> list[Setting]:
    methods = (settings := Settings.of(results)).rerun or settings.recipes
    options = {name: describe(methods[name].options) for name in RIVALS}
    fields = {
        name: Field(name, note=DEFAULTS[name] if settings.rerun else "Tuned") for name in options
    }
    return of_table_2(results, reading) + compare(options, fields | SCORING)
