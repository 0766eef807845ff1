"""The chapter's settings in each profile."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from ...harness.settings import ChapterSettings, Count, Several, Typed
from ...recipes.effects import (
    BoostedLearner,
    DoubleML,
    DoWhyEffect,
    EffectMethod,
    IdentifiedEffect,
    Trees,
)
from .. import OURS

STUDIES, COVERAGE, BY_ROW, TIMING = "studies", "coverage", "by row", "timing"
# Our method was developed on the seeds from this one on.
DEVELOPMENT_SEED = 1000

Study = Literal[
    "NHEFS",
    "NHEFS: men",
    "NHEFS: women",
    "NHEFS: death",
    "Card",
    "Card: no instrument",
    "Darfur: names",
    "Darfur: codes",
    "Thornton",
]
Design = Literal[
    "plain",
    "subgroup",
    "clusters",
    "weights",
    "instrument",
    "mediator",
    "rare outcome",
    "steps",
    "dose",
    "weak instrument",
    "front door",
    "messy",
    "panel",
    "policy",
    "poor overlap",
]
EVERY_STUDY, EVERY_DESIGN = [*get_args(Study)], [*get_args(Design)]

method = EffectMethod.of


@dataclass(frozen=True)
class Shape(Typed):
    """A simulated study's rows and covariates."""

    rows: Count
    columns: Count

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.columns}"


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The real and the simulated studies, and the methods of each part.

    Attributes:
        designs: The kinds of simulated study whose intervals are counted.
        rows: Those of every simulated study that is not timed, in place of its shape's.
        seeds: The simulated studies of each design.
        fewer: For a design or a method, the most studies that it gets.
        batch: The studies in one trial.
        by_row: The shape of the `by_row_seeds` studies of effects for single rows.
        timing: The shapes of the studies that are timed.
        recipes: For each part, its methods.
    """

    SIZES = "studies", "designs", "rows", "seeds", "methods"

    studies: Several[Study]
    designs: Several[Design]
    shapes: dict[Design, Shape]
    rows: Count | None = None
    seeds: Count
    fewer: dict[str, Count] = field(default_factory=dict)
    batch: Count
    by_row: Shape
    by_row_seeds: Count
    timing: list[Shape]
    recipes: dict[str, dict[str, EffectMethod]]

    def check(self) -> None:
        if self.seeds > DEVELOPMENT_SEED:
            raise ValueError("`seeds` reaches the development seeds, which must not be reported.")
        planned: dict[str, Collection[str]] = {
            STUDIES: self.studies,
            COVERAGE: self.designs,
            BY_ROW: ["steps"],
            TIMING: [*map(str, self.timing)],
        }
        possible = planned | {STUDIES: EVERY_STUDY, COVERAGE: EVERY_DESIGN}
        _refuse_unknown("recipes", self.recipes, planned)
        _refuse_unknown("designs", self.designs, self.shapes)
        _refuse_unknown("fewer", self.fewer, [*EVERY_DESIGN, *self.recipes.get(COVERAGE, ())])
        running: dict[str, bool] = {}
        for part, methods in self.recipes.items():
            for name, recipe in methods.items():
                recipe.check_only(name, possible[part])
                running[name] = running.get(name) or any(map(recipe.runs_on, planned[part]))
        for name, runs in self.chosen(running).items():
            if self.methods and not runs:
                raise ValueError(f"`methods` has {name!r}, which runs on none of these studies.")

    def methods_on(self, part: str, setting: str) -> dict[str, EffectMethod]:
        """In a panel, a named `mechanism` would bend the response, so ours has its default."""
        return {
            name: DEFAULT if recipe == SPLINE and setting in PANELS else recipe
            for name, recipe in self.recipes.get(part, {}).items()
            if recipe.runs_on(setting) and name in (self.methods or [name])
        }

    def resized(self, shape: Shape) -> Shape:
        return replace(shape, rows=self.rows or shape.rows)

    def seeds_of(self, name: str) -> range:
        """Return the seeds that a design or a method gets."""
        return range(min(self.seeds, self.fewer.get(name, self.seeds)))


def _refuse_unknown(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"`{key}` has no {name!r}. Choose from {', '.join(known)}.")


def studies_but(*unasked: Study) -> list[str]:
    return [study for study in EVERY_STUDY if study not in unasked]


DEFAULT, SPLINE = method(IdentifiedEffect()), method(IdentifiedEffect(mechanism="spline"))
# Of five settings, this had the least bias on the seeds of development.
TREES = Trees(num_leaves=8, n_estimators=100)
SMALL_TREES = replace(TREES, num_leaves=4, learning_rate=0.05)
ASKED = studies_but("NHEFS: death", "Card: no instrument", "Darfur: codes")
LINEAR = [
    "plain",
    "subgroup",
    "clusters",
    "weights",
    "instrument",
    "rare outcome",
    "weak instrument",
]
PANELS = ["panel", "policy"]
WIDE = Shape(5000, 50)

RECIPES = {
    STUDIES: {
        OURS: DEFAULT,
        "DoWhy": method(DoWhyEffect(), only=studies_but("NHEFS: death", "Darfur: codes")),
        "DoubleML, lines": method(DoubleML(), only=ASKED),
        "DoubleML, trees": method(DoubleML(trees=SMALL_TREES), only=ASKED),
    },
    COVERAGE: {
        OURS: SPLINE,
        "DoubleML, lines": method(DoubleML(), only=LINEAR),
        "DoubleML, trees": method(DoubleML(trees=TREES), only=["steps"]),
    },
    BY_ROW: {
        OURS: DEFAULT,
        "S-learner": method(BoostedLearner(learner="S")),
        "X-learner": method(BoostedLearner(learner="X")),
        "R-learner": method(BoostedLearner(learner="R")),
    },
    TIMING: {
        OURS: DEFAULT,
        "DoubleML, trees": method(DoubleML(trees=TREES), only=[str(WIDE)]),
        "DoubleML, default trees": method(DoubleML(trees=Trees()), only=[str(WIDE)]),
    },
}

PAPER = Settings(
    limit=3600,
    studies=EVERY_STUDY,
    designs=EVERY_DESIGN,
    shapes=dict.fromkeys(EVERY_DESIGN, Shape(1000, 5))
    | {"rare outcome": Shape(2000, 5), "steps": Shape(2000, 10)},
    seeds=400,
    batch=50,
    by_row=WIDE,
    by_row_seeds=5,
    timing=[WIDE, Shape(1_000_000, 20)],
    recipes=RECIPES,
)

FULL = replace(PAPER, fewer={"DoubleML, lines": 50, "DoubleML, trees": 50})

QUICK = Settings(
    reduced=True,
    limit=300,
    studies=["NHEFS", "Card", "Card: no instrument", "Darfur: names", "Thornton"],
    designs=EVERY_DESIGN[:8],
    shapes=dict.fromkeys(EVERY_DESIGN, Shape(500, 3))
    | {"clusters": Shape(800, 3), "rare outcome": Shape(1000, 3), "steps": Shape(500, 7)},
    seeds=2,
    batch=2,
    by_row=Shape(1000, 7),
    by_row_seeds=1,
    timing=[],
    # The rivals need optional extras, so they run only if they are named.
    methods=[OURS],
    recipes=RECIPES | {STUDIES: RECIPES[STUDIES] | {OURS: SPLINE}, TIMING: {}},
)
