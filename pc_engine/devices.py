"""The check of a `device` argument. The default, `cpu`, passes without loading torch."""

from typing import Any

from .errors import InputError


def is_cpu(device: Any) -> bool:
    """Whether it is the processor. `None` is torch's way to leave a tensor where it is."""
    return device is None or str(device) in ("cpu", "cpu:0")


def check_device(device: Any, dtype: str = "float32") -> None:
    """Refuse a device on which torch cannot compute in `dtype` on this machine."""
    if is_cpu(device):
        return
    import torch

    # Only a trial covers every backend, and each fails with an error of its own kind.
    try:
        torch.ones(1, dtype=getattr(torch, dtype), device=device).item()
    except (RuntimeError, AssertionError, ImportError, TypeError, ValueError) as error:
        raise InputError(
            f"torch cannot compute on the device {str(device)!r} here. Use 'cpu', or 'cuda' for an "
            "NVIDIA GPU, which needs its driver and a CUDA build of torch. "
            f"torch.cuda.device_count() is {torch.cuda.device_count()}."
        ) from error
