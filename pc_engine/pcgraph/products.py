"""Matrix products in torch, for what the compiled update does not cover.

On AMD processors torch's own product (MKL) leaves AVX-512 unused. oneDNN, which torch also ships,
is then up to twice as fast on a module's large float32 layers.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from llvmlite.binding import get_host_cpu_name
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

ONEDNN_IS_FASTER = (
    torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and get_host_cpu_name().startswith("znver")
)
# oneDNN starts later, and copies its input and its result. With these that is a small part.
MIN_ROWS, MIN_SIDE = 64, 256


def add_product(out: Tensor, a: Tensor, b: Tensor, alpha: float = 1) -> None:
    """Add α a b to `out`, where the product has the type of b."""
    if b.dtype != out.dtype:
        out.add_(a.to(b.dtype) @ b, alpha=alpha)
    else:
        out.addmm_(a, b, alpha=alpha)


def has_bfloat16(like: Tensor) -> bool:
    if like.dtype != torch.float32:
        return False
    if like.is_cpu:
        from .compiled.products import HAS_BFLOAT16

        return HAS_BFLOAT16
    return like.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)


def has_wide_layer(module: nn.Module) -> bool:
    layers = (layer for layer in module.modules() if type(layer) is nn.Linear)
    return any(min(layer.in_features, layer.out_features) >= MIN_SIDE for layer in layers)


def fast_products(device: torch.device, bfloat16: bool, wide: bool) -> AbstractContextManager[Any]:
    """Return the context in which a module runs. It is `wide` if it `has_wide_layer`."""
    if bfloat16:
        return torch.autocast(device.type, torch.bfloat16)
    return _LinearByOneDNN() if wide and ONEDNN_IS_FASTER else nullcontext()


class _LinearByOneDNN(TorchFunctionMode):
    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        plain = function is functional.linear and not kwargs and not torch.compiler.is_compiling()
        if plain and _suits_onednn(*args[:2]):
            x, weight, *bias = args  # A weight with gaps would take 400 times as long.
            return functional.linear(x.to_mkldnn(), weight.contiguous(), *bias).to_dense()
        return function(*args, **(kwargs or {}))


def _suits_onednn(x: Tensor, weight: Tensor) -> bool:
    large = x.ndim == weight.ndim == 2 and len(x) >= MIN_ROWS and min(weight.shape) >= MIN_SIDE
    return large and x.is_cpu and x.dtype == weight.dtype == torch.float32
