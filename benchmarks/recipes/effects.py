"""The recipes of the methods that are asked a `Question`. Each adapter says what they mean."""

from dataclasses import dataclass
from typing import Literal

from ..harness.settings import Count, Method, Positive, Recipe


@dataclass(frozen=True, kw_only=True)
class EffectMethod(Method):
    """A method that estimates one treatment's effect."""

    FUNCTION = "estimate"


@dataclass(frozen=True, kw_only=True)
class IdentifiedEffect(Recipe):
    ADAPTER = "identified_effect"

    mechanism: Literal["auto", "linear", "polynomial", "spline", "mlp", "trees"] | None = None


@dataclass(frozen=True, kw_only=True)
class DoWhyEffect(Recipe):
    ADAPTER = "dowhy_effect"


@dataclass(frozen=True, kw_only=True)
class Trees(Recipe):
    """LightGBM's options."""

    num_leaves: Count | None = None
    n_estimators: Count | None = None
    learning_rate: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class DoubleML(Recipe):
    """Without `trees`, its learners are lines."""

    ADAPTER = "double_ml"

    trees: Trees | None = None


@dataclass(frozen=True, kw_only=True)
class BoostedLearner(Recipe):
    ADAPTER = "boosted_learners"

    learner: Literal["S", "X", "R"]
