"""DirectLiNGAM (Shimizu et al. 2011), from causal-learn."""

import numpy as np
import pandas as pd
from causallearn.search.FCMBased.lingam import DirectLiNGAM


def discover(table: pd.DataFrame, seed: int, threshold: float = 0) -> dict[str, np.ndarray]:
    weights = DirectLiNGAM(random_state=seed).fit(table.to_numpy(float)).adjacency_matrix_.T
    return {"graph": np.abs(weights) > threshold, "weights": weights}
