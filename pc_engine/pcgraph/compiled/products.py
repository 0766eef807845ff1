"""Matrix products on one thread, for compiled code to call: C += A B, where C is 64 columns wide.

A library's product copies both factors into its own layout on every call, which for 64 rows of a
batch costs as much as the arithmetic. This one reads them where they lie, and holds a tile of C in
the registers (Goto and van de Geijn 2008). Each sum runs in one order, whatever the threads.

In bfloat16 a cell of A or B is a *pair*: two neighbours along the summed axis, in 32 bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ...compiling import FEATURES, inner, intrinsic
from ...vectors import HAS_AVX512, call, floats, load, multiply_add, spread, store
from .memory import LINE_CELLS, Matrix, corner, emit_prefetch

compiled = inner()

HAS_BFLOAT16 = "+avx512bf16" in FEATURES
WIDTH = 64
# A tile is 6 rows of VECTORS registers. That leaves room for a row of B and a cell of A among the
# 32 registers of AVX-512, or the 16 of AVX2.
HEIGHT = 6
LANES, VECTORS = (16, 4) if HAS_AVX512 else (8, 2)
# A tile sums this many terms at a time. If each lies in another page of memory, as when A is stored
# column by column, it sums fewer, so that the processor can keep track of them.
DEPTH, SCATTERED_DEPTH = (256, 64) if HAS_AVX512 else (48, 48)


@compiled
def add_product(c: Matrix, a: Matrix, b: Matrix, height: int, depth: int, paired: bool) -> None:
    """Add A, (height, depth), times B, (depth, WIDTH), to C. B and C are stored row by row."""
    most = DEPTH if a.across == 1 and b.down == WIDTH else SCATTERED_DEPTH
    for k in range(0, depth, most):
        terms, row = min(most, depth - k), 0
        while row < height:
            rows = HEIGHT if height - row >= HEIGHT else min(2, height - row)
            for column in range(0, WIDTH, LANES * VECTORS):
                parts = corner(c, row, column), corner(a, row, k), corner(b, k, column), terms
                if rows == HEIGHT:
                    _tall(*parts, paired)
                elif rows == 2:
                    _low(*parts, paired)
                else:
                    _single(*parts, paired)
            row += rows


@compiled
def pair_rows(out: np.ndarray, values: np.ndarray, columns: int) -> None:
    """Round `values` to bfloat16, and write rows 2i and 2i + 1 as row i of `out`."""
    rows = len(values)
    for i in range(rows // 2):
        for j in range(columns):
            out[i, j] = _pair(values[2 * i, j], values[2 * i + 1, j])
    if rows % 2:
        for j in range(columns):
            out[rows // 2, j] = _pair(values[rows - 1, j], np.float32(0))


@compiled
def pair_columns(out: np.ndarray, values: np.ndarray, columns: int) -> None:
    """Round `values` to bfloat16, and write columns 2j and 2j + 1 as column j of `out`."""
    rows = len(values)
    for i in range(rows):
        for j in range(columns // 2):
            out[i, j] = _pair(values[i, 2 * j], values[i, 2 * j + 1])
        if columns % 2:
            out[i, columns // 2] = _pair(values[i, columns - 1], np.float32(0))


@compiled
def _pair(first: np.float32, second: np.float32) -> np.float32:
    """A bfloat16 is the upper half of a float32. Adding half of its last place rounds it."""
    low = np.uint32(np.float32(first).view(np.uint32) + 0x8000)
    high = np.uint32(np.float32(second).view(np.uint32) + 0x8000)
    return np.uint32(low >> 16 | high & 0xFFFF0000).view(np.float32)


FLOATS, PAIRS = floats(LANES), ir.VectorType(cgutils.int32_t, LANES)
PAIRED_PRODUCT = "llvm.x86.avx512bf16.dpbf16ps.512"


def _tile(height: int) -> Any:
    """Return the function that adds one tile. LLVM would not keep a loop's sums in registers."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        *matrices, depth, paired = arguments
        if not HAS_BFLOAT16:
            _emit_tile(builder, height, matrices, depth, False)
            return
        with builder.if_else(paired) as branches:
            for branch, in_pairs in zip(branches, (True, False), strict=True):
                with branch:
                    _emit_tile(builder, height, matrices, depth, in_pairs)

    return intrinsic(lambda _, c, a, b, depth, paired: (types.void(c, a, b, depth, paired), emit))


def _emit_tile(builder: ir.IRBuilder, height: int, matrices: Any, depth: Any, paired: bool) -> None:
    c, a, b = (cgutils.unpack_tuple(builder, value) for value in matrices)

    def cell(parts: list[Any], row: Any, column: Any) -> Any:
        address, down, across = parts
        row, column = (depth.type(i) if isinstance(i, int) else i for i in (row, column))
        column = builder.mul(column, across) if parts is a else column
        start = builder.inttoptr(address, FLOATS.element.as_pointer())
        return builder.gep(start, [builder.add(builder.mul(row, down), column)])

    factor, columns = PAIRS if paired else FLOATS, range(0, LANES * VECTORS, LANES)
    sums = {
        (i, j): cgutils.alloca_once_value(builder, load(builder, cell(c, i, j), FLOATS))
        for i in range(height)
        for j in columns
    }
    with cgutils.for_range(builder, depth) as loop:
        row_of_b = {j: load(builder, cell(b, loop.index, j), factor) for j in columns}
        # A later tile's cells of A, which the processor would not foresee.
        emit_prefetch(builder, cell(a, LINE_CELLS, loop.index))
        for i in range(height):
            of_a = spread(builder, load(builder, cell(a, i, loop.index), factor.element), LANES)
            for j in columns:
                total = builder.load(sums[i, j])
                if paired:
                    total = call(builder, PAIRED_PRODUCT, FLOATS, total, of_a, row_of_b[j])
                else:
                    total = multiply_add(builder, of_a, row_of_b[j], total)
                builder.store(total, sums[i, j])
    for (i, j), total in sums.items():
        store(builder, builder.load(total), cell(c, i, j))


_tall, _low, _single = map(_tile, (HEIGHT, 2, 1))
