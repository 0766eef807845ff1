"""Order the columns by variance, and regress each on those before it (Reisach et al. 2021).

It knows nothing of causes, so its score shows how much the benchmark gives away.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoLarsIC, LinearRegression


def discover(table: pd.DataFrame, seed: int, threshold: float = 0.0) -> dict[str, np.ndarray]:
    data = table.to_numpy()
    # Standardised columns tie. Rounding keeps the last bits of their variances from breaking it.
    log_variance = np.log(data.var(axis=0)).round(9)
    order = np.lexsort([np.random.default_rng(seed).random(data.shape[1]), log_variance])
    return along(order, data, threshold)


def along(order: np.ndarray, data: np.ndarray, threshold: float) -> dict[str, np.ndarray]:
    weights = np.zeros((len(order), len(order)))
    for position, target in enumerate(order[1:], start=1):
        earlier, y = order[:position], data[:, target]
        scale = np.abs(LinearRegression().fit(data[:, earlier], y).coef_)  # The adaptive lasso.
        weights[earlier, target] = LassoLarsIC("bic").fit(data[:, earlier] * scale, y).coef_ * scale
    return {"graph": np.abs(weights) > threshold, "weights": weights}
