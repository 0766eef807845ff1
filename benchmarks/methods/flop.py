"""Fast learning of order and parents (Wienöbst et al. 2025), from flopsearch. It takes no seed."""

import numpy as np
import pandas as pd
from flopsearch import flop


def discover(
    table: pd.DataFrame, seed: int, restarts: int, penalty: float = 2
) -> dict[str, np.ndarray]:
    """`penalty` × log(rows) is the price of an edge; 1 is the plain BIC."""
    return {"graph": flop(table.to_numpy(float), float(penalty), restarts=restarts) > 0}
