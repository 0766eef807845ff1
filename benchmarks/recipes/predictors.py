"""The recipes of the methods that predict a column. Each adapter says what its options mean."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from pydantic import Field

from ..harness.settings import Count, Method, NonNegative, Positive, Recipe, Whole

Share = Annotated[NonNegative, Field(le=1)]
Dataset = Literal["adult", "heloc", "boston", "california"]
Name = str | int


@dataclass(frozen=True, kw_only=True)
class Predictor(Method):
    """A method of the kind `predictors`. Its `only` names real tables, and it then skips the shift.

    Attributes:
        rows: The N at which it runs on a real table besides the largest, if not at all.
        known: Under the shift, the share of the true edges that it gets as its `knowledge`.
    """

    FUNCTION = "estimator"

    rows: list[Count] | None = None
    known: Share | None = None

    def check(self) -> None:
        super().check()
        if self.grid:
            raise ValueError("A predictor is not tuned, so it takes no `grid`.")
        if self.only == [] or {*(self.only or ())} - {*get_args(Dataset)}:
            tables = ", ".join(get_args(Dataset))
            raise ValueError(f"`only` names some of {tables}, not {self.only}.")


@dataclass(frozen=True, kw_only=True)
class Knowledge(Recipe):
    """The arguments of the library's `Knowledge`."""

    tiers: list[list[Name]] | None = None
    forbid: list[tuple[Name, Name]] | None = None
    require: list[tuple[Name, Name]] | None = None
    no_causes: list[Name] | None = None
    no_effects: list[Name] | None = None
    complete: bool | None = None
    allow: list[tuple[Name, Name]] | None = None
    cannot_change: list[tuple[Name, Name]] | None = None


@dataclass(frozen=True, kw_only=True)
class Castle(Recipe):
    ADAPTER = "castle"

    knowledge: Knowledge | None = None
    threshold: NonNegative | None = None
    expert: str | None = None
    missing: list[float] | None = None
    hidden: list[Count] | None = None
    sparsity: NonNegative | None = None
    acyclicity: NonNegative | None = None
    supervision: NonNegative | None = None
    learning_rate: Positive | None = None
    batch_size: Count | None = None
    epochs: Count | None = None
    patience: Count | None = None
    validation_fraction: Share | None = None


@dataclass(frozen=True, kw_only=True)
class PlainPredictor(Recipe):
    """The options after `kind` are scikit-learn's. To pass on another, add its field."""

    ADAPTER = "plain_predictors"

    kind: Literal["linear", "mlp", "boosting"]
    max_iter: Count | None = None
    early_stopping: bool | None = None
    n_iter_no_change: Count | None = None
    # Of the MLP.
    hidden_layer_sizes: list[Count] | None = None
    alpha: NonNegative | None = None
    learning_rate_init: Positive | None = None
    # Of boosting.
    learning_rate: Positive | None = None
    max_depth: Count | None = None
    max_leaf_nodes: Count | None = None
    min_samples_leaf: Count | None = None
    l2_regularization: NonNegative | None = None


MLP = PlainPredictor(
    kind="mlp", hidden_layer_sizes=[64, 64], early_stopping=True, n_iter_no_change=20, max_iter=1000
)
BOOSTING = PlainPredictor(kind="boosting")


@dataclass(frozen=True, kw_only=True)
class Network(Recipe):
    """The authors' network, as `methods/castle_recipe.py` builds it. Its defaults are theirs."""

    size: Literal["large", "small", "text"]
    start: Literal["authors", "released", "usual"] | None = None
    moments: bool | None = None
    learning_rate: Positive | None = None
    epochs: Count | None = None
    patience: Count | None = None
    warm_up: Whole | None = None


@dataclass(frozen=True, kw_only=True)
class SeededNetwork(Network):
    """`draw` seeds the first weights of all runs. With None, each run has its own."""

    draw: Whole | None
