"""How strong a hidden cause would have to be, to explain an effect away."""

from dataclasses import dataclass

import numpy as np

from .influence import Estimate
from .intervals import compared

# A difference of d deviations is about a risk ratio of exp(0.91 d) (VanderWeele 2017).
LOG_RATIO_PER_DEVIATION = 0.91


@dataclass(frozen=True)
class Sensitivity:
    """How strong a cause that was not adjusted for would have to be, to account for an effect.

    `Effect.sensitivity` returns it. The larger the figures, the harder the effect is to overturn.

    Attributes:
        robustness_value: The share, from 0 to 1, that such a cause would have to explain of what is
            left of the variance of both the treatment and the outcome (Cinelli and Hazlett 2020).
            Unless the response is a line, the treatment's share is of the variance of the weights
            that the estimate gives the rows (Chernozhukov et al. 2022).
        e_value: The risk ratio that it would need with both (VanderWeele and Ding 2017). For an
            outcome that is a number, this is a rough conversion.
        interval_robustness_value: The share that would let the interval reach no effect.
        interval_e_value: The risk ratio that would let the interval reach no effect.

    Example:
        This continues the example of `CausalModel`.

        >>> strength = model.effect("dose", "recovery").sensitivity()
        >>> round(strength.robustness_value, 1)
        0.8
    """

    robustness_value: float
    e_value: float
    interval_robustness_value: float
    interval_e_value: float

    def __repr__(self) -> str:
        return (
            f"To account for this effect, a hidden cause would have to explain "
            f"{self.robustness_value:.1%} of what is left of the variance of both treatment and "
            f"outcome (the robustness value), or have a risk ratio of {self.e_value:.3g} with both "
            f"(the E-value). For the interval to reach no effect, "
            f"{self.interval_robustness_value:.1%} or {self.interval_e_value:.3g} would do."
        )


def sensitivity_of(means: Estimate, deviation: float | None) -> Sensitivity:
    """`deviation` is the outcome's, or None if its means are chances."""
    value, low, high, _ = compared(means, "difference")
    sizes = np.array([abs(value), max(0, low, -high)])
    # f = size / exposure is Cohen's partial f, and the value solves RV / √(1 − RV) = f.
    shares = 2 * sizes / (sizes + np.hypot(sizes, 2 * means.exposure) + 1e-300)
    if deviation is not None:
        logs = LOG_RATIO_PER_DEVIATION * sizes / deviation
    elif means.values.min() > 0:
        value, low, high = np.log(np.clip(compared(means, "ratio")[:3], 1e-300, None))
        logs = np.array([abs(value), max(0, low, -high)])
    else:  # An arm with no events gives no ratio.
        logs = np.full(2, np.nan)
    ratios = np.exp(logs.clip(None, 100))
    e_values = (ratios + np.sqrt(ratios * (ratios - 1))).tolist()
    return Sensitivity(float(shares[0]), e_values[0], float(shares[1]), e_values[1])
