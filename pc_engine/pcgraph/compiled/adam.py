"""When the compiled update may take a torch optimizer's step itself, and with what numbers."""

from collections.abc import Collection
from importlib import import_module

import torch
from torch import Tensor
from torch.optim import Optimizer

from ...adam import Step, step_numbers

VARIANTS = ("amsgrad", "maximize", "capturable", "differentiable")
_ALL_OPTIMIZERS = import_module("torch.optim.optimizer")


def claim_steps(
    optimizer: Optimizer, weights: Collection[Tensor]
) -> dict[Tensor, tuple[Tensor, Tensor, Step]]:
    """Count one step for those `weights` whose step may be taken for them. Return it, and moments.

    The moments are the optimizer's own, so its `state_dict` stays true. It makes them in its first
    step. Any other optimizer, and any with a hook that might change the gradient, is left alone.
    """
    kind, claimed = type(optimizer), {}
    if kind not in (torch.optim.Adam, torch.optim.AdamW) or _has_hooks(optimizer):
        return {}
    for group in optimizer.param_groups:
        rate, epsilon, decay = (float(group[name]) for name in ("lr", "eps", "weight_decay"))
        decoupled = kind is torch.optim.AdamW or group.get("decoupled_weight_decay")
        decays = (decay, 0.0) if decoupled else (0.0, decay)
        for weight in () if any(map(group.get, VARIANTS)) else group["params"]:
            state = optimizer.state.get(weight)
            if not (state and weight in weights and weight.requires_grad):
                continue
            mean, square = state["exp_avg"], state["exp_avg_sq"]
            if _laid_out_like(weight, mean) and _laid_out_like(weight, square):
                state["step"].fill_(count := state["step"].item() + 1)
                numbers = step_numbers(count, rate, epsilon, *decays, group["betas"])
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
