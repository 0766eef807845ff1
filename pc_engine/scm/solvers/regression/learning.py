"""A mechanism's weights, at the minimum of its variable's energy.

With every variable clamped, each energy depends on its own mechanism alone. So this goes straight
to where `PCGraph`'s local updates lead, and a test compares the two.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg, optimize

from ....data.encoding import side_by_side
from ....regression.label_effects import fixed_effects, looked_up, shrunk, sums
from ....regression.ridge import gram_of
from ...kinds import Continuous, Kind
from ...mechanisms import Mechanism

# Hidden units are many and nearly dependent, so their weights are held back.
HIDDEN_RIDGE = 0.05
# The search stops when a step gains less than this for each weight. Chance alone gains ½.
ENOUGH, MOST_STEPS = 2e-4, 100
# The weights and the labels' intercepts learn in turn, this often, unless they start from a fit.
LABEL_TURNS = 4
# A feature is constant under each label if less than this share of its variance lies within them.
NO_VARIANCE = 1e-8


def learn(
    kind: Kind, mechanism: Mechanism, state: np.ndarray, counts: np.ndarray | None = None
) -> tuple[Kind, Mechanism]:
    """Return both, fitted to the rows of `state`, of which each counts `counts` times."""
    x, features = state[:, kind.column.position], mechanism.features(state)
    counts, offset = np.ones(len(x)) if counts is None else counts, mechanism.boosted(state)
    ridge = np.full(features.shape[1], kind.ridge / kind.unit**2)
    if mechanism.layers:
        ridge[-mechanism.layers[-1].shape[1] :] += HIDDEN_RIDGE / kind.unit**2
    if mechanism.grouping:
        return _learn_with_labels(kind, mechanism, state, features, counts, ridge)
    guess = mechanism.weights if mechanism.weights.shape == (len(ridge), kind.width) else None
    kind, weights = settle(
        kind, features, gram_of(features, counts), x, counts, ridge, offset, guess
    )
    spent = len(weights) + mechanism.trees_freedom
    kind = kind.fitted(x, features @ weights + offset, counts, spent)
    return kind, replace(mechanism, weights=weights)


def settle(
    kind: Kind,
    features: np.ndarray,
    gram: np.ndarray,
    x: np.ndarray,
    counts: np.ndarray,
    ridge: np.ndarray,
    offset: np.ndarray | float = 0.0,
    guess: np.ndarray | None = None,
) -> tuple[Kind, np.ndarray]:
    """Minimise the loss of η = features W + offset. Return the kind, and W, (features, width).

    Arguments:
        gram: Of the `features`, with the rows weighted by `counts`.
        ridge: For each feature, the precision of its weights' prior. The first feature is 1.
        guess: Where W starts. The kind's parameters then start where they are.
    """
    plain, constant = kind.start(x, counts)
    start = np.zeros((len(ridge), kind.width))
    start[0] = constant - (np.average(offset, 0, counts) if np.ndim(offset) else offset)
    if isinstance(kind, Continuous):
        pull = features.T @ (counts[:, None] * (kind.latent(x)[:, None] - offset - start[0]))
        return kind, start + np.linalg.solve(gram + np.diag(ridge), pull)

    # In these coordinates the curvature at the start is about 1, so few steps are needed.
    curvature = counts @ plain.curvature(x, np.tile(constant, (len(x), 1))) / counts.sum()
    root = linalg.cholesky(gram + np.diag(ridge / curvature.mean() + 1e-12 * np.diag(gram)))
    whiten, stretch = linalg.solve_triangular(root, np.eye(len(root))), curvature**-0.5
    own_stretch = (len(plain.parameters) / counts.sum()) ** 0.5

    def unpacked(point: np.ndarray) -> tuple[Kind, np.ndarray]:
        own = plain.with_parameters(plain.parameters + own_stretch * point[start.size :])
        return own, whiten @ point[: start.size].reshape(start.shape) * stretch

    def total(point: np.ndarray) -> tuple[float, np.ndarray]:
        own, change = unpacked(point)
        eta = (change.T @ features.T).T + start[0] + offset  # By columns, which sum faster.
        loss = own.loss(x, eta, counts)
        gradient = ridge[:, None] * change - features.T @ (counts[:, None] * loss.errors)
        value = loss.total + (ridge @ change**2).sum() / 2
        return value, np.append(whiten.T @ gradient * stretch, own_stretch * loss.gradient)

    first = np.zeros(start.size + len(plain.parameters))
    if guess is not None:
        moved = (kind.parameters - plain.parameters) / (own_stretch or 1)
        first = np.append(root @ (guess - start) / stretch, moved)
    ftol = ENOUGH * len(first) / max(1, abs(total(first)[0]))
    options = {"ftol": ftol, "maxiter": MOST_STEPS}
    found = optimize.minimize(total, first, jac=True, method="L-BFGS-B", options=options)
    kind, change = unpacked(found.x)
    return kind, start + change


def _learn_with_labels(
    kind: Kind,
    mechanism: Mechanism,
    state: np.ndarray,
    features: np.ndarray,
    counts: np.ndarray,
    ridge: np.ndarray,
) -> tuple[Kind, Mechanism]:
    """Correlated random effects (Mundlak 1978).

    Each label's intercept is a line in its rows' mean features, plus a shrunk remainder. With those
    means beside them, W learns only from differences within labels, as with fixed effects. So the
    labels cannot confound it, however few rows each has.
    """
    x, offset, size = state[:, kind.column.position], mechanism.boosted(state), len(ridge)
    codes = [state[:, parent.position].astype(int) for parent in mechanism.grouping]
    sizes = [len(parent.labels) for parent in mechanism.grouping]
    centred = features - np.average(features, 0, counts)
    tables = fixed_effects(centred, codes, sizes, counts)
    means = looked_up(tables, codes)
    varies = counts @ (centred - means) ** 2 > NO_VARIANCE * (counts @ centred**2 + 1)
    both, ridge = side_by_side([features, means[:, varies]]), np.append(ridge, ridge[varies])
    rests, weights, spent = [np.zeros((labels, kind.width)) for labels in sizes], None, 0.0
    gram, is_refit = gram_of(both, counts), mechanism.weights.shape == (size, kind.width)
    if is_refit:  # It starts where it was, with its intercepts split into those two parts.
        pulls = (counts[:, None] * looked_up(mechanism.intercepts, codes)).T @ both[:, size:]
        slopes = np.linalg.lstsq(gram[size:, size:], pulls.T, NO_VARIANCE)[0]
        pairs = zip(mechanism.intercepts, tables, strict=True)
        rests = [intercepts - table[:, varies] @ slopes for intercepts, table in pairs]
        weights = np.vstack([mechanism.weights, slopes])
    for _ in range(1 if is_refit else LABEL_TURNS):
        kind, weights = settle(
            kind, both, gram, x, counts, ridge, offset + looked_up(rests, codes), weights
        )
        known, freedom = both @ weights + offset, len(weights) + mechanism.trees_freedom
        kind = kind.fitted(x, known + looked_up(rests, codes), counts, freedom + spent)
        spent = 0.0
        for own, rest in zip(codes, rests, strict=True):
            eta = known + looked_up(rests, codes)
            pull, precisions = (
                sums(counts[:, None] * each, own, len(rest))
                for each in (kind.errors(x, eta), kind.curvature(x, eta))
            )
            target, kept = shrunk(rest + pull / np.maximum(precisions, 1e-300), precisions)
            rest += (target - rest).clip(-kind.longest_step, kind.longest_step)
            spent += kept
    assert weights is not None
    kind = kind.fitted(x, known + looked_up(rests, codes), counts, freedom + spent)
    intercepts = [t[:, varies] @ weights[size:] + r for t, r in zip(tables, rests, strict=True)]
    return kind, replace(mechanism, weights=weights[:size], intercepts=intercepts)
