"""The chapter's settings in each profile."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Annotated

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Several, Whole
from ...recipes.discovery import (
    DiscoveryMethod,
    Ges,
    GradientSearch,
    IcaLingam,
    Notears,
    PeterClark,
    SortByVariance,
)
from .. import PAPER as PC_GRAPH

method = DiscoveryMethod.of


@dataclass(frozen=True, kw_only=True)
class Searches(ChapterSettings):
    """The methods that find graphs.

    Attributes:
        recipes: The methods, with the options that won their `grid`.
        steps: The PC graph's updates, in place of its recipe's.
    """

    TAKES = {"discovery": "recipes"}

    recipes: dict[str, DiscoveryMethod]
    steps: Count | None = None

    def stepped(self, name: str, method: DiscoveryMethod) -> DiscoveryMethod:
        return method.with_options(steps=self.steps) if name == PC_GRAPH and self.steps else method

    def check_methods(self, settings: Sequence[str]) -> None:
        for name, recipe in self.chosen(self.recipes).items():
            if not any(map(recipe.runs_on, settings)):
                raise ValueError(f"The `only` of {name} names none of {', '.join(settings)}.")


@dataclass(frozen=True, kw_only=True)
class Settings(Searches):
    """The graphs, and the methods of the two protocols. Those of the fair one are the `recipes`.

    Attributes:
        graphs: Kinds of random graph: ER or SF, and the edges for each node.
        seeds: The graphs of each kind and size, under the fair protocol.
        tuning_seeds: Those of the graphs that choose options, and are never reported.
        tuning_nodes: For each method, the sizes of those graphs.
        readings: Versions of the PC graph, which run on those graphs too.
        rerun: The methods of the paper's protocol, which run on the `fresh_seeds`.
    """

    SIZES = "graphs", "nodes", "rows", "seeds", "steps", "methods"

    graphs: Several[Annotated[str, Field(pattern=r"^(ER|SF)[1-9]\d*$")]]
    nodes: Several[Annotated[Count, Field(ge=3, le=200)]]
    rows: Count
    seeds: Count
    tuning_seeds: list[Whole] = field(default_factory=list)
    tuning_nodes: dict[str, list[Count]] = field(default_factory=dict)
    readings: dict[str, DiscoveryMethod] = field(default_factory=dict)
    rerun: dict[str, DiscoveryMethod] = field(default_factory=dict)
    fresh_seeds: Whole = 0

    @property
    def tuned_on(self) -> list[int]:
        return sorted({nodes for sizes in self.tuning_nodes.values() for nodes in sizes})

    def check(self) -> None:
        self.check_methods([f"{kind}-{nodes}" for kind, nodes in product(self.graphs, self.nodes)])
        sizes = self.nodes + self.tuned_on
        if self.rows <= max(sizes):
            raise ValueError(f"`rows` must be more than the {max(sizes)} `nodes`.")
        if PC_GRAPH in self.chosen(self.recipes) and self.rows < 10 * max(sizes):
            raise ValueError(
                f"The {PC_GRAPH} needs 10 `rows` for each of the {max(sizes)} `nodes`."
            )
        for kind in self.graphs:
            # With fewer nodes, the graph would silently lack some of the edges in its name.
            fewest = int(kind[2:]) * (2 if kind.startswith("ER") else 1) + 1
            if min(sizes) < fewest:
                raise ValueError(f"{kind} in `graphs` needs {fewest} `nodes`, not {min(sizes)}.")
        if any(seed < self.seeds + self.fresh_seeds for seed in self.tuning_seeds):
            raise ValueError("`seeds` reaches the tuning seeds, which must not be reported.")


def readings(ours: GradientSearch) -> dict[str, DiscoveryMethod]:
    """From the paper's text to our version. Each adds its change to those before it."""
    # Under Adam, a sum over 128 rows acts as their mean does with priors 128 times as weak.
    printed = replace(ours, signed=True, batch_size=128, start=0.3, l1=3.9e-8, acyclicity=1.5625)
    absolute = replace(printed, signed=False)
    averaged = replace(absolute, l1=5e-6, acyclicity=200)
    from_zero = replace(averaged, start=0)
    return {
        "The text as printed": method(printed),
        "Threshold the absolute weight": method(absolute),
        "Average the energy over the batch": method(averaged),
        "Start the weights at zero": method(from_zero),
        "Take batches of 32": method(replace(from_zero, batch_size=32)),
    }


SEARCH = GradientSearch(steps=12000, batch_size=32)
TUNED = {
    PC_GRAPH: method(SEARCH, grid={"steps": [6000, 12000], "batch_size": [32, 128, 2000]}),
    "NOTEARS": method(Notears(l1=0.01), grid={"l1": [0.003, 0.01, 0.03, 0.1]}),
    "GES": method(Ges(penalty=1), grid={"penalty": [0.5, 1, 2, 4]}),
    "Peter-Clark": method(PeterClark(alpha=0.2), grid={"alpha": [0.001, 0.01, 0.05, 0.2]}),
    "ICA-LiNGAM": method(IcaLingam(threshold=0.3), grid={"threshold": [0, 0.3]}),
    "Sort by variance": method(SortByVariance(threshold=0), grid={"threshold": [0, 0.3]}),
}

PAPER = FULL = Settings(
    limit=1200,
    graphs=["ER1", "ER2", "SF2", "SF4"],
    nodes=[10, 15, 20],
    rows=2000,
    seeds=10,
    recipes=TUNED,
    tuning_seeds=[100, 101, 102],
    # Larger graphs need more steps. The rivals stop by rules of their own.
    tuning_nodes={name: [10] for name in TUNED} | {PC_GRAPH: [10, 20]},
    readings=readings(SEARCH),
    # The paper gives no options for the rivals, so they have the usual defaults. They are slow.
    rerun={
        PC_GRAPH: method(SEARCH),
        "NOTEARS": method(Notears(l1=0.1), seeds=5),
        "GES": method(Ges(penalty=0.5), seeds=5),
        "Peter-Clark": method(PeterClark(alpha=0.05), seeds=5),
        "ICA-LiNGAM": method(IcaLingam(threshold=0.3), seeds=5),
    },
    # The rules on Table 2 were rewritten after the seeds above, so these follow them.
    fresh_seeds=40,
)

QUICK = Settings(
    reduced=True,
    limit=600,
    graphs=["ER2", "SF2"],
    nodes=[10],
    rows=2000,
    seeds=2,
    steps=2000,
    recipes=TUNED,
)
