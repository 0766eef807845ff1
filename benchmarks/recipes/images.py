"""The recipes of the methods that learn from images. Each adapter says what its options mean."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field

from ..harness.settings import Count, NonNegative, Positive, Recipe, Several, Whole

Activation = Literal["identity", "relu", "leaky_relu", "gelu", "tanh"]
Energy = Literal["gaussian", "softmax"]
Products = Literal["float32", "bfloat16"]
Query = Literal["interventional", "conditional"]
Share = Annotated[NonNegative, Field(le=1)]


@dataclass(frozen=True, kw_only=True)
class Training(Recipe):
    """A learning rate, and the fields of `training.Schedule`."""

    learning_rate: Positive
    epochs: Positive
    batch: Count
    anneal: bool | None = None
    looks: Count | None = None


@dataclass(frozen=True, kw_only=True)
class Stage(Training):
    """With the fields of `image_graph.Dynamics`."""

    steps: Whole
    rate: Positive
    start: Literal["zeros", "noise", "prediction", "unlabelled", "forward"] | None = None
    noise: Positive | None = None
    sweeps: Count | None = None
    training: Query | None = None
    incremental: bool | None = None
    negatives: Share | None = None
    halved: bool | None = None
    weight_decay: NonNegative | None = None
    l2: NonNegative | None = None
    dropout: Share | None = None
    energy: Energy | None = None

    def __post_init__(self) -> None:
        if self.l2 and self.weight_decay:
            raise ValueError("`l2` and `weight_decay` are two kinds of decay. Choose one")


@dataclass(frozen=True, kw_only=True)
class FineTuning(Stage):
    threshold: NonNegative


@dataclass(frozen=True, kw_only=True)
class Structure(Recipe):
    """The fields of `image_graph.Structure`."""

    learning_rate: Positive
    l1: NonNegative
    acyclicity: NonNegative | None = None
    start: NonNegative | None = None
    memory: Share | None = None
    bounded: bool | None = None
    summed_rows: Count | None = None
    into_images: bool | None = None


@dataclass(frozen=True, kw_only=True)
class PCClassifier(Stage):
    ADAPTER = "pc_classifier"

    hidden: list[Count]
    activation: Activation
    value_decay: NonNegative | None = None
    products: Products | None = None
    contrast: Positive | None = None
    standardise: bool | None = None
    edges_alone: bool | None = None
    layers: bool | None = None
    diagonals: bool | None = None
    biases: bool | None = None
    queries: Several[Query] | None = None
    watched: Count | None = None
    may_diverge: bool | None = None
    best_look: bool | None = None
    structure: Structure | None = None
    fine_tuning: FineTuning | None = None

    def with_structure(self, **changes: object) -> Self:
        return replace(self, structure=replace(self.structure, **changes))  # type: ignore[type-var]

    def with_fine_tuning(self, **changes: object) -> Self:
        stage = replace(self.fine_tuning, **changes)  # type: ignore[type-var]
        return replace(self, fine_tuning=stage)


@dataclass(frozen=True, kw_only=True)
class Backpropagation(Training):
    ADAPTER = "backpropagation"

    hidden: list[Count]
    weight_decay: NonNegative | None = None
    contrast: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class Relaxation(Recipe):
    """Arguments of `PCGraph.learn`."""

    steps: Whole
    rate: Positive
    method: Literal["values", "errors"] | None = None
    momentum: Share | None = None
    incremental: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Layers(Training):
    ADAPTER = "layers"

    hidden: list[Count]
    relaxation: Relaxation | None
    energy: Energy | None = None
    learn_precision: bool | None = None


@dataclass(frozen=True, kw_only=True)
class EncoderDecoder(Recipe):
    kind: Literal["encoder-decoder"] = "encoder-decoder"
    width: Count
    side_by_side: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Warp(Recipe):
    kind: Literal["warp"] = "warp"
    degree: Count


@dataclass(frozen=True, kw_only=True)
class PCPainter(Training):
    ADAPTER = "pc_painter"

    hidden: Count
    edge: EncoderDecoder | Warp
    steps: Count
    rate: Positive
    incremental: bool | None = None
    abduction_steps: Count | None = None
    products: Products | None = None
    degrees: Positive | None = None
