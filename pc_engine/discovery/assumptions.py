"""What the likelihood gains from each further assumption, for one variable and its parents."""

from collections.abc import Collection

import numpy as np
from scipy.special import logsumexp

from .design import Design

EQUAL_NOISE, NON_GAUSSIAN, NON_LINEAR = ASSUMPTION_TERMS = (
    "equal noise",
    "non-Gaussian",
    "non-linear",
)
CHANGING_SPREAD, REGRESSION_ERROR = "changing spread", "regression error"
ASSUMPTIONS = *ASSUMPTION_TERMS, CHANGING_SPREAD, REGRESSION_ERROR

# The prior on a spline's weights is a mixture of Gaussians. Their variances, in squared standard
# errors, run from a line to a strong curve, and most of the mass is on curves that barely show.
SPLINE_VARIANCES = np.array([0, 1, 4, 30, 300, 3e3, 1e5, 1e7])
SPLINE_PRIOR = np.array([8, 8, 8, 4, 1, 1, 1, 1]) / 32
# Hyvärinen's (1998) weights for an even and an odd contrast, and a Gaussian's mean log cosh.
EVEN_WEIGHT, ODD_WEIGHT, GAUSSIAN_LOG_COSH = 79.047, 7.4129, 0.37457
# Residuals have a shape only with this many rows beyond two for each column.
SPARE_ROWS = 10


def negentropy(residuals: np.ndarray) -> np.ndarray:
    """Return how far each column is from Gaussian, by the approximation of Hyvärinen (1998)."""
    u = (residuals - residuals.mean(axis=0)) / (residuals.std(axis=0) + 1e-300)
    size = np.abs(u)
    even = np.mean(size + np.log1p(np.exp(-2 * size)), axis=0) - np.log(2) - GAUSSIAN_LOG_COSH
    return EVEN_WEIGHT * even**2 + ODD_WEIGHT * np.mean(u * np.exp(-u * u / 2), axis=0) ** 2


def least_gaussian_first(columns: np.ndarray) -> np.ndarray:
    """Order the columns. A mixture of noises is nearer Gaussian, so the purest residual is next."""
    left, order = columns - columns.mean(axis=0), []
    waiting = list(range(columns.shape[1]))
    while waiting:
        order.append(waiting.pop(negentropy(left[:, waiting]).argmax()))
        picked = left[:, order[-1]]
        left = left - np.outer(picked, picked @ left / (picked @ picked + 1e-300))
    return np.array(order)


class AssumptionScores:
    """The terms that tell apart graphs with the same linear-Gaussian energy, as −2 log-likelihood.

    Arguments:
        design: Complete rows, with curves.
        assumed: The terms that count.
        precision: The shared precision in each variable's own scale, if `EQUAL_NOISE` is assumed.
    """

    def __init__(self, design: Design, assumed: Collection[str], precision: np.ndarray) -> None:
        self.design, self.assumed, self.precision = design, assumed, precision
        self._known: dict[tuple[int, bytes], np.ndarray] = {}

    def total(self, dag: np.ndarray, variables: np.ndarray | None = None) -> np.ndarray:
        """Return the sum of all or some variables' terms, one for each of `ASSUMPTION_TERMS`."""
        variables = np.arange(len(dag)) if variables is None else variables
        terms = np.zeros(len(ASSUMPTION_TERMS))
        for child in variables[self.design.continuous[variables]]:
            if (key := (child, dag[:, child].tobytes())) not in self._known:
                self._known[key] = self._terms(child, np.flatnonzero(dag[:, child]))
            terms += self._known[key]
        return terms * [name in self.assumed for name in ASSUMPTION_TERMS]

    def _terms(self, child: int, parents: np.ndarray) -> np.ndarray:
        design = self.design
        plain, splines = design.own(parents), design.own(parents, curved=True)
        observed = design.observed(child)
        x = design.columns[:, [*plain, *splines, design.starts[child]]][observed]
        rows = len(x)
        if rows < 2 * x.shape[1] + SPARE_ROWS:
            return np.zeros(len(ASSUMPTION_TERMS))
        straight, rest = np.split(x - x.mean(axis=0), [len(plain)], axis=1)
        rest = rest - straight @ np.linalg.lstsq(straight, rest)[0]
        residual, squares = rest[:, -1], rest[:, -1] @ rest[:, -1] + 1e-300
        spline_score = 0.0
        if len(splines) and NON_LINEAR in self.assumed:
            # Ridge regression's marginal likelihood, averaged over the prior's variances.
            basis, lengths, _ = np.linalg.svd(rest[:, :-1], full_matrices=False)
            along, ratios = residual @ basis, np.outer(SPLINE_VARIANCES, lengths**2 / rows)
            shares = ratios / (1 + ratios)
            unexplained = np.maximum(1 - shares @ along**2 / squares, 1e-14)
            energies = rows * np.log(unexplained) + np.log1p(ratios).sum(axis=1)
            spline_score = -2 * logsumexp(-energies / 2, b=SPLINE_PRIOR)
            residual = residual - basis @ (shares[energies.argmin()] * along)
        ratio = self.precision[child] * squares / rows
        equal = rows * (ratio - np.log(ratio) - 1) if ratio else 0
        return np.array([equal, -2 * rows * negentropy(residual), spline_score])
