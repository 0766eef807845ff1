"""A predictor's error when the target's non-parents change at test time."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import mean_squared_error


def errors(
    adapter: str,
    options: Mapping[str, Any],
    train: np.ndarray,
    tests: Mapping[str, np.ndarray],
    seed: int,
) -> dict[str, float]:
    """Columns are named by their number, so that `options` can name edges."""
    table = pd.DataFrame(train).rename(columns=str)
    model = resolve_name(f"{adapter}:estimator")(False, seed, **options)
    model.fit(table.iloc[:, :-1], table.iloc[:, -1])
    return {
        name: mean_squared_error(
            rows[:, -1], model.predict(pd.DataFrame(rows[:, :-1]).rename(columns=str))
        )
        for name, rows in tests.items()
    }
