"""What Salvatori et al. (2024) say of each setting of their fully connected classifier."""

from ...harness.results import Results
from ...harness.sources import Field, Setting, compare, over_grid
from ...harness.workspace import Options
from .. import PAPER
from .recipes import GRIDS, SWAPPED, Settings

APP_E = "App. E"
CLASSIFIER = {
    "hidden": Field(
        "hidden neurons",
        ([1206], [2000]),
        f"{APP_E} has 2,000 neurons, which may or may not count the image and the label",
        size=True,
    ),
    "epochs": Field("epochs", 20, APP_E, size=True),
    "batch": Field("batch size", 128, APP_E),
    "activation": Field(
        "activation", "relu", f"{APP_E}. §3.2 says that it tried others", words={"relu": "ReLU"}
    ),
    "steps": Field("steps of relaxation, T", (3, 5, 7), f"{APP_E}. Its best is 3"),
    "rate": Field("size of a step, γ", (1, 0.5), f"{APP_E}. Its best is 0.5"),
    "learning_rate": Field(
        "learning rate of Adam, α", (1e-4, 5e-5, 1e-5), f"{APP_E}, which names no best"
    ),
    "incremental": Field(
        "learning",
        (False, True),
        f"{APP_E} tries both and finds iPC the better. It does not say which gave Fig. 5d",
        default=False,
        words={True: "iPC", False: "plain PC"},
    ),
    "training": Field(
        "query in training",
        ("conditional", "interventional"),
        "App. A trains by conditioning. §3.2 intervenes so that the graph need not learn images",
    ),
    "start": Field(
        "start of the free neurons",
        "noise",
        "§2.1. App. F starts its own at zero, and the authors' library makes a forward pass",
        default="zeros",
        words={"noise": "random", "zeros": "zero", "forward": "a forward pass"},
    ),
    "noise": Field("deviation of the random start"),
    "l2": Field(
        "Adam's weight decay", note=f"§3.2 searches for it, and {APP_E} lists no value", default=0
    ),
    "diagonals": Field(
        "a neuron predicts itself",
        note='§3.2 speaks of a prior that "depends on itself", and App. G.2 of self-loops',
        default=False,
    ),
    "biases": Field(
        "biases", False, "Eq. 2. The layers of the authors' library have them", default=True
    ),
    "descended": Field(
        "γ descends the energy of",
        note="The MNIST example of the authors' library sums over the batch",
        code="each row",
        default="each row",
    ),
    "standardise": Field(
        "pixels",
        note="The MNIST example of the authors' library has them in [0, 1]",
        code=False,
        default=False,
        words={True: "standardised", False: "in [0, 1]"},
    ),
    "edges_alone": Field(
        "scale of the first weights",
        default=False,
        words={True: "each edge's own fan-in", False: "each neuron's fan-in"},
    ),
    "products": Field("type of the products", default="float32"),
    "train": Field("training images", note="The last 5,000 of the 60,000 validate"),
}
SCORING = {
    "query": Field(
        "steps of a query",
        ("T", "to the end"),
        f'§2.1 relaxes "until convergence". {APP_E} has only T, which Apps. C and F test with',
        default="T",
    ),
    "graphs": Field("graphs for the two queries", "one", APP_E, default="one"),
    "scored": Field(
        "epoch that is scored", "the last", '§3.2 has the "final" accuracy', default="the last"
    ),
}
# These only say what is recorded.
RECORDING = "looks", "watched", "may_diverge", "queries"


def _options(given: Options, rows: int) -> Options:
    options = {name: value for name, value in given.items() if name not in RECORDING}
    if (rate := options["rate"] * options["batch"]) in CLASSIFIER["rate"].text:
        options |= {"rate": rate, "descended": "a batch's mean"}
    return options | {"train": rows}


def _of(results: Results, *parts: str) -> list[Setting]:
    settings = Settings.of(results)
    return over_grid(
        compare(_options(trial.options, settings.rows), CLASSIFIER | SCORING)
        for trial in settings.planned(method=PAPER)
        if trial.part in parts
    )


def of_every_run(results: Results, reading: str) -> list[Setting]:
    return _of(results, reading, SWAPPED[reading], GRIDS[reading])


def of_best_setting(results: Results, reading: str) -> list[Setting]:
    return _of(results, reading)


def of_both_learnings(results: Results, reading: str) -> list[Setting]:
    return _of(results, reading, SWAPPED[reading])
