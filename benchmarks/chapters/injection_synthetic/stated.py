"""What Russo and Toni (2022), and their code, say of each setting of the synthetic experiment."""

from dataclasses import replace

from ...harness.results import Results
from ...harness.sources import Field, Setting, compare
from .. import PUBLISHED
from ..protocols import HEAD_START, NETWORK, SECTION
from .recipes import Settings

FIELDS = NETWORK | {
    "size": replace(NETWORK["size"], code="large"),
    "learning_rate": Field("learning rate", 1e-3, SECTION, default=1e-3),
    "draw": Field(
        "seed of the first weights",
        ("one for all graphs", "one for each graph"),
        f'{SECTION} seeds all networks "identically", which may mean the arms of one graph, as '
        "here. Their code always takes seed 0",
        default="one for each graph",
    ),
    "link": Field(
        "link of the simulated data",
        note="A sigmoid was meant, and the code lacks a bracket",
        code="released",
        words={"released": "1 + exp(−x)"},
    ),
    "graphs": Field(
        "graphs", "random", f"{SECTION}. The released script repeats one graph", default="random"
    ),
    "noise": Field(
        "noise columns, where there are any",
        "a fifth more",
        "§5.2. The released script adds none",
        default="a fifth more",
    ),
    "test_rows": Field("test rows", code=20000),
    "head_start": Field("Injected starts from", code=True, words=HEAD_START),
    "oracle": Field(
        "threshold τ",
        True,
        "§5.2",
        words={True: "best against the true graph", False: "chosen on validation rows"},
    ),
    "credit_known": Field("recall counts the given edges", True, "§5.2"),
}


def recipe(results: Results, protocol: str) -> list[Setting]:
    settings, theirs = Settings.of(results), protocol == PUBLISHED
    group = settings.sized(settings.groups[0])[0]
    options = group.network.options() | {"link": group.link, "test_rows": settings.test_rows}
    options |= {"oracle": theirs, "credit_known": theirs}
    return compare(options | {"head_start": theirs and group.head_start}, FIELDS)
