"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace

from ...harness.settings import Count, Whole
from ...harness.verdicts import AS_STATED, BEST_READING
from ...harness.workspace import Options
from ...recipes.discovery import GradientSearch
from ..discovery.recipes import BEST, UNTUNED
from ..queries.recipes import SEVEN, SHIFTS, SmallModels

SMALL, DRAWN, EQUAL = "small weights", "drawn weights", "drawn weights, equal noise"
# What `scms.draw` takes. The first are the linear models of the chapter `queries`. The threshold
# hides some of their weights, so the verdict rests on the second.
MODELS: dict[str, Options] = {
    SMALL: {},
    DRAWN: {"new_weights": True},
    EQUAL: {"new_weights": True, "mean": (0, 0), "sd": (1, 1)},
}
# App. H keeps "the same hyperparameters", so these are the chapter `discovery`'s.
SEARCHES = {AS_STATED: UNTUNED, BEST_READING: BEST}


@dataclass(frozen=True, kw_only=True)
class Settings(SmallModels):
    """The models, and the search that comes before their fit.

    Attributes:
        steps: The search's updates, in place of each recipe's.
        reading_seeds: Those on which each search is tried on all `MODELS`. They enter no verdict.
    """

    SIZES = "graphs", "rows", "seeds", "steps", "epochs"

    steps: Count | None = None
    first_seed: Whole = 0
    reading_seeds: list[Whole] = field(default_factory=list)

    def search(self, reading: str) -> GradientSearch:
        return replace(SEARCHES[reading], steps=self.steps or SEARCHES[reading].steps)

    @property
    def reported_seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def check(self) -> None:
        if any(seed in self.reported_seeds for seed in self.reading_seeds):
            raise ValueError("`seeds` reaches those of the readings, which must not be reported.")


PAPER = FULL = Settings(
    limit=1800,
    graphs=SEVEN,
    test_rows=1000,
    first_seed=200,
    seeds=40,
    reading_seeds=list(range(300, 310)),
    shifts=SHIFTS,
)

QUICK = Settings(
    reduced=True,
    limit=120,
    graphs=SEVEN,
    test_rows=300,
    seeds=2,
    shifts=[1],
    steps=1000,
    epochs=100,
)
