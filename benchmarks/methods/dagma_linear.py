"""DAGMA (Bello et al. 2022), with least squares."""

import contextlib
import io

import numpy as np
import pandas as pd
from dagma.linear import DagmaLinear

DEFAULT_S = (1.0, 0.9, 0.8, 0.7, 0.6)
# A low threshold can leave a cycle. Its graph is scored as it is, as that of NOTEARS is.
MAY_CYCLE = True


def discover(
    table: pd.DataFrame, seed: int, l1: float = 0.03, threshold: float = 0.3
) -> dict[str, np.ndarray]:
    with contextlib.redirect_stderr(io.StringIO()):  # Its progress bar has no switch.
        data = table.to_numpy(float, copy=True)  # It centres its argument in place.
        # It raises entries of `s` in place, so its default would pass them on to the next fit.
        weights = DagmaLinear("l2").fit(data, lambda1=l1, w_threshold=threshold, s=list(DEFAULT_S))
    return {"graph": weights != 0, "weights": weights}
