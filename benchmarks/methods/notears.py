"""Linear NOTEARS, from gCastle."""

import logging

import numpy as np
import pandas as pd

logging.disable(logging.INFO)  # gCastle logs to the root logger, from its import on.

from castle.algorithms import Notears  # noqa: E402

# Its graph is scored as it is, even with a cycle.
MAY_CYCLE = True


def discover(
    table: pd.DataFrame, seed: int, l1: float = 0.1, threshold: float = 0.3
) -> dict[str, np.ndarray]:
    model = Notears(lambda1=l1, w_threshold=threshold)
    model.learn(same_covariance(table.to_numpy()))
    return {
        "graph": np.array(model.causal_matrix, dtype=bool),
        "weights": np.array(model.weight_causal_matrix),
    }


def same_covariance(data: np.ndarray) -> np.ndarray:
    """Return 2 × columns rows with the covariance of `data`, which is all that the loss reads."""
    root = np.linalg.qr(data - data.mean(axis=0), mode="r")
    return np.vstack([root, -root]) * np.sqrt(len(root) / len(data))  # type: ignore[operator]
