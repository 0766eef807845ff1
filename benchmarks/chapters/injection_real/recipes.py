"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, get_args

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Positive, Several, Typed, Whole
from ...recipes.predictors import (
    BOOSTING,
    MLP,
    Castle,
    Dataset,
    PlainPredictor,
    Predictor,
    SeededNetwork,
)
from .. import OURS

# In `methods` it stands for all the arms of Table 1, which share one training.
CASTLE = "CASTLE"
# How the authors' protocol differs from the fair one.
Flaw = Literal[
    "trains once", "head start", "test threshold", "duplicates", "first rows", "unscaled"
]
FLAWS: tuple[Flaw, ...] = get_args(Flaw)
# Fewer would leave a class out of the validation rows, or fewer rows than HELOC has columns.
Rows = Annotated[Count, Field(ge=50)]


@dataclass(frozen=True)
class Cell(Typed):
    """The runs at one N: under the authors' protocol, the fair one, and at the paper's own rate."""

    rows: Rows
    seeds: Count = 25
    fair_seeds: Whole = 25
    stated_rate_seeds: Whole = 0


@dataclass(frozen=True, kw_only=True)
class Table(Typed):
    """One real table.

    Attributes:
        threshold: The authors' τ.
        rates: Their learning rates for up to 200 rows, up to 500, and more.
        close_seeds: So many runs at the largest N also try τ = 0 and the `large_threshold`, and
            take Adult's gain apart.
    """

    cells: list[Cell]
    threshold: Positive
    large_threshold: Positive
    rates: tuple[Positive, Positive, Positive]
    close_seeds: Count = 25

    @property
    def largest(self) -> int:
        return max(cell.rows for cell in self.cells)


@dataclass(frozen=True, kw_only=True)
class Protocol(Typed):
    """A network with no learning rate takes the table's."""

    network: SeededNetwork
    flaws: tuple[Flaw, ...] = FLAWS

    def without(self, flaw: Flaw) -> "Protocol":
        return replace(self, flaws=tuple(own for own in self.flaws if own != flaw))


@dataclass(frozen=True, kw_only=True)
class Comparison(Typed):
    """Variants of the authors' protocol, on some tables, at one N of each."""

    variants: dict[str, Protocol]
    rows: dict[Dataset, Rows]
    seeds: Count


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The tables and the methods, and the sizes that take the place of each one's own.

    Attributes:
        rows: The N of Table 1. The two comparisons keep theirs.
        seeds: The runs at each N, in every part that has any.
        epochs: The most epochs of each training of the authors' network.
        first_seed: The code was developed on the authors' own folds. These seeds give others.
    """

    SIZES = "datasets", "rows", "seeds", "epochs", "methods"
    TAKES = {"predictors": "predictors"}

    datasets: Several[Dataset] = field(default_factory=lambda: [*get_args(Dataset)])
    rows: Several[Rows] | None = None
    seeds: Count | None = None
    epochs: Count | None = None
    first_seed: Whole = 100
    network: SeededNetwork
    tables: dict[Dataset, Table]
    predictors: dict[str, Predictor]
    choices: Comparison
    draws: Comparison

    def check(self) -> None:
        self.chosen({CASTLE: None} | self.predictors)
        for dataset in self.datasets:
            if self.table(dataset).largest > (most := self.tables[dataset].largest):
                raise ValueError(
                    f"`rows` may be at most {most} on {dataset}. Lower it, or change `datasets`."
                )
        for name, predictor in self.predictors.items():
            if name in (self.methods or ()) and not any(map(predictor.runs_on, self.datasets)):
                raise ValueError(f"`methods` has {name}, whose `only` has none of the `datasets`.")

    def runs(self, method: str) -> bool:
        return self.methods is None or method in self.methods

    def count(self, seeds: int) -> int:
        """Return the runs of a part that asks for this many."""
        return seeds and (self.seeds or seeds)

    def table(self, name: Dataset) -> Table:
        table = self.tables[name]
        return replace(table, cells=[Cell(n) for n in sorted(self.rows)]) if self.rows else table

    def trained(self, network: SeededNetwork) -> SeededNetwork:
        return replace(network, epochs=self.epochs or network.epochs)


def choices(network: SeededNetwork) -> dict[str, Protocol]:
    """Each step adopts one more choice of the authors' code. They are undone from the last."""
    code = Protocol(network=network)
    head_start = code.without("first rows")
    moments = head_start.without("head start")
    draw = replace(network, moments=False)
    start = replace(draw, draw=None)
    rates = replace(start, start="usual")
    layers = replace(rates, learning_rate=0.001)
    return {
        "The paper's text": replace(moments, network=replace(layers, size="text")),
        "Two hidden layers, not three": replace(moments, network=layers),
        "A learning rate for each table and size": replace(moments, network=rates),
        "Large first weights, alike in all sub-networks": replace(moments, network=start),
        "Their draw of those weights, seed 0": replace(moments, network=draw),
        "Adam's moments kept at injection": moments,
        "A head start for Injected": head_start,
        "The first N rows of the file": code,
    }


