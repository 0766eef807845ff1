"""The chapter's settings in each profile."""

from dataclasses import dataclass, replace

from benchmarks.harness.settings import ChapterSettings, Count, Recipe, Several


@dataclass(frozen=True, kw_only=True)
class Regression(Recipe):
    adjust: bool


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    # What `params.yaml` and the notebook may set. Every chapter has the field `methods`.
    SIZES = "rows", "seeds", "methods"

    rows: Several[Count]
    seeds: Count
    recipes: dict[str, Regression]

    def check(self) -> None:
        self.chosen(self.recipes)  # It refuses a name in `methods` that has no recipe.


PAPER = FULL = Settings(
    limit=60,
    rows=[100, 10000],
    seeds=10,
    recipes={"Adjusted": Regression(adjust=True), "Raw": Regression(adjust=False)},
)

QUICK = replace(FULL, reduced=True, seeds=3)
