"""Greedy equivalence search with the BIC, from causal-learn."""

import numpy as np
import pandas as pd
from causallearn.search.ScoreBased.GES import ges


def discover(table: pd.DataFrame, seed: int, penalty: float = 0.5) -> dict[str, np.ndarray]:
    """`penalty` × log(rows) is the price of an edge; 0.5 is the plain BIC."""
    marks = ges(table.to_numpy(), lambda_value=penalty)["G"].graph
    return {"graph": marks == -1}  # -1 is a tail at the row's end.
