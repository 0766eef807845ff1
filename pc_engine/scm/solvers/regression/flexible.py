"""The two forms that need no terms: boosted trees, and a layer of hidden units."""

from dataclasses import replace

import numpy as np
from scipy import optimize

from ....regression.boosting import boost
from ...kinds import Binary, Kind
from ...mechanisms import Mechanism
from .learning import learn

# Trees learn from at most this many rows, and hidden units from this many.
TREE_ROWS, MLP_ROWS = 100_000, 4000
HIDDEN, MLP_STEPS, MLP_PENALTY = 24, 120, 0.3
# A split costs its own degree of freedom, and about two for the choice of its place (Ye 1998).
# Later trees reuse most of the splits of earlier ones, so each distinct one counts once.
SPLIT_FREEDOM = 3


def with_trees(
    kind: Kind, smooth: Mechanism, state: np.ndarray, counts: np.ndarray, alone: bool = False
) -> Mechanism:
    """Return `smooth` with trees on what it leaves, or, if `alone`, on what a constant leaves."""
    some = slice(None, None, -(-len(state) // TREE_ROWS))
    state, counts, smooth = state[some], counts[some], replace(smooth, trees=[], trees_freedom=0.0)
    kind, base = learn(kind, Mechanism(smooth.grouping) if alone else smooth, state, counts)
    x, eta, inputs = state[:, kind.column.position], base(state), smooth.inputs(state)
    if isinstance(kind, Binary):
        trees = [boost(inputs, x, counts, eta[:, 0], logistic=True)]
    else:  # One Newton step: a weighted regression on the working residuals.
        pairs = zip(kind.errors(x, eta).T, kind.curvature(x, eta).T, strict=True)
        trees = [boost(inputs, errors / own, counts * own) for errors, own in pairs]
    splits = {
        split
        for own in trees
        for split in zip(own.columns[own.columns >= 0], own.values[own.columns >= 0], strict=True)
    }
    freedom = min(SPLIT_FREEDOM * len(splits) / len(trees), len(state) / 2)
    return replace(smooth, trees=trees, trees_freedom=freedom)


def with_hidden_units(kind: Kind, plain: Mechanism, state: np.ndarray, seed: int) -> Mechanism:
    """Return `plain` with hidden units that were trained on what it leaves."""
    kind, line = learn(kind, plain, state)
    state = state[:MLP_ROWS]
    errors = kind.errors(state[:, kind.column.position], line(state))
    layer = _hidden_layer(plain.inputs(state), errors / (errors.std() or 1), seed)
    return replace(plain, layers=[layer])


def _hidden_layer(inputs: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Return V of y ≈ [tanh([inputs, 1] V), 1] W, by L-BFGS from Glorot's start.

    It is scikit-learn's `MLPRegressor`, but in float32, in which tanh is ten times as fast.
    """
    x, y = np.vstack([inputs.T, np.ones(len(y))], dtype=np.float32), y.T.astype(np.float32)
    shapes, rng = [(len(x), HIDDEN), (HIDDEN + 1, len(y))], np.random.RandomState(seed % 2**32)
    start = np.hstack([rng.uniform(-1, 1, a * b) * (6 / (a - 1 + b)) ** 0.5 for a, b in shapes])
    penalties = MLP_PENALTY * np.hstack([np.arange(a * b) < (a - 1) * b for a, b in shapes])

    def layers(point: np.ndarray) -> list[np.ndarray]:
        return list(map(np.reshape, np.split(point, [len(x) * HIDDEN]), shapes))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        first, last = layers(point.astype(np.float32))
        hidden = np.tanh(first.T @ x)
        errors = last[:-1].T @ hidden + last[-1:].T - y
        back = (1 - hidden * hidden) * np.dot(last[:-1], errors)
        gradient = np.concatenate([x @ back.T, hidden @ errors.T, errors.sum(axis=1)], axis=None)
        value = np.square(errors, dtype=float).sum() + penalties @ point**2
        return value / 2 / x.shape[1], (gradient + penalties * point) / x.shape[1]

    options = {"maxiter": MLP_STEPS, "gtol": 1e-4}
    return layers(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)[0]
