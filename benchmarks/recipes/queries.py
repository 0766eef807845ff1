"""The recipes of the methods that fit a given graph and answer causal queries."""

from dataclasses import dataclass
from typing import Literal

from ..harness.settings import Count, Method, NonNegative, Positive, Recipe

PAPER_EPOCHS = 1000


@dataclass(frozen=True, kw_only=True)
class QueryMethod(Method):
    """A method of the kind `queries`."""

    FUNCTION = "fit"


@dataclass(frozen=True, kw_only=True)
class CausalModel(Recipe):
    """`pc_engine.CausalModel` says what these mean. The trial gives the graph and the seed."""

    ADAPTER = "causal_model"

    recipe: Literal["default", "paper", "annealed"] | None = None
    mechanism: Literal["auto", "linear", "polynomial", "spline", "mlp", "trees"] | None = None
    epochs: Count | None = None
    hidden: list[str] | None = None
    kinds: dict[str, str | list[str | int | float]] | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.recipe == "paper" and self.mechanism:
            raise ValueError("The recipe `paper` takes its `mechanism` from the true model")


@dataclass(frozen=True, kw_only=True)
class AppendixC(Recipe):
    """`steps` and `rate` are the paper's T and γ, in training and in queries alike."""

    ADAPTER = "appendix_c"

    epochs: Count
    batch_size: Count
    steps: Count
    rate: Positive
    learning_rate: Positive
    weight_decay: NonNegative
    hidden: list[Count]


@dataclass(frozen=True, kw_only=True)
class DoWhy(Recipe):
    """`quality` says how many models DoWhy tries for each mechanism."""

    ADAPTER = "dowhy_gcm"

    quality: Literal["GOOD", "BETTER", "BEST"] | None = None


@dataclass(frozen=True, kw_only=True)
class LeastSquares(Recipe):
    ADAPTER = "least_squares"
