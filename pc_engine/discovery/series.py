"""Edges that rest only on two columns' drifting from row to row (Granger and Newbold 1974)."""

import numpy as np
from scipy.special import chdtri

from ..regression.ridge import residuals
from .design import ROWS_AT_ONCE, Design
from .independence import SIGNIFICANCE

# Two series with this autocorrelation ρ have a correlation whose variance is (1 + ρ²) / (1 − ρ²),
# or 1.7, times that of independent rows (Bartlett 1935). Below it, the penalty covers that.
AUTOCORRELATED = 0.5


def spurious(design: Design, dag: np.ndarray) -> np.ndarray:
    """Return the edges between numbers that drift, and that two tests both find no sign of.

    One allows for the drift by Bartlett's formula. The other reads the changes from row to row.
    """
    columns = np.nan_to_num(design.columns[:ROWS_AT_ONCE])
    drifts = design.numeric & (_lagged(columns[:, design.starts[:-1]]) > AUTOCORRELATED)
    found, critical = np.zeros_like(dag), chdtri(1, SIGNIFICANCE)
    for source, target in np.argwhere(dag & np.outer(drifts, drifts)):
        others = design.own(v for v in np.flatnonzero(dag[:, target]).tolist() if v != source)
        pair = columns[:, design.starts[[source, target]]]
        level, persistence = _statistic(pair, columns[:, others])
        change, _ = _statistic(np.diff(pair, axis=0), np.diff(columns[:, others], axis=0))
        if persistence > AUTOCORRELATED**2:
            found[source, target] = (
                max(level * (1 - persistence) / (1 + persistence), change) < critical
            )
    return found


def _statistic(pair: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    """Return the χ² of a partial correlation, and the product of the two autocorrelations in it."""
    ones = np.ones(len(pair))
    x, y = residuals(np.column_stack([ones, given]), pair, ones).T
    noise = y - x * (x @ y) / (x @ x + 1e-300)
    statistic = len(x) * (1 - noise @ noise / (y @ y + 1e-300))
    return float(statistic), float(_lagged(np.column_stack([x, noise])).prod())


def _lagged(columns: np.ndarray) -> np.ndarray:
    centred = columns - columns.mean(axis=0)
    return (centred[1:] * centred[:-1]).sum(axis=0) / ((centred**2).sum(axis=0) + 1e-300)
