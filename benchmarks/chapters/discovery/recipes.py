"""The chapter's settings in each profile."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf
from typing import Annotated

from pydantic import Field

from ...harness.grids import describe, sample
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
        readings: A sample of the PC graph's open settings, which runs on those graphs too.
        rerun: The methods of the paper's protocol, with the PC graph at our best reading.
        as_stated: The PC graph with its open settings from its authors, on the same graphs.
        fresh_seeds: How many of those graphs there are of each kind and size, from `first_fresh`.
            With none, those of the fair protocol stand in.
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
    as_stated: DiscoveryMethod | None = None
    fresh_seeds: Whole = 0
    first_fresh: Whole = 200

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
        if self.seeds > min([*self.tuning_seeds, self.first_fresh if self.fresh_seeds else inf]):
            raise ValueError("`seeds` reaches those of the tuning, or those behind the verdicts.")


SEARCH = GradientSearch(steps=12000, batch_size=32)
# What App. G.1 states is spelt out, so that a registration fixes it.
BEST = replace(
    SEARCH, learning_rate=5e-3, l1=5e-6, acyclicity=200, threshold=0.3, keeps_cycles=True
)
# App. C's batches and its 1,000 epochs, and the start of one author's notebooks (pcx, 3cc5e7d).
UNTUNED = replace(BEST, steps=16000, batch_size=128, start="1/√nodes")
OPEN_SETTINGS = {
    "steps": [3000, 6000, 12000, 24000],
    "batch_size": [32, 128, 512, 2000],
    "summed": [False, True],
    "start": [0, 0.1, 0.3, 1],
}
READINGS = {
    describe(point): method(replace(BEST, **point))
    for point in sample(OPEN_SETTINGS, 48, "discovery")
}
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
    readings=READINGS,
    # The paper gives no options for the rivals, so they have the usual defaults. They are slow,
    # and get the ten seeds that it states.
    rerun={
        PC_GRAPH: method(BEST),
        "NOTEARS": method(Notears(l1=0.1), seeds=10),
        "GES": method(Ges(penalty=0.5), seeds=10),
        "Peter-Clark": method(PeterClark(alpha=0.05), seeds=10),
        "ICA-LiNGAM": method(IcaLingam(threshold=0.3), seeds=10),
    },
    as_stated=method(UNTUNED),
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
    as_stated=method(UNTUNED),
)
