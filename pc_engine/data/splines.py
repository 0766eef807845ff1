"""The spline basis of every curved effect."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# The quantiles at which a curve has its five knots (Harrell 2015).
FIVE_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)


def natural_spline(x: np.ndarray, knots: Sequence[float]) -> np.ndarray:
    """Return one column for each inner knot, (rows, knots − 2), for `x` of shape (rows,).

    Each is the natural cubic spline that is 1 at its own knot and 0 at the others, and straight
    past the outer knots. With 1 and x, they span every natural cubic spline on these knots.
    Saved models hold weights on exactly these columns.
    """
    starts, gaps, (first, second, third), end_slopes = _pieces(tuple(knots))
    # Each piece adds its rise so far. That needs no search for a row's own piece, which is slower.
    t = np.subtract(x, starts)
    t /= gaps
    beyond = np.stack([np.minimum(t[0], 0), np.maximum(t[-1] - 1, 0)])
    power = t.clip(0, 1, out=t) ** 2
    columns = first @ t
    columns += second @ power
    power *= t
    columns += third @ power
    columns += end_slopes @ beyond
    return columns.T


@lru_cache(maxsize=1024)
def _pieces(knots: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each piece's start and length, its weights on t, t² and t³, and the ends' slopes.

    t runs from 0 to 1 along a piece. See Green and Silverman (1994), §2.1.
    """
    gaps, rises = np.diff(knots), np.diff(np.eye(len(knots))[1:-1])
    bands = np.zeros((len(gaps) - 1, len(knots)))
    for shift, band in enumerate([gaps[:-1], 2 * (gaps[:-1] + gaps[1:]), gaps[1:]]):
        np.fill_diagonal(bands[:, shift:], band)
    bends = np.zeros_like(bands)  # A sixth of the second derivative, at each knot.
    bends[:, 1:-1] = np.linalg.solve(bands[:, 1:-1], np.diff(rises / gaps).T).T
    low, high = bends[:, :-1] * gaps**2, bends[:, 1:] * gaps**2
    weights = np.array([rises - 2 * low - high, 3 * low, high - low])
    end_slopes = np.column_stack([weights[0, :, 0], weights[..., -1].T @ [1, 2, 3]])
    return np.array(knots)[:-1, None], gaps[:, None], weights, end_slopes
