"""The spline basis of every curved effect."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.interpolate import CubicSpline


def natural_spline(x: np.ndarray, knots: Sequence[float]) -> np.ndarray:
    """Return one column for each inner knot, (rows, knots − 2), for `x` of shape (rows,).

    Each is the natural cubic spline that is 1 at its own knot and 0 at the others, and straight
    past the outer knots. With 1 and x, they span every natural cubic spline on these knots.
    Saved models hold weights on exactly these columns.
    """
    low, high = knots[0], knots[-1]
    basis, end_slopes = _basis(tuple(knots))
    beyond = np.column_stack([(x - low).clip(None, 0), (x - high).clip(0)])
    return basis(x.clip(low, high)) + beyond @ end_slopes


@lru_cache(maxsize=1024)
def _basis(knots: tuple[float, ...]) -> tuple[CubicSpline, np.ndarray]:
    """Building it takes longer than evaluating it on thousands of rows."""
    basis = CubicSpline(knots, np.eye(len(knots))[:, 1:-1], bc_type="natural")
    return basis, basis([knots[0], knots[-1]], nu=1)
