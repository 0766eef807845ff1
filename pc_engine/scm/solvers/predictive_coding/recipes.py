"""How a causal model is trained by relaxation."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

from ....devices import check_device, is_cpu
from ....errors import InputError, check_count

# The widths of the hidden layers (Salvatori et al. 2024, App. C).
HIDDEN = {"linear": (), "mlp": (16, 16), "auto": (16, 16)}


@dataclass(frozen=True)
class Training:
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
    hidden: tuple[int, ...] = ()
    device: Any = "cpu"

    @classmethod
    def of(cls, recipe: str, mechanism: str, epochs: int | None, device: Any) -> Self | None:
        """Return the training that a model's arguments ask for, if any."""
        check_device(device)
        if recipe == "default" and epochs is None:
            if not is_cpu(device):
                warnings.warn(
                    f"device={str(device)!r} is not used: the default recipe runs on the CPU. "
                    "To train there, pass recipe='annealed' or recipe='paper'.",
                    stacklevel=3,
                )
            return None
        if mechanism not in HIDDEN:
            raise InputError(f"Only the default recipe, with no epochs, fits a {mechanism}.")
        training = cls(**RECIPES.get(recipe, RECIPES["annealed"]), hidden=HIDDEN[mechanism])
        if epochs is not None:
            check_count("epochs", epochs)
        return replace(training, epochs=epochs or training.epochs, device=device)


RECIPES: dict[str, dict[str, Any]] = {
    "paper": {"epochs": 1000},  # Salvatori et al. (2024), App. C.
    "annealed": {"batch_size": 256, "learning_rate": 2e-2, "anneal": True, "standardise": True},
}
