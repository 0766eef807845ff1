"""An effect from the model's own equations, for questions that the rows alone cannot answer."""

from collections.abc import Sequence

import numpy as np

from ..scm.equations import Equation, counterfactual
from ..scm.fitting import Fit
from .contrast import Contrast, Subgroup
from .influence import Estimate

RESAMPLES = 100
# Resamples refit on at most this many rows and answer for fewer; their spread is then rescaled.
REFIT_ROWS, ANSWERED_ROWS = 10_000, 2000
# A discrete mediator's counterfactual is a draw, so rows are repeated until there are this many.
DRAWS = 50_000


def means(fit: Fit, contrast: Contrast, path: Sequence[Equation], subgroup: Subgroup) -> Estimate:
    """Return the outcome's two means along `path`, which ends at the outcome.

    Their errors are a Bayesian bootstrap of the weights, and the chance in the rows averaged.
    """
    rng, count = np.random.default_rng(contrast.seed), len(fit.rows)
    each, shares = _of_rows(contrast, path, subgroup.facts, DRAWS), subgroup.shares
    some = rng.permutation(count)[:REFIT_ROWS]
    answered = rng.permutation(len(each))[:ANSWERED_ROWS]
    units = np.arange(count) if fit.clusters is None else fit.clusters
    if fit.clusters is not None:  # Whole clusters, or the rescaling would not hold.
        some = np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")[:REFIT_ROWS]
    states = [fit.completed(draw)[some] for draw in range(len(fit.draws))]
    counts = [fit.counts(equation.position)[some] for equation in path]
    labels, owners = np.unique(units[some], return_inverse=True)
    resampled = []
    for resample in range(RESAMPLES):
        state, drawn = states[resample % len(states)], rng.standard_exponential(len(labels))[owners]
        refitted = [e.refitted(state, drawn * own) for e, own in zip(path, counts, strict=True)]
        again = _of_rows(contrast, refitted, subgroup.facts[answered], 2 * ANSWERED_ROWS)
        resampled.append(np.average(again, axis=0, weights=shares[answered]))
    spare = max(1, count - max(len(equation.mechanism.weights) for equation in path))
    refits = (resampled - np.mean(resampled, axis=0)) * np.sqrt(len(some) / spare / (RESAMPLES - 1))
    rows = (each - shares @ each) * shares[:, None] * np.sqrt(max(1, len(each) / count))
    return Estimate(
        shares @ each, np.vstack([refits, rows]), min(spare, len(labels) - 1, RESAMPLES)
    )


def _of_rows(
    contrast: Contrast, path: Sequence[Equation], facts: np.ndarray, draws: int
) -> np.ndarray:
    """Return each row's expected outcome under the two values, (rows, 2)."""
    *mediators, outcome = path
    exact = all(equation.kind.exact for equation in mediators)
    repeated = facts if exact else np.tile(facts, (-(-draws // len(facts)), 1))
    arms = []
    for value in contrast.values:
        rng, do = np.random.default_rng(contrast.seed), {contrast.treatment.position: value}
        expected = outcome.expected(counterfactual(mediators, repeated, do, rng))
        arms.append(expected[:, contrast.label].reshape(-1, len(facts)).mean(axis=0))
    return np.column_stack(arms)
