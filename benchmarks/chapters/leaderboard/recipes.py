"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from ...datasets.regimes import Regime
from ...harness.settings import ChapterSettings, Count, Several, Whole
from ...recipes.discovery import (
    Boss,
    Cam,
    Dagma,
    DirectLingam,
    DiscoveryMethod,
    EmptyGraph,
    Flop,
    GradientSearch,
    OrderSearch,
    PeterClark,
    Score,
    SortByRSquared,
)
from .. import OURS
from .. import PAPER as PC_GRAPH

method = DiscoveryMethod.of

EQUAL_NOISE = "Ours, with equal noise"
ASSUMPTIONS = ["equal noise", "non-Gaussian", "non-linear", "changing spread", "regression error"]


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The regimes, and the methods that run in them.

    Attributes:
        regimes: The names of the `datasets` to run, or None for all.
        rows: Those of a simulated table, unless its regime has its own.
        seeds: The tables of each graph, likewise. If it is changed, no method runs on fewer.
        tuning_seeds: Those of the tables that choose options, and are never reported.
        recipes: Each is tuned over its `grid`, where the first point wins a tie.
    """

    SIZES = "regimes", "rows", "seeds", "methods"
    TAKES = {"discovery": "recipes", "datasets": "datasets"}

    regimes: Several[str] | None = None
    rows: Annotated[Count, Field(ge=50)] = 2000
    seeds: Count
    tuning_seeds: list[Whole] = field(default_factory=list)
    datasets: dict[str, Regime]
    recipes: dict[str, DiscoveryMethod]

    def check(self) -> None:
        for name, own in self.recipes.items():
            own.check_only(name, self.datasets)
        named = {"`regimes`": self.regimes}
        named |= {
            f"`tuned_on` of {n}": [r.tuned_on] for n, r in self.datasets.items() if r.tuned_on
        }
        for key, names in named.items():
            for name in sorted({*(names or ())} - self.datasets.keys()):
                raise ValueError(f"{key} has no {name!r}. Choose from {'; '.join(self.datasets)}.")
        for name, regime in self.datasets.items():
            if regime.tuned_on and not self.datasets[regime.tuned_on].graphs:
                raise ValueError(f"`tuned_on` of {name} must name a regime that has `graphs`.")
        running = self.running()
        for name in self.regimes or ():
            if name not in running:
                raise ValueError(f"None of the `methods` runs in the regime {name!r}.")
        for name in self.methods or ():
            if not any(map(self.recipes[name].runs_on, running)):
                raise ValueError(f"{name} of `methods` runs in none of the `regimes`.")
        if "rows" in self.changed and all(own.rows or not own.graphs for own in running.values()):
            raise ValueError("`rows` sets nothing, since each of the regimes has its own.")
        if "seeds" in self.changed and all(own.seeds for own in running.values()):
            raise ValueError("`seeds` sets nothing, since each of the regimes has its own.")
        tuning = {seed for name in self.recipes for seed in self.tuning_seeds_of(name)}
        tuned = (name for name in running if self.tuned_on(name) == name)
        if any(tuning.intersection(self.seeds_in(name)) for name in tuned):
            raise ValueError("`seeds` reaches the tuning seeds, which must not be reported.")

    def running(self) -> dict[str, Regime]:
        """Return the chosen regimes in which a chosen method runs."""
        return {
            name: regime
            for name, regime in self.datasets.items()
            if name in (self.regimes or self.datasets) and self.methods_in(name)
        }

    def methods_in(self, regime: str) -> dict[str, DiscoveryMethod]:
        """A regime's ways to prepare its `columns` join the grid of each rival that has one."""
        lender = self.datasets.get(self.tuned_on(regime))
        columns = {"columns": lender.columns} if lender and lender.columns else {}
        return {
            name: replace(own, grid=own.grid | columns) if own.grid else own
            for name, own in self.chosen(self.recipes).items()
            if own.runs_on(regime)
        }

    def tuned_on(self, name: str) -> str:
        """A regime that lists no graphs has none to spare for tuning, and borrows its options."""
        regime = self.datasets[name]
        return regime.tuned_on or (name if regime.graphs else "standardised")

    def seeds_in(self, name: str, method: str | None = None) -> range:
        """Return the reported seeds of a regime, or those of them that a method runs on."""
        regime = self.datasets[name]
        seeds = range(regime.seeds or self.seeds)
        if method is None or regime.every_seed or "seeds" in self.changed:
            return seeds
        return seeds[: self.recipes[method].seeds]

    def tuning_seeds_of(self, method: str) -> list[int]:
        own = self.recipes[method].tuning_seeds
        return self.tuning_seeds if own is None else own


