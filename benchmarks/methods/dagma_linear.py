"""DAGMA (Bello et al. 2022), with least squares."""

import contextlib
import io

import numpy as np
import pandas as pd
from dagma.linear import DagmaLinear


def discover(
    table: pd.DataFrame, seed: int, l1: float = 0.03, threshold: float = 0.3
) -> dict[str, np.ndarray]:
    with contextlib.redirect_stderr(io.StringIO()):  # Its progress bar has no switch.
        data = table.to_numpy(float, copy=True)  # It centres its argument in place.
        weights = DagmaLinear("l2").fit(data, lambda1=l1, w_threshold=threshold)
    return {"graph": weights != 0, "weights": weights}
