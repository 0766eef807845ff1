"""How an effect varies with the covariates: the R-learner (Nie and Wager 2021)."""

import numpy as np

from ..regression.stacking import Stack
from .partially_linear import PartiallyLinear


def slopes(adjustment: PartiallyLinear) -> Stack:
    """Learn τ(x) in y − E[y | x] = τ(x) (t − E[t | x]) + noise.

    E[y | x] holds τ times the propensity, which is hard to learn. So a second pass takes it out.
    """
    sample, t = adjustment.sample, adjustment.residual_treatment
    weights = sample.weights * t**2

    def learnt(errors: np.ndarray) -> Stack:
        ratios = np.divide(errors, t, out=np.zeros(len(t)), where=weights > 0)
        return sample.regression(ratios, weights=weights)

    first = learnt(adjustment.residual(sample.y, sample.binary)).held_out
    return learnt(adjustment.residual(sample.y - first * sample.t) + first * t)