LINEAR = Regime(source="linear", graphs=["ER2-20"])
FIRST_PAPERS = replace(
    LINEAR,
    graphs=[f"{kind}-{nodes}" for kind in ("ER1", "ER2", "SF2", "SF4") for nodes in (10, 15, 20)],
    tuning_graphs=["ER2-15", "SF2-15"],
)
MESSY = Regime(
    source="messy",
    raw=True,
    rows=1000,
    graphs=["ER1-10", "ER2-10"],
    seeds=10,
    every_seed=True,
    tuning_graphs=["ER1-10", "ER2-10", "SF2-10"],
    columns=["standardised", "ranks"],
)
SACHS = Regime(source="sachs", sample="pooled", seeds=1, tuned_on="non-linear")
REGIMES = {
    "raw": replace(FIRST_PAPERS, raw=True),
    "standardised": FIRST_PAPERS,
    "unequal variances": replace(LINEAR, raw=True, noise="unequal"),
    "non-Gaussian": replace(LINEAR, noise="non-Gaussian", graphs=["ER2-20", "SF2-20"]),
    "non-linear": Regime(source="additive", link="sigmoid", graphs=["ER2-20"]),
    "few rows": replace(LINEAR, rows=100),
    "hidden confounders": replace(LINEAR, hidden=5),
    "messy": MESSY,
    "ECOLI70": Regime(source="bnlearn", graphs=["ecoli70"]),
    "MAGIC-NIAB": Regime(source="bnlearn", graphs=["magic-niab"]),
    "Sachs, observational": replace(SACHS, sample="observational"),
    "Sachs, pooled": SACHS,
    "Sachs, with interventions": replace(SACHS, interventions=True),
    "light tunnel": Regime(source="light-tunnel", seeds=1, tuned_on="non-Gaussian"),
}
OTHER_SIZES = {
    "messy, 400 rows": replace(MESSY, rows=400, graphs=["ER2-8"]),
    "messy, 5,000 rows": replace(MESSY, rows=5000, graphs=["ER2-10"]),
}
ONE_FAULT = {
    fault: replace(MESSY, faults=[fault], graphs=["ER2-10"], seeds=5)
    for fault in ("skew", "changing spread", "floors", "rounding", "outliers")
}

# The grids of DAGMA and SCORE start with their authors' defaults. They are large, so one tuning
# seed would choose by luck. 8 knots give as many basis functions as SCORE's authors have.
TUNING_SEEDS = [100, 101, 102]
METHODS = {
    OURS: method(OrderSearch(), interventions=True),
    "No assumptions": method(
        OrderSearch(method="order", assumptions=[]), only=["messy", *OTHER_SIZES]
    ),
    EQUAL_NOISE: method(
        OrderSearch(method="order", assumptions=ASSUMPTIONS), only=["raw", "unequal variances"]
    ),
    "FLOP": method(Flop(restarts=50), grid={"penalty": [1, 1.5, 2, 3, 5, 8]}),
    "BOSS": method(Boss(), grid={"penalty": [1, 2, 4]}),
    "DAGMA": method(
        Dagma(),
        grid={"l1": [0.03, 0.003, 0.01, 0.1], "threshold": [0.3, 0.05, 0.1, 0.2, 0.5]},
        tuning_seeds=TUNING_SEEDS,
    ),
    "DirectLiNGAM": method(DirectLingam(), grid={"threshold": [0, 0.1]}),
    "CAM": method(Cam(), grid={"knots": [2, 5], "alpha": [1e-3, 1e-6]}),
    "SCORE": method(
        Score(columns="standardised"),
        grid={"normalize_var": [False, True], "alpha": [1e-3, 1e-6, 1e-12], "knots": [8, 2, 5]},
        tuning_seeds=TUNING_SEEDS,
    ),
    "Peter-Clark": method(PeterClark(), grid={"alpha": [0.01, 0.2]}),
    PC_GRAPH: method(GradientSearch(steps=12000, batch_size=32)),
    "Sort by R²": method(SortByRSquared(), grid={"threshold": [0, 0.1]}),
    "Empty graph": method(EmptyGraph(), nothing_to_tune=True),
}