def draws(network: SeededNetwork, count: int) -> dict[str, Protocol]:
    networks = {f"seed {draw}": replace(network, draw=draw) for draw in range(count)}
    networks["seed 0, released script"] = replace(network, start="released")
    return {name: Protocol(network=own) for name, own in networks.items()}


# All of the authors' runs on a real table start from their seed 0.
NETWORK = SeededNetwork(size="small", draw=0)
CELLS = [Cell(rows) for rows in (100, 500, 1000, 2000, 5000, 10000, 20000)]
ADULT = Table(cells=CELLS, threshold=0.08, large_threshold=0.16, rates=(1e-3, 5e-4, 1e-4))
HELOC = Table(
    cells=[*CELLS[:5], Cell(8000)],
    threshold=0.004,
    large_threshold=0.012,
    rates=(0.075, 0.005, 0.001),
)
BOSTON = Table(cells=CELLS[:2], threshold=0.13, large_threshold=0.264, rates=(0.001, 0.001, 0.001))
CALIFORNIA = Table(cells=CELLS, threshold=0.05, large_threshold=0.5, rates=(0.0012, 0.0012, 0.001))
PREDICTORS = {
    OURS: Predictor.of(Castle()),
    "MLP": Predictor.of(MLP),
    "Linear": Predictor.of(PlainPredictor(kind="linear")),
    "Boosting": Predictor.of(BOOSTING),
}

PAPER = Settings(
    limit=604800,
    network=NETWORK,
    tables={"adult": ADULT, "heloc": HELOC, "boston": BOSTON, "california": CALIFORNIA},
    predictors=PREDICTORS,
    choices=Comparison(
        variants=choices(NETWORK),
        rows={"adult": 500, "heloc": 100, "boston": 500, "california": 1000},
        seeds=25,
    ),
    draws=Comparison(variants=draws(NETWORK, 10), rows={"adult": 500, "heloc": 100}, seeds=25),
)

# Table 1 has the paper's 25 runs in each cell, or more where they are cheap. The other parts have
# fewer runs of the paper's size. To add runs, raise a count.
FULL = replace(
    PAPER,
    limit=7200,
    tables={
        "adult": replace(
            ADULT,
            cells=[
                Cell(100, fair_seeds=5),
                Cell(500, fair_seeds=5),
                Cell(1000, fair_seeds=3, stated_rate_seeds=10),
                Cell(2000, fair_seeds=2, stated_rate_seeds=6),
                Cell(5000, fair_seeds=0, stated_rate_seeds=4),
                Cell(10000, fair_seeds=0, stated_rate_seeds=3),
                Cell(20000, seeds=275, fair_seeds=2),
            ],
            close_seeds=12,
        ),
        "heloc": replace(
            HELOC,
            cells=[
                Cell(100, seeds=500, fair_seeds=5),
                Cell(500, fair_seeds=3),
                Cell(1000, fair_seeds=2),
                Cell(2000, fair_seeds=0),
                Cell(5000, fair_seeds=0),
                Cell(8000, fair_seeds=2),
            ],
            close_seeds=12,
        ),
        "boston": replace(
            BOSTON,
            cells=[Cell(100, fair_seeds=10), Cell(500, seeds=40, fair_seeds=10)],
            close_seeds=40,
        ),
        "california": replace(
            CALIFORNIA,
            cells=[
                replace(cell, fair_seeds=seeds)
                for cell, seeds in zip(CELLS, (5, 5, 3, 3, 0, 0, 3), strict=True)
            ],
            close_seeds=5,
        ),
    },
    predictors={
        name: own if name == "Linear" else replace(own, rows=[500])
        for name, own in PREDICTORS.items()
    },
    choices=replace(PAPER.choices, seeds=5),
    draws=replace(PAPER.draws, variants=draws(NETWORK, 8), seeds=3),
)

BRIEF = replace(NETWORK, patience=10, warm_up=10)

QUICK = replace(
    PAPER,
    reduced=True,
    limit=300,
    rows=[500],
    seeds=2,
    epochs=30,
    network=BRIEF,
    choices=Comparison(variants=choices(BRIEF), rows={"boston": 100}, seeds=2),
    draws=Comparison(variants=draws(BRIEF, 2), rows={"boston": 100}, seeds=2),
)
