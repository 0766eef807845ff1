"""How much of a true graph a learned matrix recovers (Russo and Toni 2022, §5.2)."""

import numpy as np

from pc_engine import CastleNetwork

# The authors try thresholds that lie this far apart.
STEP = 0.005


def best_threshold(weights: np.ndarray, truth: np.ndarray) -> float:
    """Return the smallest τ at which Eq. 3 has the fewest mismatches with the truth: an oracle."""
    taus = np.arange(0, weights.max(), STEP)
    return float(taus[(CastleNetwork.edges(weights, taus) != truth).sum(axis=(1, 2)).argmin()])


def recovery(
    found: np.ndarray, truth: np.ndarray, known: np.ndarray, credit_known: bool
) -> dict[str, float]:
    """Return directed `recall` and `precision`; without `credit_known`, on the other pairs alone.

    `rebased` is the authors' allowance for the known edges: the right edges as a share of those
    that were not given, and at most 1. Without `credit_known` that is the recall itself.
    """
    counted = np.ones_like(truth) if credit_known else ~(known | known.T)
    right = (found & truth & counted).sum()
    return {
        "recall": right / max(1, (truth & counted).sum()),
        "precision": right / max(1, (found & counted).sum()),
        "rebased": min(1, right / max(1, (truth & ~known).sum())),
        "nnz": found.sum(),
    }
