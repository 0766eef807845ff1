"""The gradient of a `Prior`. On a small matrix, torch spends most of its time in overhead."""

import numpy as np

from ...compiling import compiler, inner

# At a norm of ½ or less, the next term of exp's series is below 1e-15.
SMALL_NORM, TERMS = 0.5, 13
# exp overflows long before a norm of 2⁶⁴.
MAX_SQUARINGS = 64


@compiler(error_model="numpy")
def prior_gradient(adjacency: np.ndarray, l1: float, l2: float, acyclicity: float) -> np.ndarray:
    gradient = l1 * np.sign(adjacency) + l2 * adjacency
    if acyclicity:
        gradient += 2 * acyclicity * _exponential(adjacency * adjacency).T * adjacency
    return gradient


@inner()
def _exponential(matrix: np.ndarray) -> np.ndarray:
    """exp(M) = exp(M / 2ˢ) squared s times. No entry is negative, so no terms cancel."""
    norm, squarings = matrix.sum(axis=1).max(), 0
    while norm > SMALL_NORM * 2.0**squarings and squarings < MAX_SQUARINGS:
        squarings += 1
    small, total = matrix / 2.0**squarings, np.eye(len(matrix))
    for term in range(TERMS, 0, -1):
        total = small @ total
        total *= 1 / term
        for node in range(len(total)):
            total[node, node] += 1
    for _ in range(squarings):
        total = total @ total
    return total