PAPER = Settings(
    limit=1800,
    seeds=10,
    tuning_seeds=TUNING_SEEDS,
    datasets=REGIMES | OTHER_SIZES | ONE_FAULT,
    recipes=METHODS,
)

# In `full`, a slow rival runs on fewer seeds, and in fewer regimes.
FOR_ALL = ["non-Gaussian", "non-linear", "Sachs, pooled", "light tunnel"]
NOT_LINEAR_GAUSSIAN = [*FOR_ALL, "Sachs, observational", "messy", *OTHER_SIZES, *ONE_FAULT]
NOT_PLAIN = [*NOT_LINEAR_GAUSSIAN, "few rows", "hidden confounders"]
TWENTY_NODES = [*NOT_PLAIN, "raw", "standardised", "unequal variances"]
FEWER = {
    "BOSS": replace(METHODS["BOSS"], seeds=1, grid={"penalty": [1, 2]}, only=TWENTY_NODES),
    "DAGMA": replace(
        METHODS["DAGMA"], seeds=1, only=[*FOR_ALL, "raw", "unequal variances", "messy, 400 rows"]
    ),
    "DirectLiNGAM": replace(METHODS["DirectLiNGAM"], only=NOT_PLAIN),
    "CAM": replace(METHODS["CAM"], only=NOT_LINEAR_GAUSSIAN),
    "SCORE": replace(METHODS["SCORE"], only=NOT_LINEAR_GAUSSIAN),
    "Peter-Clark": replace(METHODS["Peter-Clark"], seeds=1, only=TWENTY_NODES),
    PC_GRAPH: replace(METHODS[PC_GRAPH], seeds=1, only=[*FOR_ALL, "unequal variances"]),
    "Sort by R²": replace(METHODS["Sort by R²"], seeds=2),
}
FULL = replace(PAPER, reduced=True, seeds=5, tuning_seeds=[100], recipes=METHODS | FEWER)

SMALLER = {
    "raw": replace(LINEAR, raw=True, graphs=["ER2-10", "SF4-10"]),
    "standardised": replace(LINEAR, graphs=["ER2-10", "SF4-10"]),
    "non-Gaussian": replace(REGIMES["non-Gaussian"], graphs=["ER2-10"]),
    "messy": replace(MESSY, graphs=["ER1-10"], seeds=None),
}
QUICK = Settings(
    reduced=True,
    limit=300,
    seeds=2,
    datasets=REGIMES | SMALLER,
    recipes={
        OURS: METHODS[OURS],
        "FLOP": method(Flop(restarts=50)),
        "BOSS": method(Boss(), only=["standardised", "non-Gaussian"]),
        "DAGMA": method(Dagma(), only=["raw"], seeds=1),
        "DirectLiNGAM": method(DirectLingam(), only=["standardised", "non-Gaussian"]),
        "CAM": method(Cam(), only=["messy"]),
        "SCORE": method(Score(columns="standardised", rows=300), only=["messy"]),
        "Sort by R²": method(SortByRSquared(), seeds=1),
        "Empty graph": METHODS["Empty graph"],
    },
)
