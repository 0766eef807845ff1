"""The graph with no edges: a method that does worse has done harm."""

import numpy as np
import pandas as pd


def discover(table: pd.DataFrame, seed: int) -> dict[str, np.ndarray]:
    return {"graph": np.zeros((table.shape[1], table.shape[1]), dtype=bool)}
