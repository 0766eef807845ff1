"""When the compiled update may take a torch optimizer's step itself, and with what numbers."""

import math
from collections.abc import Collection
from importlib import import_module

import torch
from torch import Tensor
from torch.optim import Optimizer

from .learning import Adam

VARIANTS = ("amsgrad", "maximize", "capturable", "differentiable")
_ALL_OPTIMIZERS = import_module("torch.optim.optimizer")


def claim_steps(
    optimizer: Optimizer, weights: Collection[Tensor]
) -> dict[Tensor, tuple[Tensor, Tensor, Adam]]:
    """Count one step for those `weights` whose step may be taken for them. Return it, and moments.

    The moments are the optimizer's own, so its `state_dict` stays true. It makes them in its first
    step. Any other optimizer, and any with a hook that might change the gradient, is left alone.
    """
    kind, claimed = type(optimizer), {}
    if kind not in (torch.optim.Adam, torch.optim.AdamW) or _has_hooks(optimizer):
        return {}
    for group in optimizer.param_groups:
        rate, decay, (first, second) = group["lr"], group["weight_decay"], group["betas"]
        decoupled = kind is torch.optim.AdamW or group.get("decoupled_weight_decay")
        for weight in () if any(map(group.get, VARIANTS)) else group["params"]:
            state = optimizer.state.get(weight)
            if not (state and weight in weights and weight.requires_grad):
                continue
            mean, square = state["exp_avg"], state["exp_avg_sq"]
            if _laid_out_like(weight, mean) and _laid_out_like(weight, square):
                state["step"].fill_(step := state["step"].item() + 1)
                numbers = Adam(
                    mean_rate=1 - first,
                    square_rate=1 - second,
                    step_size=rate / (1 - first**step),
                    correction=1 / math.sqrt(1 - second**step),
                    epsilon=group["eps"],
                    penalty=0 if decoupled else decay,
                    shrinkage=1 - rate * decay if decoupled else 1,
                )
                claimed[weight] = mean, square, numbers
    return claimed


def _laid_out_like(weight: Tensor, moment: Tensor) -> bool:
    """A state that was loaded from another graph's optimizer may not be."""
    alike = moment.shape == weight.shape and moment.dtype == weight.dtype
    return alike and moment.is_cpu and moment.is_contiguous()


def _has_hooks(optimizer: Optimizer) -> bool:
    """torch has no public list of hooks. If these move, that costs only speed."""
    return any(
        getattr(optimizer, f"_optimizer_step_{when}_hooks", True)
        or getattr(_ALL_OPTIMIZERS, f"_global_optimizer_{when}_hooks", True)
        for when in ("pre", "post")
    )
