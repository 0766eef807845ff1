"""ICA-LiNGAM, from causal-learn."""

import warnings

import numpy as np
import pandas as pd
from causallearn.search.FCMBased.lingam import ICALiNGAM
from sklearn.exceptions import ConvergenceWarning


def discover(table: pd.DataFrame, seed: int, threshold: float = 0.0) -> dict[str, np.ndarray]:
    # Gaussian noise gives FastICA nothing to converge to, and the benchmark's noise is Gaussian.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = ICALiNGAM(random_state=seed).fit(table.to_numpy()).adjacency_matrix_.T
    return {"graph": np.abs(weights) > threshold, "weights": weights}
