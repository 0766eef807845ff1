"""Vector instructions on *lines*: the 32 values that one unit takes in a panel of 32 rows.

Numba's own loops spend longer on checks than on a line's arithmetic, so these are written in LLVM's
terms. They take bare pointers, whose arrays the caller keeps alive. Every sum runs in one order.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ..compiling import intrinsic
from ..vectors import HAS_AVX512, floats, load, multiply_add, shuffle, spread, store

PANEL, HALF = 32, 16
# A tile's sums must fit in the registers.
TALL, SHORT = (8, 4) if HAS_AVX512 else (2, 1)


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)` into a compiled function of one tuple of arguments."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, *cgutils.unpack_tuple(builder, arguments[0]))

        return intrinsic(lambda _, values: (result(values), generate))

    return decorate


@intrinsic
def cells(_: Any, array: Any) -> Any:
    """Return a pointer to an array's first cell."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def at(_: Any, pointer: Any, offset: Any) -> Any:
    """Return the pointer that lies `offset` cells further on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return pointer(pointer, types.intp), emit


@_instruction(types.boolean)
def activate(builder: Any, line: Any, bias: Any) -> Any:
    """Replace the line by ReLU(line + bias). Return whether the unit is active in any row."""
    sums = builder.fadd(_line(builder, line), spread(builder, bias, PANEL))
    positive = builder.fcmp_ordered(">", sums, sums.type(None))
    store(builder, builder.select(positive, sums, sums.type(None)), line)
    flags = builder.bitcast(positive, ir.IntType(PANEL))
    return builder.icmp_unsigned("!=", flags, flags.type(0))


@_instruction(types.float32)
def gate(builder: Any, slopes: Any, values: Any) -> Any:
    """Set the `slopes` to 0 where the unit's `values` are 0. Return their sum."""
    line = _line(builder, slopes)
    active = builder.fcmp_ordered(">", _line(builder, values), line.type(None))
    store(builder, line := builder.select(active, line, line.type(None)), slopes)
    return _sum(builder, line)


@_instruction(types.float32)
def dot(builder: Any, first: Any, second: Any) -> Any:
    return _sum(builder, builder.fmul(_line(builder, first), _line(builder, second)))


@_instruction(types.void)
def transpose(builder: Any, out: Any, down: Any, lines: Any) -> None:
    """Write half of each of 16 lines as a column of `out`, whose rows lie `down` cells apart."""
    rows = [_line(builder, builder.gep(lines, [down.type(PANEL * i)]), HALF) for i in range(HALF)]
    halves = [[i // 2 + HALF * (i % 2) + start for i in range(HALF)] for start in (0, HALF // 2)]
    for _ in range(4):  # Four perfect shuffles of 16 × 16 cells swap a cell's row and column.
        pairs = zip(rows[: HALF // 2], rows[HALF // 2 :], strict=True)
        rows = [shuffle(builder, *pair, half) for pair in pairs for half in halves]
    for i, row in enumerate(rows):
        store(builder, row, builder.gep(out, [builder.mul(down, down.type(i))]))


def tile(height: int, width: int, add: bool) -> Any:
    """Return the function that sets, or `add`s to, up to `height` rows of C = A B.

    It takes C, A and B as (pointer, cells between rows, cells between columns), and then the rows
    of A and the rows of B that take part, each as (pointer to their numbers, count).
    """

    def emit(builder: Any, *arguments: Any) -> None:
        c, a, b, (targets, left), (sources, depth) = (
            cgutils.unpack_tuple(builder, argument) for argument in arguments
        )

        def row(matrix: list[Any], number: Any) -> Any:
            return builder.gep(matrix[0], [builder.mul(number, matrix[1])])

        # A tile that overhangs the last row repeats its first, and does not store that.
        inside = [builder.icmp_signed(">", left, left.type(i)) for i in range(height)]
        places = [builder.select(own, left.type(i), left.type(0)) for i, own in enumerate(inside)]
        numbers = [builder.load(builder.gep(targets, [place])) for place in places]
        sums = [cgutils.alloca_once_value(builder, floats(width)(None)) for _ in numbers]
        factors = [row(a, number) for number in numbers]
        with cgutils.for_range(builder, depth) as loop:
            source = builder.load(builder.gep(sources, [loop.index]))
            line, column = _line(builder, row(b, source), width), builder.mul(source, a[2])
            for total, own in zip(sums, factors, strict=True):
                factor = spread(builder, builder.load(builder.gep(own, [column])), width)
                builder.store(multiply_add(builder, factor, line, builder.load(total)), total)
        for total, number, own in zip(sums, numbers, inside, strict=True):
            with builder.if_then(own, likely=True):
                line, place = builder.load(total), row(c, number)
                line = builder.fadd(line, _line(builder, place, width)) if add else line
                store(builder, line, place)

    return _instruction(types.void)(emit)


def _line(builder: Any, pointer: Any, width: int = PANEL) -> Any:
    return load(builder, pointer, floats(width))


def _sum(builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        parts = ([*range(start, start + half)] for start in (0, half))
        vector = builder.fadd(*(shuffle(builder, vector, vector, part) for part in parts))
    return builder.extract_element(vector, cgutils.int32_t(0))
