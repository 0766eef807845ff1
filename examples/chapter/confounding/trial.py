"""What a worker runs. It never sees the truth."""

import numpy as np


def estimate(data: np.ndarray, adjust: bool) -> dict[str, float]:
    treatment, confounder, outcome = data.T
    causes = [treatment, confounder] if adjust else [treatment]
    return {"slope": np.linalg.lstsq(np.column_stack(causes), outcome)[0][0]}
