"""The second paper's claims are judged twice by one rule: under its protocol, and a fair one."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from ..harness.pages import text as names
from ..harness.results import Results
from ..harness.sources import Field, Setting
from ..harness.verdicts import Claim, Judgement
from . import FAIR, PUBLISHED

# The part of a chapter that goes from the paper's text to the authors' code, a choice at a time.
CHOICES = "choices"
# What the book calls each protocol.
SHOWN = {PUBLISHED: names.RERUN, FAIR: names.FAIR}
SECTION = "§5.1"
# What Russo and Toni (2022) say of every network. Their code is their protocol.
NETWORK = {
    "size": Field(
        "hidden layers",
        "text",
        f"{SECTION}. The code's two networks each have a layer more than the paper's",
        words={"text": "three", "large": "four", "small": "two"},
    ),
    "epochs": Field("most epochs", 1000, SECTION, code=999, default=999, size=True),
    "patience": Field("epochs of patience", 50, SECTION, code=51, default=51),
    "warm_up": Field("epochs before stopping is allowed", code=50, default=50),
    "batch": Field("batch size", code=32, default=32),
    "loss": Field("weight of the sparsity loss", code=5, default=5),
    "start": Field(
        "first weights",
        code="authors",
        default="authors",
        words={"authors": "N(0, 1), alike in all sub-networks"},
    ),
    "moments": Field("Adam's moments kept at injection", code=True, default=True),
    "order": Field(
        "order of the rows", note="Their code draws each batch afresh", default="shuffled by epoch"
    ),
    "epsilon": Field(
        "Adam's ε is added", note="TensorFlow adds it before", default="after the bias correction"
    ),
}
HEAD_START = {
    True: "a network that saw more rows, and stopped on the test rows",
    False: "the network that the other arm starts from",
}


def both_protocols(
    about: tuple[str, str, str, str],
    rule: Callable[[Results], Judgement],
    runs: Callable[[Results, str], pd.DataFrame],
    recipe: Callable[[Results, str], list[Setting]],
    hours_at_size: Callable[[Results, str], float] | None = None,
) -> Claim:
    """`about` is the claim's id, place, text and published result. The functions get a protocol."""

    def under(protocol: str) -> Claim:
        return Claim(
            *about,
            rule,
            "Injected",
            lambda results: runs(results, protocol),
            lambda results: recipe(results, protocol),
            hours_at_size and (lambda results: hours_at_size(results, protocol)),
        )

    return replace(under(PUBLISHED), fair=replace(under(FAIR), id=f"{about[0]}-fair"))
