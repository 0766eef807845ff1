"""The Peter-Clark algorithm with Fisher's z test, from causal-learn."""

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.PC import pc

# Its graph is scored as it is, even with a cycle.
MAY_CYCLE = True


def discover(table: pd.DataFrame, seed: int, alpha: float = 0.05) -> dict[str, np.ndarray]:
    marks = pc(table.to_numpy(), alpha=alpha, show_progress=False).G.graph
    # -1 is a tail at the row's end. Arrowheads at both ends are a conflict: count it as undirected.
    return {"graph": (marks == -1) | ((marks == 1) & (marks.T == 1))}
