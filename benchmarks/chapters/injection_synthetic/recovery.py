"""How much of a true graph a learned matrix recovers (Russo and Toni 2022, §5.2)."""

import numpy as np

from pc_engine import CastleNetwork


def best_threshold(weights: np.ndarray, truth: np.ndarray) -> float:
    """Return the τ at which Eq. 3 has the fewest mismatches with the truth: an oracle."""
    stronger = CastleNetwork.edges(weights, 0)
    order = np.argsort(-weights[stronger])
    mismatches = np.cumsum([0, *np.where(truth[stronger][order], -1, 1)])
    return float(np.append(weights[stronger][order], 0)[mismatches.argmin()])


def recovery(
    found: np.ndarray, truth: np.ndarray, known: np.ndarray, credit_known: bool
) -> dict[str, float]:
    """Return directed `recall` and `precision`; without `credit_known`, on the other pairs alone.

    `rebased` is the recall that knowing those edges would give if it did nothing else. The paper
    scales the recall by 1 + the known share.
    """
    counted = np.ones_like(truth) if credit_known else ~(known | known.T)
    right = (found & truth & counted).sum()
    recall = right / max(1, (truth & counted).sum())
    return {
        "recall": recall,
        "precision": right / max(1, (found & counted).sum()),
        "rebased": recall * (1 + credit_known * known.sum() / truth.sum()),
        "nnz": found.sum(),
    }
