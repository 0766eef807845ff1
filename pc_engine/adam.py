"""Adam's step (Kingma and Ba 2015), for every compiled loop. It is that of `torch.optim`."""

from typing import Any, NamedTuple

import numpy as np

from .compiling import compiler, inner

# The least moment. Unused weights' would decay into denormal numbers (under 1e-38), which are slow.
TINY = 1e-30


class Step(NamedTuple):
    """The numbers of the t-th step.

    Attributes:
        size: The learning rate, over 1 − β₁ᵗ.
        correction: 1 / (1 − β₂ᵗ).
        penalty: Adam's weight decay, which is added to the gradient.
        shrinkage: What AdamW's weight decay multiplies the weights by.
    """

    beta1: float
    rest1: float
    rest2: float
    size: float
    correction: float
    epsilon: float
    penalty: float
    shrinkage: float


@inner()
def step_numbers(
    count: float,
    rate: float,
    epsilon: float = 1e-8,
    decay: float = 0.0,
    penalty: float = 0.0,
    betas: tuple[float, float] = (0.9, 0.999),
) -> Step:
    """`count` is t, from 1. `decay` is AdamW's weight decay, and `penalty` is Adam's."""
    beta1, beta2 = betas
    size, correction = rate / (1 - beta1**count), 1 / (1 - beta2**count)
    return Step(beta1, 1 - beta1, 1 - beta2, size, correction, epsilon, penalty, 1 - rate * decay)


@inner(_nrt=False)
def take_step(
    weights: np.ndarray, gradient: np.ndarray, means: np.ndarray, squares: np.ndarray, step: Any
) -> None:
    """Move the flat `weights` and their moments, in their own type. `step` has a `Step`'s order."""
    own = weights.dtype.type
    beta1, rest1, rest2, size = own(step[0]), own(step[1]), own(step[2]), own(step[3])
    correction, epsilon, penalty, shrinkage = own(step[4]), own(step[5]), own(step[6]), own(step[7])
    for i in range(len(weights)):
        slope = gradient[i] + penalty * weights[i]
        mean = beta1 * means[i] + rest1 * slope
        means[i] = mean = own(0) if abs(mean) <= own(TINY) else mean
        squares[i] = square = squares[i] + rest2 * (slope * slope + own(TINY) - squares[i])
        weights[i] = shrinkage * weights[i] - size * mean / (np.sqrt(square * correction) + epsilon)


@compiler(error_model="numpy")
def adamw(
    weights: np.ndarray,
    gradient: np.ndarray,
    moments: np.ndarray,
    count: int,
    rate: float,
    decay: float,
) -> None:
    """Take a step of `torch.optim.AdamW` with its default constants. `moments` is (2, size)."""
    take_step(weights, gradient, moments[0], moments[1], step_numbers(count, rate, decay=decay))
