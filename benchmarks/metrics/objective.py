"""What the paper's discovery recipe lowers, on all the rows."""

import numpy as np
from scipy.linalg import expm

# The penalties of Salvatori et al. (2024), App. G.1.
L1, ACYCLICITY = 5e-6, 200


def energy(weights: np.ndarray, data: np.ndarray) -> float:
    return (data - data @ weights).var(axis=0).sum() / 2


def objective_gap(found: np.ndarray, true: np.ndarray, data: np.ndarray) -> float:
    """Return the objective at `found` minus that at `true`. Above 0, the search stopped short."""

    def objective(weights: np.ndarray) -> float:
        cycles = np.trace(expm(weights**2)) - len(weights)
        return energy(weights, data) + L1 * np.abs(weights).sum() + ACYCLICITY * cycles

    return objective(found) - objective(true)
