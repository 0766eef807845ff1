"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Several
from ...recipes.discovery import (
    Cam,
    DirectLingam,
    DiscoveryMethod,
    EmptyGraph,
    Flop,
    OrderSearch,
    Score,
)
from .. import OURS

method = DiscoveryMethod.of

Part = Literal["tiers", "pairs", "simulated pairs", "Sachs"]
PARTS = TIERS, PAIRS, SIMULATED, SACHS = get_args(Part)


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The data sets, and the methods.

    Attributes:
        every: One in every so many of the Tübingen pairs is run.
        seeds: The number of simulated pairs.
        rows: Those of the simulated pairs, in turn.
        recipes: Only one that is marked `as_read` takes labels. The others get their codes.
    """

    SIZES = "datasets", "every", "seeds", "rows", "methods"

    datasets: Several[Part] = field(default_factory=lambda: [*PARTS])
    every: Count
    seeds: Count
    rows: Several[Annotated[Count, Field(ge=50)]]
    recipes: dict[str, DiscoveryMethod]

    def check(self) -> None:
        for name, own in self.recipes.items():
            own.check_only(name, PARTS)
        running = self.running()
        for name in self.methods or ():
            if not any(map(self.recipes[name].runs_on, running)):
                raise ValueError(f"{name} of `methods` runs on none of the `datasets`.")
        for part in self.changed.get("datasets", ()):
            if part not in running:
                raise ValueError(f"None of the `methods` runs on {part!r} of `datasets`.")
        for size, part in {"every": PAIRS, "seeds": SIMULATED, "rows": SIMULATED}.items():
            if size in self.changed and part not in running:
                raise ValueError(f"`{size}` is for the {part}, on which nothing runs.")
        if len(self.changed.get("rows", ())) > self.seeds:
            raise ValueError("`rows` has more sizes than there are `seeds` to take them in turn.")

    def running(self) -> list[str]:
        """Return the chosen data sets on which a chosen method runs."""
        methods = self.chosen(self.recipes).values()
        return [part for part in self.datasets if any(own.runs_on(part) for own in methods)]


REAL, GRAPHS = [TIERS, PAIRS, SACHS], [TIERS, SACHS]
SEARCH = method(OrderSearch(), as_read=True, interventions=True)
# Nothing is tuned here. A rival has the options that won on the leaderboard's messy tables.
METHODS = {
    OURS: SEARCH,
    "No assumptions": replace(SEARCH.with_options(method="order", assumptions=[]), only=GRAPHS),
    "FLOP": method(Flop(restarts=50, penalty=1.5, columns="ranks"), only=GRAPHS),
    "DirectLiNGAM": method(DirectLingam(threshold=0.1, columns="standardised"), only=REAL),
    "CAM": method(Cam(columns="ranks"), only=REAL),
    "CAM, no ranks": method(Cam(columns="standardised"), only=REAL),
    "SCORE": method(
        Score(normalize_var=False, alpha=1e-12, knots=5, columns="standardised"), only=GRAPHS
    ),
    "Empty graph": method(EmptyGraph(), only=[SACHS]),
}

PAPER = FULL = Settings(limit=600, every=1, seeds=200, rows=[150, 400, 1000, 4000], recipes=METHODS)

QUICK = replace(
    FULL,
    reduced=True,
    limit=120,
    every=4,
    seeds=10,
    recipes={name: METHODS[name] for name in (OURS, "CAM", "Empty graph")},
)
