"""The chapter's settings in each profile."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Several
from ...recipes.queries import CausalModel, DoWhy, LeastSquares, QueryMethod
from .. import OURS

LALONDE, IHDP, TUNNEL, COVERAGE = "LaLonde", "IHDP", "light tunnel", "coverage"
NO_CHANGE = "No change"

Study = Literal["LaLonde", "IHDP", "light tunnel", "coverage"]

method = QueryMethod.of


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The studies, and the methods.

    Attributes:
        controls: LaLonde's groups of controls.
        replications: IHDP's files of simulated outcomes.
        tunnel_rows: The rows of the light tunnel's reference run that a model learns from.
        links: The kinds of simulated study, for `coverage`.
        rows: The rows of each simulated study.
        seeds: The simulated studies of each kind.
        baselines: For each, how it fits an arm of LaLonde and IHDP.
    """

    SIZES = "studies", "controls", "replications", "tunnel_rows", "rows", "seeds", "methods"
    TAKES = {"queries": "recipes"}

    studies: Several[Study]
    controls: Several[Literal["experimental", "CPS", "PSID"]]
    replications: Annotated[Count, Field(le=10)]
    tunnel_rows: Annotated[Count, Field(le=10_000)]
    links: Several[Literal["linear", "non-linear"]]
    rows: Count
    seeds: Count
    recipes: dict[str, QueryMethod]
    baselines: dict[str, Literal["arms", "raw"]]

    def check(self) -> None:
        for name, recipe in self.recipes.items():
            if name in (*self.baselines, NO_CHANGE):
                raise ValueError(f"It already has {name}. Choose a new name.")
            recipe.check_only(name, [LALONDE, IHDP, TUNNEL])
        for name, studies in self.chosen(self._studies_of_methods()).items():
            if self.methods and not studies:
                raise ValueError(f"`methods` has {name!r}, which runs on none of these `studies`.")

    def methods_on(self, study: str) -> list[str]:
        chosen = self.chosen(self._studies_of_methods())
        return [name for name, studies in chosen.items() if study in studies]

    def _studies_of_methods(self) -> dict[str, set[str]]:
        able = {
            name: recipe.only or [LALONDE, IHDP, TUNNEL] for name, recipe in self.recipes.items()
        }
        able[OURS] = [*able[OURS], COVERAGE]  # Only ours gives intervals.
        able |= {name: [LALONDE, IHDP] for name in self.baselines} | {NO_CHANGE: [TUNNEL]}
        return {name: {*studies} & {*self.studies} for name, studies in able.items()}


PAPER = FULL = Settings(
    limit=1800,
    studies=[*get_args(Study)],
    controls=["experimental", "CPS", "PSID"],
    replications=10,
    tunnel_rows=10_000,
    links=["linear", "non-linear"],
    rows=1000,
    seeds=200,
    recipes={
        OURS: method(CausalModel()),
        "DoWhy": method(DoWhy()),
        "DoWhy, more models": method(DoWhy(quality="BETTER"), only=[IHDP]),
        "One regression": method(LeastSquares()),
    },
    baselines={"A regression for each arm": "arms", "Raw difference": "raw"},
)

QUICK = replace(
    FULL,
    reduced=True,
    limit=300,
    replications=2,
    tunnel_rows=1000,
    rows=500,
    seeds=4,
    recipes={name: FULL.recipes[name] for name in (OURS, "One regression")},
)
