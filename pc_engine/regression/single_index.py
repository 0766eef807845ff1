"""One curve through a weighted sum of all the inputs, as when causes multiply or saturate.

`line` is a column of ones and the inputs, (rows, 1 + inputs).
"""

import numpy as np
from scipy import stats

from .terms import Term

KNOTS, STEPS = 6, 6
NUDGE = 1e-4


def single_index(line: np.ndarray, x: np.ndarray, level: float) -> list[Term]:
    """Return the term for x = g(w·inputs), or none if a curve in the line's prediction is no help.

    That is Ramsey's RESET test, at this `level`. Gauss-Newton steps then turn the direction w.
    """
    spare = len(x) - line.shape[1] - KNOTS
    if spare < 4 * KNOTS or not (term := _along(_weights(line, x)[1:], line)):
        return []
    least = _squares(line, x, term)
    if spare * np.log(_squares(line, x) / least) < stats.chi2.isf(level, KNOTS - 2):
        return []
    for _ in range(STEPS):
        turned = _along(_turned(term, line, x), line)
        if not turned or (left := _squares(line, x, turned)) >= least:
            break
        term, least = turned, left
    return [term]


def _weights(features: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(features.T @ features, features.T @ x)[0]


def _squares(line: np.ndarray, x: np.ndarray, *terms: Term) -> float:
    features = np.hstack([line, *(term.features([line[:, 1:]]) for term in terms)])
    floor = 1e-10 * x.var() + 1e-300  # An exact line leaves only rounding.
    return np.square(x - features @ _weights(features, x)).mean() + floor


def _along(direction: np.ndarray, line: np.ndarray) -> Term | None:
    """Return a spline in the index, unless that has too few distinct values."""
    direction = direction / ((line[:, 1:] @ direction).std() or 1)
    values = np.unique((line[:, 1:] @ direction).round(3))
    if len(values) < 4 * KNOTS:
        return None
    knots = np.linspace(values[0], values[-1], KNOTS)  # Quantiles would leave the tails straight.
    return Term((), tuple(knots.tolist()), direction=tuple(direction.tolist()))


def _turned(term: Term, line: np.ndarray, x: np.ndarray) -> np.ndarray:
    def curve(index: np.ndarray) -> np.ndarray:
        return np.hstack([line[:, :1], index, Term((0,), term.knots).features([index])])

    index = line[:, 1:] @ np.array(term.direction)[:, None]
    weights = _weights(here := curve(index), x)
    slope = (curve(index + NUDGE) - here) @ weights / NUDGE
    step = _weights(np.hstack([slope[:, None] * line[:, 1:], here]), x - here @ weights)
    return term.direction + step[: len(term.direction)]
