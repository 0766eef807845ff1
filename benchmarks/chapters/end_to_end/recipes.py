"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace

from ...harness.settings import Count, Whole
from ...recipes.discovery import DiscoveryMethod, GradientSearch
from ..discovery.recipes import SEARCH
from ..queries.recipes import SEVEN, SHIFTS, SmallModels


@dataclass(frozen=True, kw_only=True)
class Settings(SmallModels):
    """The models, and the search that comes before their fit.

    Attributes:
        steps: The search's updates. Its other options are those of the chapter `discovery`.
        reading_seeds: Those on which each reading of the paper is tried. They enter no verdict.
    """

    SIZES = "graphs", "rows", "seeds", "steps", "epochs"

    steps: Count
    first_seed: Whole = 0
    reading_seeds: list[Whole] = field(default_factory=list)

    @property
    def search(self) -> GradientSearch:
        return replace(SEARCH, steps=self.steps)

    @property
    def reported_seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def check(self) -> None:
        if any(seed in self.reported_seeds for seed in self.reading_seeds):
            raise ValueError("`seeds` reaches those of the readings, which must not be reported.")


def readings(ours: GradientSearch) -> dict[str, DiscoveryMethod]:
    """From the paper's text to our version. Each adds its change to those before it."""
    # Under Adam, a sum over 128 rows acts as their mean does with priors 128 times as weak.
    printed = replace(ours, signed=True, batch_size=128, start=0.3, l1=3.9e-8, acyclicity=1.5625)
    absolute = replace(printed, signed=False)
    averaged = replace(absolute, l1=5e-6, acyclicity=200)
    from_zero = replace(averaged, start=0)
    return {
        "The text as printed": DiscoveryMethod.of(printed),
        "Threshold the absolute weight": DiscoveryMethod.of(absolute),
        "Average the energy over the batch": DiscoveryMethod.of(averaged),
        "Start the weights at zero": DiscoveryMethod.of(from_zero),
        "Take batches of 32": DiscoveryMethod.of(replace(from_zero, batch_size=32)),
    }


PAPER = FULL = Settings(
    limit=1800,
    graphs=SEVEN,
    test_rows=1000,
    # The rule was rewritten after a look at the first 20 seeds.
    first_seed=20,
    seeds=20,
    reading_seeds=[100, 101, 102, 103, 104],
    shifts=SHIFTS,
    steps=6000,
)

QUICK = Settings(
    reduced=True, limit=120, graphs=SEVEN, test_rows=300, seeds=2, shifts=[1], steps=1000, epochs=15
)
