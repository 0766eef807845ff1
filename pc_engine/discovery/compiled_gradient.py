"""The gradient that `PCGraph.learn` gives an adjacency of clamped scalar nodes, compiled."""

import numpy as np

from ..compiling import compiler, inner

# At a norm of ½ or less, the next term of exp's series is below 1e-15.
SMALL_NORM, TERMS = 0.5, 13
# exp overflows long before a norm of 2⁶⁴.
MAX_SQUARINGS = 64


@compiler(error_model="numpy")
def local_gradient(
    adjacency: np.ndarray, batch: np.ndarray, l1: float, acyclicity: float
) -> np.ndarray:
    """Return each entry's −mean(source's value × target's error), plus the gradient of `Prior`."""
    errors = batch - batch @ adjacency
    gradient = l1 * np.sign(adjacency) - batch.T @ errors / len(batch)
    if acyclicity:
        gradient += 2 * acyclicity * _exponential(adjacency * adjacency).T * adjacency
    for node in range(len(gradient)):
        gradient[node, node] = 0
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
