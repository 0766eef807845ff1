"""A mechanism's weights, at the minimum of its variable's energy.

With every variable clamped, each energy depends on its own mechanism alone, and is convex in W. So
this goes straight to where `PCGraph`'s local updates lead, and a test compares the two.
"""

import numpy as np
from scipy import linalg, optimize

from .energies import Continuous, Energy
from .mechanisms import Mechanism

# Hidden units are many and nearly dependent, so their weights are held back.
HIDDEN_RIDGE = 0.05
# The search stops when a step gains less than this for each weight. Chance alone gains ½.
ENOUGH = 2e-4


def settle(
    energy: Energy,
    features: np.ndarray,
    x: np.ndarray,
    counts: np.ndarray | None = None,
    hidden: int = 0,
    guess: np.ndarray | None = None,
) -> np.ndarray:
    """Return W, (features, width). Rows have their `counts`; the last features are `hidden`."""
    counts = np.ones(len(x)) if counts is None else counts
    target, ridge = energy.target(x), np.full((features.shape[1], 1), energy.ridge)
    ridge[len(ridge) - hidden :] += HIDDEN_RIDGE
    mean = (counts @ target / counts.sum())[None]
    start = np.vstack([energy.link(mean), np.zeros((len(ridge) - 1, target.shape[1]))])
    weighted = features * counts[:, None]
    gram = weighted.T @ features
    if isinstance(energy, Continuous):
        return start + np.linalg.solve(gram + np.diagflat(ridge), weighted.T @ (target - mean))

    # In these coordinates the curvature at the start is about 1, so few steps are needed.
    curvature = energy.curvature(mean)
    root = linalg.cholesky(gram + np.diagflat(ridge) / curvature.mean())
    whiten, stretch = linalg.solve_triangular(root, np.eye(len(root))), curvature**-0.5

    def total(point: np.ndarray) -> tuple[float, np.ndarray]:
        change = whiten @ point.reshape(start.shape) * stretch
        eta = (change.T @ features.T).T + start[0]  # Stored by column, like the target.
        value = counts @ (energy.partition(eta) - np.einsum("ik,ik->i", target, eta))
        pull = weighted.T @ (energy.expected(eta) - target) + ridge * change
        return value + (ridge * change**2).sum() / 2, (whiten.T @ pull * stretch).ravel()

    first = (root @ ((start if guess is None else guess) - start) / stretch).ravel()
    options = {"ftol": ENOUGH * start.size / max(1, abs(total(first)[0])), "maxiter": 100}
    found = optimize.minimize(total, first, jac=True, method="L-BFGS-B", options=options)
    return start + whiten @ found.x.reshape(start.shape) * stretch


def learn(
    mechanism: Mechanism,
    energy: Energy,
    state: np.ndarray,
    x: np.ndarray,
    counts: np.ndarray | None = None,
) -> np.ndarray:
    hidden = mechanism.layers[-1].shape[1] if mechanism.layers else 0
    guess = mechanism.weights if mechanism.weights.size else None
    return settle(energy, mechanism.features(state), x, counts, hidden, guess)
