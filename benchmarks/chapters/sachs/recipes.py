"""The chapter's settings in each profile."""

from dataclasses import dataclass
from typing import Literal

from ...harness.settings import Count, Several
from ..discovery.recipes import TUNED, Searches


@dataclass(frozen=True, kw_only=True)
class Settings(Searches):
    """The methods keep the options that won in the chapter `discovery`. Nothing is tuned here.

    Attributes:
        samples: The cells with only a general stimulus, or those of all nine conditions.
        seeds: The data are fixed, so a seed changes only a method's own random choices.
    """

    SIZES = "samples", "seeds", "steps", "methods"

    samples: Several[Literal["observational", "pooled"]]
    seeds: Count

    def check(self) -> None:
        self.check_methods(self.samples)


PAPER = FULL = Settings(limit=1200, samples=["observational", "pooled"], seeds=5, recipes=TUNED)

QUICK = Settings(
    reduced=True, limit=120, samples=["observational"], seeds=1, steps=2000, recipes=TUNED
)
