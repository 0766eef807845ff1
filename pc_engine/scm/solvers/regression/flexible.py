"""The two forms that need no terms: boosted trees, and a layer of hidden units."""

import warnings
from dataclasses import replace

import numpy as np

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
    from sklearn.neural_network import MLPRegressor

    kind, line = learn(kind, plain, state)
    state = state[:MLP_ROWS]
    errors = kind.errors(state[:, kind.column.position], line(state))
    network = MLPRegressor(
        hidden_layer_sizes=[HIDDEN],
        activation="tanh",
        solver="lbfgs",
        alpha=MLP_PENALTY,
        max_iter=MLP_STEPS,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings(action="ignore"):  # It is stopped early on purpose.
        network.fit(plain.inputs(state), errors / (errors.std() or 1))
    return replace(plain, layers=[np.vstack([network.coefs_[0], network.intercepts_[0]])])
