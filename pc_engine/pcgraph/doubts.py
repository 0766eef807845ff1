"""What a relaxation says when it did not go well."""

import math
import warnings

import torch
from torch import Tensor, nn

from ..errors import InputError
from .dynamics import FLOOR, Descent, Dynamics
from .nodes import Values

# Past the graph's method, to the user's line.
STACK_LEVEL = 3
# A stable rate lowers the energy. A rise by the first factor is unstable, and by the second it is
# divergence.
UNSTABLE_RISE, DIVERGENT_RISE = 1.1, 100
# A prediction's rounding, in units of the last place.
ROUNDING = 16


def check_descent(
    descent: Descent, dynamics: Dynamics, state: Tensor, clamped: Values, graph: nn.Module
) -> None:
    """Raise if it diverged. Warn if it raised the energy, or stopped short of the minimum."""
    finite = math.isfinite(descent.after) and (dynamics.learns or state.isfinite().all())
    if not finite or (not dynamics.learns and _rose(descent, DIVERGENT_RISE, state)):
        raise _divergence(descent, dynamics, state, clamped, graph)
    if dynamics.minimises and descent.unsettled:
        raise InputError(
            f"{descent.unsettled} of {len(state)} rows reached no minimum in {dynamics.steps:,} "
            "steps. Check that the modules have finite gradients at the start, and scale the "
            "values to about 1. To take what a number of steps gives, pass `steps`."
        )
    if _rose(descent, UNSTABLE_RISE, state):
        warnings.warn(
            f"Relaxation raised the energy, so it is unstable. Lower rate={dynamics.rate:g}.",
            stacklevel=STACK_LEVEL,
        )
    elif descent.unsettled:
        warnings.warn(_unsettled(descent, dynamics, state), stacklevel=STACK_LEVEL)


def _rose(descent: Descent, factor: float, state: Tensor) -> bool:
    """At the prediction the energy is all rounding, which in a cross-entropy has either sign."""
    excess = descent.after - descent.before - (factor - 1) * abs(descent.before) - FLOOR
    if excess <= 0:
        return False
    rounding = ROUNDING * torch.finfo(state.dtype).eps
    return excess > rounding + (rounding * state).square().sum().item() / len(state)


def _unsettled(descent: Descent, dynamics: Dynamics, state: Tensor) -> str:
    assert dynamics.tolerance is not None
    advice = "Give it more steps or some momentum, or on a DAG use method='errors'."
    if dynamics.method == "errors":
        advice = "Give it more steps or some momentum."
    advice += " At the kink of a ReLU the gradient never vanishes."
    if dynamics.tolerance * dynamics.rate < torch.finfo(state.dtype).eps / 2:
        advice = f"In {state.dtype} steps that small are lost: raise it, or call graph.double()."
    return (
        f"{descent.unsettled} of {len(state)} rows did not reach tolerance={dynamics.tolerance:g} "
        f"in {dynamics.steps:,} steps, so their values are not the minimum. {advice}"
        + (
            ""
            if dynamics.learns
            else " With none of these settings, relax finds the minimum itself."
        )
    )


def _divergence(
    descent: Descent, dynamics: Dynamics, state: Tensor, clamped: Values, graph: nn.Module
) -> InputError:
    for names, value in clamped.items():
        if not torch.as_tensor(value, dtype=state.dtype).isfinite().all():
            return InputError(f"The value of {names!r} is not finite in every row.")
    sound_weights = all(weight.isfinite().all() for weight in graph.parameters())
    if not sound_weights or not descent.moved:
        return InputError("Training diverged. Lower the optimizer's learning rate.")
    return InputError(
        f"Relaxation diverged. Lower rate={dynamics.rate:g}; if the weights have grown large, "
        "lower the optimizer's learning rate too."
    )
