"""Fill empty cells where there is no causal model to draw them from."""

import numpy as np

# Stochastic EM forgets its start geometrically, at the rate of the share of information that is
# missing. Even if that is 80%, this many sweeps leave 0.8²⁵, under 1%.
SWEEPS = 25
# Keeps the covariance of standardised columns invertible when one is a copy of another.
JITTER = 1e-9


def impute(
    columns: np.ndarray, rng: np.random.Generator | None = None, *, given_row: bool = False
) -> np.ndarray:
    """Return a copy of `columns`, (rows, P), with a number in place of each NaN.

    It assumes that a cell's being empty does not depend on its own value.

    Arguments:
        columns: Centred, as a standardised `Encoder` gives them. Only draws from a cell's own
            column need no centring.
        rng: Without it a cell gets 0, the mean. With it the cell is drawn from its column's other
            values, so that the column keeps its spread.
        given_row: Draw it from a Gaussian given the rest of its row instead, so that covariances
            keep their size too. The columns are then centred afresh.
    """
    empty = np.isnan(columns)
    filled = np.where(empty, 0.0, columns)
    if rng is None:
        return filled
    if given_row:
        _stochastic_em(filled, empty, rng)
    else:
        for values, absent in zip(filled.T, empty.T, strict=True):
            values[absent] = rng.choice(values[~absent], absent.sum())
    return filled


def _stochastic_em(columns: np.ndarray, empty: np.ndarray, rng: np.random.Generator) -> None:
    """Fit a Gaussian, draw each `empty` cell given its row, and repeat, in place."""
    holed = empty.any(axis=1)
    # The complete rows count only through their moments.
    rest, moving = columns[~holed], np.ascontiguousarray(columns[holed])
    sums, products, count = rest.sum(axis=0), rest.T @ rest, len(columns)
    holes = {p: np.flatnonzero(own) for p, own in enumerate(empty[holed].T) if own.any()}
    for _ in range(SWEEPS):
        mean = (sums + moving.sum(axis=0)) / count
        covariance = (products + moving.T @ moving) / count - np.outer(mean, mean)
        precision = np.linalg.inv(covariance + JITTER * np.eye(len(covariance)))
        for p, rows in holes.items():
            pulls = moving.take(rows, axis=0) @ precision[p] - mean @ precision[p]
            noise = rng.standard_normal(len(rows)) / np.sqrt(precision[p, p])
            moving[rows, p] += noise - pulls / precision[p, p]
    columns[holed] = moving
    columns -= mean
