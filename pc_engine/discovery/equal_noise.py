"""The search with one precision for all variables, and the evidence that it needs."""

import numpy as np
from scipy.special import chdtri, ndtri

from .design import Design
from .independence import SIGNIFICANCE
from .orders import Found, graph_energy, graph_of, least_variance_first, search
from .parents import Problem

# Columns whose variances agree within 2% were standardised, which makes weakly linked ones look
# as if they shared their noise.
STANDARDISED = 0.02
# By chance, the noise of columns in like units is taken to lie anywhere between half and twice a
# common deviation. This is the range of its log variance.
CHANCE_RANGE = np.log(16)
# A first order may be a little wrong, so the search goes on while the noises' variances are within
# a factor of 4, and 6 standard errors.
HOPELESS_RANGE, HOPELESS_ERRORS = np.log(4), 6


def chance_of_equal_noise(columns: int, rows: float) -> float:
    """Return the chance that unrelated noises look equal under one of the orders that are tried.

    A log variance has the standard error √(2 / rows). k uniform values lie within a share w of
    their range with a chance under k wᵏ⁻¹, and each of k columns can be tried as the first.
    """
    unseen = 2 * ndtri(1 - SIGNIFICANCE / 2) * np.sqrt(2 / rows)
    return columns**2 * min(1.0, unseen / CHANCE_RANGE) ** (columns - 1)


def search_with_equal_noise(
    design: Design, linear: Problem, best: Found, restarts: int, rng: np.random.Generator
) -> tuple[Found, np.ndarray] | None:
    """Return its graph and precisions, if the data show equal noise (Peters and Bühlmann 2014)."""
    units, count, rows = design.scales**2, len(best.order), linear.rows.max()
    joined = int((best.dag | best.dag.T).any(axis=0).sum())
    if not design.continuous.all() or np.ptp(np.log(units)) < STANDARDISED:
        return None
    if not joined or chance_of_equal_noise(joined, rows) > SIGNIFICANCE:
        return None

    def variances(found: Found) -> np.ndarray:
        pairs = (design.regress(v, np.flatnonzero(found.dag[:, v])) for v in range(count))
        return np.array([residual.item() for _, residual in pairs]) * units

    def pooled(found: Found) -> float:
        return np.average(variances(found), weights=linear.rows + 1e-9)

    covariance = design.first_columns_covariance() * np.outer(design.scales, design.scales)
    found = graph_of(linear, least_variance_first(covariance, int(units.argmin())))
    for tries in (0, restarts):
        spread = np.ptp(np.log(variances(found) + 1e-300))
        if spread > HOPELESS_RANGE + HOPELESS_ERRORS * np.sqrt(4 / rows):
            return None
        found = search(linear._replace(precision=units / pooled(found)), found.order, tries, rng)
    # What sharing loses on its own graph must be chance. It must also beat the other by the BIC.
    loss = -linear.rows @ np.log(variances(found) / pooled(found))
    behind = graph_energy(linear, found.dag) + loss - best.energy
    if loss < chdtri(count - 1, SIGNIFICANCE) and behind < (count - 1) * np.log(rows):
        return found, units / pooled(found)
    return None
