"""How a causal model is trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """The settings of a fit.

    Arguments:
        epochs: Passes over the table. If `None`, as many as it takes to make `updates` updates.
        learning_rate, weight_decay: For AdamW.
        anneal: Whether the learning rate falls to 0 on a cosine, which stills the batches' noise.
        standardise: Whether to train on z-scores, which makes the fit free of units.
        steps, rate: T and γ, for the relaxation of the exogenous nodes.
    """

    epochs: int | None = None
    updates: int = 1000
    batch_size: int = 128
    learning_rate: float = 8e-3
    weight_decay: float = 1e-4
    anneal: bool = False
    standardise: bool = False
    steps: int = 8
    rate: float = 3e-3


RECIPES = {
    "default": Recipe(batch_size=256, learning_rate=2e-2, anneal=True, standardise=True),
    "paper": Recipe(epochs=1000),  # Salvatori et al. (2024), App. C.
}
