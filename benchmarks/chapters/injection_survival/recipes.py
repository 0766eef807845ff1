"""The chapter's settings in each profile."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Positive, Several
from ...recipes.predictors import BOOSTING, MLP, Castle, Predictor

WHOLE_GRAPH, RIVAL = "Whole graph injected", "Boosting"


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """Predictors under a shift.

    Attributes:
        degree: The most edges for each node.
        rows: The training rows of each graph.
        seeds: The number of graphs.
        shifts: How far the target's non-parents move, in standard deviations.
    """

    SIZES = "nodes", "degree", "rows", "seeds", "shifts", "methods"
    TAKES = {"predictors": "predictors"}
    NEEDS = "injection_synthetic", "injection_real"

    nodes: Annotated[Count, Field(ge=3, le=200)]
    degree: Count
    rows: Annotated[Count, Field(ge=20)]
    test_rows: Count
    seeds: Count
    shifts: Several[Positive]
    predictors: dict[str, Predictor]

    def check(self) -> None:
        self.running()
        if self.rows <= self.nodes:
            raise ValueError(f"`rows` must be more than the {self.nodes} `nodes`.")

    def running(self) -> dict[str, Predictor]:
        """Return the chosen predictors. One with an `only` is for those real tables alone."""
        return self.chosen({name: own for name, own in self.predictors.items() if not own.only})


PAPER = Settings(
    limit=604800,
    nodes=10,
    degree=2,
    rows=2000,
    test_rows=2000,
    seeds=20,
    shifts=[1, 3],
    predictors={
        WHOLE_GRAPH: Predictor.of(Castle(), known=1),
        "Half the edges known": Predictor.of(Castle(), known=0.5),
        "No edge known": Predictor.of(Castle()),
        "MLP": Predictor.of(MLP),
        RIVAL: Predictor.of(BOOSTING),
    },
)
FULL = replace(PAPER, limit=3600)
QUICK = replace(PAPER, reduced=True, limit=300, rows=500, test_rows=500, seeds=3)
