"""Matrix products, added in place.

On AMD processors torch's own product (MKL) leaves AVX-512 unused. oneDNN, which torch also ships,
is then up to twice as fast on large float32 products, though slower to start.
"""

import torch
from torch import Tensor

HAS_AVX512 = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)
# A call to oneDNN starts about 30 µs later. A product of 256 × 256 × 256 takes ten times that. With
# a side under two vectors of 16 floats, the wide registers gain little.
MIN_MULTIPLICATIONS, MIN_SIDE = 2**24, 32
# oneDNN allocates its result. One above 1 MB would come as fresh pages, which are slow.
MAX_RESULT_CELLS = 2**18


def uses_onednn(a: Tensor, b: Tensor) -> bool:
    large = a.numel() * b.shape[1] >= MIN_MULTIPLICATIONS and min(*a.shape, b.shape[1]) >= MIN_SIDE
    return HAS_AVX512 and large and a.is_cpu and a.dtype == torch.float32


def add_product(out: Tensor, a: Tensor, b: Tensor, alpha: float) -> None:
    """Add α a b to `out`."""
    if not uses_onednn(a, b):
        out.addmm_(a, b, alpha=alpha)
    elif out.stride(0) == b.stride(0) == 1:  # Stored by columns: a transposing copy is slow.
        out.T.add_(_onednn(b.T, a.T), alpha=alpha)
    else:
        out.add_(_onednn(a, b), alpha=alpha)


def write_product(out: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """Write a b over `out`."""
    if not uses_onednn(a, b):
        return out.addmm_(a, b, beta=0)
    rows = max(MIN_SIDE, MAX_RESULT_CELLS // b.shape[1])
    for band, factor in zip(out.split(rows), a.split(rows), strict=True):
        band.copy_(_onednn(factor, b))
    return out


def _onednn(a: Tensor, b: Tensor) -> Tensor:
    """It reads `a` by rows, and writes by rows. A `b` with gaps would take 400 times as long."""
    b = b if b.T.is_contiguous() else b.contiguous()
    return torch.ops.mkldnn._linear_pointwise(a, b.T, None, "none", [], "")
