"""The recipes of the methods that find graphs. Each adapter says what its options mean."""

from dataclasses import dataclass
from typing import Literal

from ..harness.settings import Count, Method, NonNegative, Positive, Recipe, Whole


@dataclass(frozen=True, kw_only=True)
class DiscoveryMethod(Method):
    """A method of the kind `discovery`. The leaderboard alone reads the last four fields.

    Attributes:
        seeds: How many of a setting's graphs it runs on, if not on all.
        tuning_seeds: Those of the graphs on which it tries its `grid`, if not the usual ones.
        interventions: Whether it is told which column was set in each row.
        as_read: Whether it takes labels, and not only their codes.
    """

    FUNCTION, TAKEN = "discover", ("columns",)

    seeds: Count | None = None
    tuning_seeds: list[Whole] | None = None
    nothing_to_tune: bool = False
    interventions: bool = False
    as_read: bool = False


@dataclass(frozen=True, kw_only=True)
class Search(Recipe):
    """`columns` says how the table is prepared before the method sees it."""

    columns: Literal["raw", "standardised", "ranks"] | None = None


@dataclass(frozen=True, kw_only=True)
class GradientSearch(Search):
    ADAPTER = "pc_graph"

    steps: Count
    batch_size: Count | None = None
    learning_rate: Positive | None = None
    l1: NonNegative | None = None
    acyclicity: NonNegative | None = None
    start: NonNegative | Literal["1/√nodes"] | None = None
    threshold: NonNegative | None = None
    signed: bool | None = None
    summed: bool | None = None
    keeps_cycles: bool | None = None
    device: str | None = None


@dataclass(frozen=True, kw_only=True)
class OrderSearch(Search):
    ADAPTER = "order_search"

    method: Literal["auto", "order"] | None = None
    assumptions: list[str] | None = None
    penalty: Positive | None = None
    restarts: Whole | None = None
    bootstrap: Whole | None = None


@dataclass(frozen=True, kw_only=True)
class Notears(Search):
    ADAPTER = "notears"

    l1: NonNegative | None = None
    threshold: NonNegative | None = None


@dataclass(frozen=True, kw_only=True)
class Dagma(Notears):
    ADAPTER = "dagma_linear"


@dataclass(frozen=True, kw_only=True)
class Ges(Search):
    ADAPTER = "ges"

    penalty: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class Boss(Ges):
    ADAPTER = "boss"


@dataclass(frozen=True, kw_only=True)
class Flop(Search):
    ADAPTER = "flop"

    restarts: Whole
    penalty: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class PeterClark(Search):
    ADAPTER = "peter_clark"

    alpha: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class Cam(Search):
    ADAPTER = "cam"

    knots: Count | None = None
    alpha: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class Score(Cam):
    ADAPTER = "score"

    normalize_var: bool | None = None
    rows: Count | None = None


@dataclass(frozen=True, kw_only=True)
class IcaLingam(Search):
    ADAPTER = "ica_lingam"

    threshold: NonNegative | None = None


@dataclass(frozen=True, kw_only=True)
class DirectLingam(IcaLingam):
    ADAPTER = "direct_lingam"


@dataclass(frozen=True, kw_only=True)
class SortByVariance(Search):
    ADAPTER = "sort_by_variance"

    threshold: NonNegative | None = None


@dataclass(frozen=True, kw_only=True)
class SortByRSquared(SortByVariance):
    ADAPTER = "sort_by_r_squared"


@dataclass(frozen=True, kw_only=True)
class EmptyGraph(Search):
    ADAPTER = "empty"
