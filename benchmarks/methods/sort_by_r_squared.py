"""Order the columns by how well the others predict them (Reisach et al. 2023).

Like sorting by variance it knows nothing of causes, but standardising does not disarm it.
"""

import numpy as np
import pandas as pd

from .sort_by_variance import along


def discover(table: pd.DataFrame, seed: int, threshold: float = 0.0) -> dict[str, np.ndarray]:
    inflation = np.linalg.inv(table.corr()).diagonal()  # 1 / (1 − R²)
    return along(inflation.argsort(), table.to_numpy(float), threshold)
