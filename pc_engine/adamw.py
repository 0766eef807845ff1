"""AdamW's step for compiled loops, with the constants of `torch.optim.AdamW`."""

import math

import numpy as np

from .compiling import compiler

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


@compiler(error_model="numpy")
def adamw(
    weights: np.ndarray,
    gradient: np.ndarray,
    moments: np.ndarray,
    step: int,
    learning_rate: float,
    weight_decay: float,
) -> None:
    """Take the `step`-th step, from 1. It changes the flat `weights` and `moments`, (2, size)."""
    step_size, correction = learning_rate / (1 - BETA_1**step), 1 / math.sqrt(1 - BETA_2**step)
    means, squares = moments[0], moments[1]
    for i in range(len(weights)):
        means[i] += (1 - BETA_1) * (gradient[i] - means[i])
        squares[i] += (1 - BETA_2) * (gradient[i] ** 2 - squares[i])
        change = step_size * means[i] / (math.sqrt(squares[i]) * correction + EPSILON)
        weights[i] = (1 - learning_rate * weight_decay) * weights[i] - change
