"""Best order score search (Andrews et al. 2023), from causal-learn."""

import random

import numpy as np
import pandas as pd
from causallearn.search.PermutationBased.BOSS import boss


def discover(table: pd.DataFrame, seed: int, penalty: float = 2) -> dict[str, np.ndarray]:
    """`penalty` × log(rows) is the price of an edge; 1 is the plain BIC."""
    random.seed(seed)
    found = boss(table.to_numpy(float), parameters={"lambda_value": penalty / 2}, verbose=False)
    return {"graph": found.graph == -1}  # -1 is a tail at the row's end.
