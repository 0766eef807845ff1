"""Matrices by address, so that one call can take any number. The caller keeps them alive."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils

from ...compiling import inner, intrinsic
from ...vectors import CELL_BYTES, call

compiled = inner()
LINE_CELLS = 16


class Matrix(NamedTuple):
    """Where a matrix of 32-bit cells lies: its address, and the cells between neighbours."""

    address: int
    down: int
    across: int


@compiled
def matrix(array: np.ndarray) -> Matrix:
    down, across = array.strides
    address: Any = np.int64(array.ctypes.data)  # Signed, like the offsets that are added to it.
    return Matrix(address, down // CELL_BYTES, across // CELL_BYTES)


@compiled
def corner(whole: Matrix, row: int, column: int) -> Matrix:
    """Return the part of a matrix that begins at this cell."""
    cells = row * whole.down + column * whole.across
    return Matrix(whole.address + CELL_BYTES * cells, whole.down, whole.across)


@compiled
def floats(whole: Matrix, rows: int) -> np.ndarray:
    """Return the first rows of a matrix that is stored row by row, as an array."""
    return carray(_pointer(whole.address), (rows, whole.down), np.float32)


@compiled
def flags(address: int, count: int) -> np.ndarray:
    return carray(_pointer(address), count, np.uint8)


@compiled
def units(start: int, stop: int) -> range:
    """Unsigned, so that no index is checked for counting from the end."""
    return range(np.uint64(start), np.uint64(stop))


def emit_prefetch(builder: ir.IRBuilder, pointer: Any, to_write: bool = False) -> None:
    """Ask for a line of memory to be read into the second cache."""
    arguments = [
        builder.bitcast(pointer, cgutils.voidptr_t),
        *map(cgutils.int32_t, (int(to_write), 2, 1)),
    ]
    call(builder, "llvm.prefetch.p0", ir.VoidType(), *arguments)


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        emit_prefetch(builder, builder.inttoptr(arguments[0], cgutils.voidptr_t), to_write=True)

    return types.void(address), emit


@intrinsic
def _pointer(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], cgutils.voidptr_t)

    return types.voidptr(address), emit
