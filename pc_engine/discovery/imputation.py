"""Fill empty cells by drawing them, so that covariances keep their size."""

from dataclasses import replace

import numpy as np

from .design import Design

SWEEPS = 25


def imputed(design: Design, rng: np.random.Generator) -> Design:
    """Stochastic EM for a Gaussian: draw each empty cell given its row, refit, and repeat.

    It assumes that a cell's being empty does not depend on its own value.
    """
    empty = np.isnan(design.columns)
    if not empty.any():
        return design
    columns = np.where(empty, 0, design.columns)
    for _ in range(SWEEPS):
        columns -= columns.mean(axis=0)
        precision = np.linalg.inv(
            columns.T @ columns / len(columns) + 1e-9 * np.eye(empty.shape[1])
        )
        for p in np.flatnonzero(empty.any(axis=0)):
            rows, own = np.flatnonzero(empty[:, p]), precision[p, p]
            noise = rng.standard_normal(len(rows)) / np.sqrt(own)
            columns[rows, p] += noise - columns[rows] @ precision[p] / own
    # A drawn cell adds noise and no knowledge. An edge's test needs its two ends, and some others.
    seen = 1 - empty.mean(axis=0)[design.starts[:-1]]
    whole = seen * seen.min() * seen.mean() ** 2
    return replace(design, columns=columns, worth=1 / (1 / whole + 1 - whole))
