"""Vectors of float32 in LLVM's terms, from which the engine and CASTLE build their products."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from .compiling import FEATURES

# It has 32 registers of 16 numbers, where AVX2 has 16 of 8.
HAS_AVX512 = "+avx512f" in FEATURES
CELL_BYTES = 4


def floats(width: int) -> ir.VectorType:
    return ir.VectorType(ir.FloatType(), width)


def load(builder: ir.IRBuilder, pointer: Any, kind: ir.Type) -> Any:
    return builder.load(builder.bitcast(pointer, kind.as_pointer()), align=CELL_BYTES)


def store(builder: ir.IRBuilder, vector: Any, pointer: Any) -> None:
    builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=CELL_BYTES)


def shuffle(builder: ir.IRBuilder, first: Any, second: Any, order: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(cgutils.int32_t, len(order))(order))


def spread(builder: ir.IRBuilder, number: Any, width: int) -> Any:
    one = builder.insert_element(ir.VectorType(number.type, 1)(None), number, cgutils.int32_t(0))
    return shuffle(builder, one, one, [0] * width)


def multiply_add(builder: ir.IRBuilder, first: Any, second: Any, total: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{total.type.count}f32", total.type, first, second, total)


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)
