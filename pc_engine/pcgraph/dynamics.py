"""How a batch relaxes, and what came of it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError, check_amount, check_count, check_names

METHODS = ("values", "errors")
# With no count of steps, relaxation gives up after this many.
MAX_STEPS = 10_000
# The defaults of gradient descent. At that rate float32 can still take steps to that tolerance.
RATE, TOLERANCE = 0.1, 1e-5
# A smaller rise in the energy is no sign of an unstable rate.
FLOOR = 1e-6


@dataclass(frozen=True, kw_only=True)
class Dynamics:
    """The arguments of `PCGraph.relax` and `PCGraph.learn`, checked.

    Attributes:
        minimises: Whether L-BFGS takes the place of gradient descent.
        sweeps: The sweeps of prediction before the first step; 0 for any other start.
        learns: Whether the parameters will learn from the last errors.
        aim_weight: The w of each node that has an aim k, whose π‖e‖² becomes w (π‖e‖² − k)².
    """

    steps: int
    rate: float = 0.0
    minimises: bool = False
    momentum: float = 0.0
    tolerance: float | None = None
    method: str = "values"
    sweeps: int = 0
    incremental: bool = False
    learns: bool = False
    aim_weight: float = 1.0

    def __post_init__(self) -> None:
        if self.incremental:
            check_count("With incremental=True, steps", self.steps)
        check_count("steps", self.steps, least=0)
        check_amount("rate", self.rate)
        check_amount("momentum", self.momentum)
        check_amount("aim_weight", self.aim_weight)
        check_names([self.method], METHODS, "method")
        if self.momentum >= 1:
            raise InputError(f"momentum must be under 1, not {self.momentum!r}.")
        if self.tolerance is not None:
            check_amount("tolerance", self.tolerance)
            if self.incremental:
                raise InputError("incremental=True takes exactly `steps` steps, so no tolerance.")


class Descent(NamedTuple):
    """What a relaxation did. Energies are means over the rows, without their constants.

    Attributes:
        before: The energy at the start.
        after: The energy at the end.
        error: The part of `after` that the errors make, before any aim.
        moved: Whether any value was free to move, so that the rate could be at fault.
        unsettled: The count of rows that did not reach the tolerance, or the minimum.
    """

    before: float
    after: float
    error: float
    moved: bool = False
    unsettled: int = 0
