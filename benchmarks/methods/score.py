"""SCORE (Rolland et al. 2022), written from the paper: an order by score matching, then pruning."""

import numpy as np
import pandas as pd
from scipy.linalg import solve
from scipy.spatial.distance import pdist, squareform

from .cam import Splines

# The paper's ridge, for both of Stein's estimators.
RIDGE = 1e-3


def discover(
    table: pd.DataFrame,
    seed: int,
    normalize_var: bool = False,
    alpha: float = 1e-3,
    knots: int = 5,
    rows: int = 1000,
) -> dict[str, np.ndarray]:
    """`normalize_var` and `alpha` (their `cutoff`) have the defaults of the authors' `SCORE`.

    They prune with penalised splines of 10 basis functions. Ours have `knots` + 2, and no penalty.
    The order takes time as rows³, so it reads `rows` of them, as many as the paper has.
    """
    sample = table.sample(min(rows, len(table)), random_state=seed).to_numpy(float)
    left, rank = list(range(table.shape[1])), np.zeros(table.shape[1], dtype=int)
    while len(left) > 1:
        # A leaf's second derivative of the log density is the same in every row.
        curvature = hessian_diagonal(sample[:, left])
        if normalize_var:
            curvature /= curvature.mean(axis=0)
        leaf = left.pop(curvature.var(axis=0).argmin())
        rank[leaf] = len(left)
    return {"graph": Splines(table, knots).pruned(rank[:, None] < rank, alpha)}


def hessian_diagonal(x: np.ndarray) -> np.ndarray:
    """Estimate ∂² log p / ∂xⱼ² in each row, by Stein's identities with a Gaussian kernel."""
    distances = pdist(x)
    width = np.median(distances) or 1.0
    kernel = np.exp(-squareform(distances**2) / (2 * width**2)) / width
    mass, mean, square = kernel.sum(axis=1, keepdims=True), kernel @ x, kernel @ x**2
    first = (mean - mass * x) / width**2
    second = (square - 2 * x * mean + mass * x**2) / width**4 - mass / width**2
    both = solve(kernel + RIDGE * np.eye(len(x)), np.hstack([first, second]), assume_a="pos")
    score, ratio = np.hsplit(both, 2)
    return ratio - score**2
