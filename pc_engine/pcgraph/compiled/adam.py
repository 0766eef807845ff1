"""When the compiled update may take a torch optimizer's step itself, and with what numbers."""

import math
from importlib import import_module

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from .learning import Adam, F

_EMPTY = np.empty((0, 0), F)
NO_STEP = Adam(_EMPTY, _EMPTY, *np.zeros(7, F))
VARIANTS = ("amsgrad", "maximize", "capturable", "differentiable")


def claim_step(optimizer: Optimizer, weight: Tensor) -> Adam:
    """Count one step of `weight`, and return it; or `NO_STEP`, if it is the optimizer's to take.

    The moments are the optimizer's own, so its `state_dict` stays true. It makes them in its first
    step. Any other optimizer, and any with a hook that might change the gradient, is left alone.
    """
    kind, state = type(optimizer), optimizer.state.get(weight)
    if kind not in (torch.optim.Adam, torch.optim.AdamW) or not state or _has_hooks(optimizer):
        return NO_STEP
    group = next(g for g in optimizer.param_groups if any(p is weight for p in g["params"]))
    moments = state["exp_avg"], state["exp_avg_sq"]
    if any(map(group.get, VARIANTS)) or not all(moment.is_contiguous() for moment in moments):
        return NO_STEP
    step = state["step"].add_(1).item()
    rate, decay, (first, second) = group["lr"], group["weight_decay"], group["betas"]
    decoupled = kind is torch.optim.AdamW or group.get("decoupled_weight_decay")
    return Adam(
        mean=moments[0].numpy(),
        square=moments[1].numpy(),
        mean_rate=F(1 - first),
        square_rate=F(1 - second),
        step_size=F(rate / (1 - first**step)),
        correction=F(1 / math.sqrt(1 - second**step)),
        epsilon=F(group["eps"]),
        penalty=F(0 if decoupled else decay),
        shrinkage=F(1 - rate * decay if decoupled else 1),
    )


def _has_hooks(optimizer: Optimizer) -> bool:
    """torch has no public list of hooks. If these move, that costs only speed."""
    shared = import_module("torch.optim.optimizer")
    return any(
        getattr(owner, name, True)
        for when in ("pre", "post")
        for owner, name in [
            (optimizer, f"_optimizer_step_{when}_hooks"),
            (shared, f"_global_optimizer_{when}_hooks"),
        ]
    )
