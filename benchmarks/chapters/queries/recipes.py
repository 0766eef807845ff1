"""The chapter's settings in each profile."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Several, Typed, Whole
from ...harness.verdicts import AS_STATED
from ...recipes.queries import (
    PAPER_EPOCHS,
    AppendixC,
    CausalModel,
    DoWhy,
    LeastSquares,
    QueryMethod,
)
from .. import PAPER as PC_GRAPH

method = QueryMethod.of
DEFAULT, LEAST_SQUARES = "pc-engine default", "Least squares"

Graph = Literal["chain", "fork", "collider", "confounder", "mediator", "m-bias", "butterfly"]
SEVEN = list(get_args(Graph))
SHIFTS = [-1, -0.5, -0.1, 0, 0.1, 0.5, 1]
# App. C's number of seeds. So many are fitted as one stack.
PAPER_SEEDS = 5
APPENDIX_C = AppendixC(
    epochs=PAPER_EPOCHS,
    batch_size=128,
    steps=8,
    rate=3e-3,
    learning_rate=8e-3,
    weight_decay=1e-4,
    hidden=[16, 16],
)


@dataclass(frozen=True)
class Variant:
    """What `scms.draw` takes. `mean` and `sd` are the ranges that the noise's are drawn from."""

    graph: str
    length: int = 0
    mean: list[float] | None = None
    sd: list[float] | None = None


VARIANTS = {
    "chain of 6": Variant("path", length=6),
    "chain of 10": Variant("path", length=10),
    "narrow noise": Variant("confounder", sd=[0.2, 0.4]),
    "wide noise": Variant("confounder", sd=[2, 3]),
    "shifted noise": Variant("confounder", mean=[-3, -1]),
}


@dataclass(frozen=True, kw_only=True)
class Proposition(Typed):
    """The random graphs on which Prop. 3.1 is checked, from the first of `seeds` to the second."""

    nodes: list[Count]
    seeds: list[Whole]
    rows: Count = 128
    steps: Count = 100


@dataclass(frozen=True, kw_only=True)
class SmallModels(ChapterSettings):
    """How the paper's small models are drawn, fitted and asked.

    Attributes:
        shifts: do() sets a variable to its mean plus these multiples of its deviation.
        epochs: The PC graph's, if not the paper's.
    """

    graphs: Several[Graph]
    rows: Annotated[Count, Field(ge=10)] = 3000
    test_rows: Count
    seeds: Count
    shifts: list[int | float]
    epochs: Count | None = None

    @property
    def row_counts(self) -> dict[str, int]:
        return {"rows": self.rows, "test_rows": self.test_rows}

    @property
    def pc_graph(self) -> QueryMethod:
        """Our best reading."""
        return method(CausalModel(recipe="paper", epochs=self.epochs))

    def under(self, reading: str) -> QueryMethod:
        as_stated = method(replace(APPENDIX_C, epochs=self.epochs or PAPER_EPOCHS))
        return as_stated if reading == AS_STATED else self.pc_graph


@dataclass(frozen=True, kw_only=True)
class Settings(SmallModels):
    """The models, and the methods that are fitted to them.

    Attributes:
        variants: The names of the `VARIANTS` that run beside the paper's `graphs`.
        checkpoints: At most so many of the PC graph's epochs are scored.
        fresh_seeds: How many seeds the verdicts rest on, from `first_fresh`. The first five also
            run as stated. With none, the `seeds` that every method meets stand in.
    """

    SIZES = "graphs", "variants", "rows", "seeds", "epochs", "methods"
    TAKES = {"queries": "rivals"}

    variants: Several[str]
    rivals: dict[str, QueryMethod]
    checkpoints: Count
    fresh_seeds: Whole = 0
    first_fresh: Whole = 200
    proposition: Proposition

    @property
    def models(self) -> dict[str, Variant]:
        papers: dict[str, Variant] = {graph: Variant(graph) for graph in self.graphs}
        return papers | {name: VARIANTS[name] for name in self.variants}

    @property
    def recipes(self) -> dict[str, QueryMethod]:
        """The methods that run."""
        return self.chosen({PC_GRAPH: self.pc_graph} | self.rivals)

    def check(self) -> None:
        if PC_GRAPH in self.rivals:
            raise ValueError(f"It already has {PC_GRAPH}. Choose a new name.")
        if self.fresh_seeds and self.seeds > self.first_fresh:
            raise ValueError("`seeds` reaches those behind the verdicts.")
        for name in self.variants:
            if name not in VARIANTS:
                raise ValueError(f"`variants` has no {name!r}. Choose from {', '.join(VARIANTS)}.")
        for name, recipe in self.recipes.items():
            if not any(map(recipe.runs_on, self.models)):
                raise ValueError(f"The `only` of {name} names none of {', '.join(self.models)}.")


PAPER = FULL = Settings(
    limit=1800,
    graphs=SEVEN,
    variants=list(VARIANTS),
    test_rows=1000,
    seeds=5,
    fresh_seeds=20,
    shifts=SHIFTS,
    checkpoints=30,
    rivals={
        DEFAULT: method(CausalModel()),
        "DoWhy": method(DoWhy(), only=SEVEN),
        LEAST_SQUARES: method(LeastSquares()),
    },
    proposition=Proposition(nodes=[10, 30, 100], seeds=[200, 220]),
)

QUICK = Settings(
    reduced=True,
    limit=120,
    graphs=["chain", "collider", "confounder", "m-bias"],
    variants=["chain of 6", "wide noise"],
    test_rows=300,
    seeds=3,
    shifts=[1],
    epochs=40,
    checkpoints=6,
    rivals={name: FULL.rivals[name] for name in (DEFAULT, LEAST_SQUARES)},
    proposition=Proposition(nodes=[10, 30], seeds=[10, 15]),
)
