"""Run a compiled task on several threads at once.

The threads are OpenMP's, which torch uses too: a second pool would have to fight its idle threads
for the cores. A task is called by its address, since Numba would otherwise compile all of it again
for the loop, and that takes longer than the task's own compilation.
"""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any, cast

import numba
import torch
from llvmlite import ir
from numba import prange, types
from numba.core import cgutils

from ...compiling import compiler, for_c, intrinsic

Task = Callable[[Any, int, int], None]
_LAUNCHERS: dict[Task, Callable[[int, tuple], None]] = {}
# Without OpenMP, as on a Mac, Numba has a pool of its own, which aborts if two callers share it.
_POOL_IN_USE = Lock()


def run(task: Task, threads: int, *arguments: Any) -> None:
    """Call `task(pointer, thread, threads)` on each, where `unpacked(pointer)` is `arguments`.

    A task is compiled for its first call. Arguments of another type or layout raise a TypeError.
    """
    with _POOL_IN_USE:
        if task not in _LAUNCHERS:
            _LAUNCHERS[task] = _launcher(task, numba.typeof(arguments))
        before, most = numba.get_num_threads(), numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
        if threads > 1 and before != (wanted := min(torch.get_num_threads(), most)):
            numba.set_num_threads(wanted)
            try:
                _LAUNCHERS[task](threads, arguments)
            finally:
                numba.set_num_threads(before)
        else:
            _LAUNCHERS[task](threads, arguments)


def _launcher(task: Task, argument_types: types.Type) -> Callable[[int, tuple], None]:
    """A call by address checks nothing, so the one way to a task takes only its own types."""
    _start_pool()
    compiled = for_c(task, types.void(types.CPointer(argument_types), types.int64, types.int64))
    checked = compiler(types.void(types.int64, types.int64, argument_types))(_run)
    return lambda threads, arguments: checked(compiled.address, threads, arguments)


@cache
def _start_pool() -> None:
    """Numba resets OpenMP's count of threads, and so torch's, when it starts."""
    threads = torch.get_num_threads()
    numba.get_num_threads()
    torch.set_num_threads(threads)


def _run(task: int, threads: int, arguments: tuple) -> None:
    if threads == 1:  # OpenMP is not safe after a fork, and one thread has no need of it.
        _call(task, _address(arguments), 0, 1)
    else:
        _share(task, _address(arguments), threads)


@compiler(parallel=True)
def _share(task: int, arguments: int, threads: int) -> None:
    for thread in prange(threads):
        _call(task, arguments, thread, threads)


@intrinsic
def unpacked(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        model = context.data_model_manager[pointer.dtype]
        value = model.load_from_data_pointer(builder, *arguments)
        return _borrowed(context, builder, pointer.dtype, value)

    return pointer.dtype(pointer), emit


def _borrowed(context: Any, builder: ir.IRBuilder, kind: types.Type, value: Any) -> Any:
    """Take the counts of references off a value's arrays, which `run` keeps alive.

    Each call and slice changes them, and so the threads would fight over their memory.
    """
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = array.meminfo.type(None)
        return array._getvalue()
    if isinstance(kind, types.BaseTuple):
        members = zip(cast(Any, kind), cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, kind, [_borrowed(context, builder, *m) for m in members])
    return value


@intrinsic
def _address(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        model = context.data_model_manager[value]
        stored = cgutils.alloca_once_value(builder, model.as_data(builder, arguments[0]))
        return builder.ptrtoint(stored, ir.IntType(64))

    return types.int64(value), emit


@intrinsic
def _call(_: Any, task: Any, arguments: Any, thread: Any, threads: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        address, data, *counts = values
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(c.type for c in counts)])
        function = builder.inttoptr(address, kind.as_pointer())
        builder.call(function, [builder.inttoptr(data, cgutils.voidptr_t), *counts])

    return types.void(*[types.int64] * 4), emit
