"""What Salvatori et al. (2024) say of each setting of their six clusters."""

from ...harness.results import Results
from ...harness.sources import Field, Setting, compare, merged, over_grid
from ...harness.workspace import Options
from . import L1_ALONE, NEGATIVES
from .recipes import Settings
from .scoring import FIELDS, recipe_options

APP_G = "App. G.2"
EPOCHS = 250
NAMES = {
    "rate": "size of a step, γ",
    "learning_rate": "learning rate of the weights, α",
    "structure.learning_rate": "learning rate of the adjacency, β",
    "structure.l1": "weight of the L1 penalty, ω",
    "structure.acyclicity": "weight of the penalty on cycles, η",
    "negatives": "share of wrong labels",
    "value_decay": "decay of the neurons' values",
}
# Table 3, in the order of `NAMES`, by whether it trains on wrong labels and whether on clothes.
TABLE_3 = {
    (False, False): (0.5, 4e-5, 2e-5, 8e-4, 40, 0, 0),
    (False, True): (0.3, 3e-5, 5e-5, 1e-3, 20, 0, 0),
    (True, False): (0.8, 1e-4, 8e-5, 0.05, 0, 0.1, 0.001),
    (True, True): (0.5, 1e-4, 8e-5, 0.05, 0, 0.2, 0.001),
}
CLUSTERS = {
    "epochs": Field(
        "epochs", EPOCHS, "Fig. 5b. The paper gives no other length", size=True, or_more=True
    ),
    "batch": Field("batch size", 512, APP_G),
    "steps": Field("steps of relaxation, T", 32, APP_G),
    "activation": Field("activation", "gelu", APP_G, words={"gelu": "GELU"}),
    "layers": Field(
        "place of the activation",
        (True, False),
        f"{APP_G} makes each edge a layer with a GELU; Eq. 2 activates the edge's source",
        default=False,
        words={True: "after the weights", False: "before them"},
    ),
    "pixels activated": Field(
        "the activation applies to pixels",
        True,
        "Eq. 2. Standardised pixels would lose their negative half",
    ),
    "structure.into_images": Field(
        "edges into the image",
        True,
        f'{APP_G} joins "each ordered pair"',
        default=True,
        words={True: "kept", False: "removed"},
    ),
    "diagonals": Field(
        "a neuron's edge to itself",
        True,
        f"{APP_G}: a cluster's edge to itself is a whole layer",
        words={True: "kept", False: "removed"},
    ),
    "gaussian prior": Field(
        "Gaussian prior on the adjacency",
        (True, False),
        f"§4.1 adds three priors; the loss of {APP_G} has only the other two",
        default=False,
    ),
    "halved": Field(
        "the label's error in Eq. 14",
        False,
        "Eq. 14. In the authors' library a node's energy is ½‖e‖²",
        words={True: "½‖e‖²", False: "‖e‖²"},
    ),
    "aim": Field("error that a wrong label aims at, k", 1, "Table 3"),
    "incremental": Field(
        "learning",
        note="Algorithm 1 is plain PC, and Apps. E and F use iPC",
        default=False,
        words={True: "iPC", False: "plain PC"},
    ),
    "structure.start": Field("first adjacency", default=1),
    "structure.memory": Field("Adam's β₂ for the adjacency", default=0.999),
    "structure.summed_rows": Field("rows whose energy the priors are set against", default=1),
    "threshold": Field("threshold on edges"),
    **FIELDS,
}
FINE_TUNING = {
    f"fine_tuning.{key}": Field(f"fine-tuning: {name}")
    for key, name in {
        "threshold": "threshold on edges",
        "start": "start of the free neurons",
        "batch": "batch size",
        "epochs": "epochs",
        "steps": "steps of relaxation",
        "rate": "size of a step",
        "learning_rate": "learning rate",
        "anneal": "annealed",
    }.items()
}


def _paper(method: str, data: str, part: str) -> dict[str, Field]:
    hidden = [128] * (3 if data == "2-mnist" else 4)
    rows = [TABLE_3[method.startswith(NEGATIVES), data == "fashion-mnist"]]
    note = "Table 3"
    if method == L1_ALONE:
        rows, note = [TABLE_3[False, False], TABLE_3[True, False]], "Either row of Table 3"
    fields = {
        key: Field(name, tuple(dict.fromkeys(values)), note, default=0)
        for (key, name), *values in zip(NAMES.items(), *rows, strict=True)
    }
    if part == "sweep":
        fields["structure.l1"] = Field(
            NAMES["structure.l1"], note="The paper does not list its own"
        )
    note = f"{APP_G}. §4.1 says that it takes the model of §3, which has 2,000 neurons"
    clusters = Field("neurons of the hidden clusters", hidden, note, size=True)
    return {"hidden": clusters} | fields | CLUSTERS | FINE_TUNING


def _options(options: Options, settings: Settings, fine_tuned: bool) -> Options:
    own = recipe_options(options, settings)
    own["threshold"] = settings.threshold
    own["diagonals"] = own.get("diagonals", False) or own.get("layers", False)
    if own.get("negatives"):
        own |= {"halved": own.get("halved", False), "aim": 1}
    if not own.get("layers"):
        own["pixels activated"] = not own.get("standardise")
    tuning = own.pop("fine_tuning", {})
    kept = {key: value for key, value in tuning.items() if fine_tuned and key != "looks"}
    return own | {"fine_tuning": kept}


def recipe(
    results: Results, runs: list[tuple[str, str, str]], fine_tuned: bool = False
) -> list[Setting]:
    """Return the one recipe of these runs, each named by its part, method and data set."""
    recipes: dict[str, dict[str, list[list[Setting]]]] = {}
    settings = Settings.of(results)
    for part, method, data, *_, options in settings.planned():
        if (part, method, data) in runs:
            own = compare(_options(options, settings, fine_tuned), _paper(method, data, part))
            name = f"{method}, in the sweep" if part == "sweep" else method
            recipes.setdefault(name, {}).setdefault(data, []).append(own)
    return merged(
        {
            name: merged({data: over_grid(grid) for data, grid in by_data.items()})
            for name, by_data in recipes.items()
        }
    )
