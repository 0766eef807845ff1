"""Independent parts of one call, such as resamples or folds, on several threads.

A call uses as many as BLAS may, so `OMP_NUM_THREADS` and `threadpoolctl` limit both.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401 (It has a BLAS of its own, which `_blas` must find.)
from threadpoolctl import ThreadpoolController

from .progress import counted, showing

Item = TypeVar("Item")
Result = TypeVar("Result")

# Threads take turns at Python's own work, so more would only wait, and each needs its own arrays.
MOST_THREADS = 4
# With fewer rows, NumPy's steps are so short that taking turns costs more than it saves.
FEWEST_ROWS = 3000
# The products of a smaller table are so short that BLAS is faster on one thread.
FEW_CELLS = 1_000_000

# A worker has the default, so it starts no workers of its own.
_THREADS = ContextVar("threads", default=1)
# BLAS has one limit for the whole process, so one call at a time may change it.
_LIMIT_IN_USE = Lock()


@contextmanager
def working(what: str, shape: tuple[int, ...]) -> Iterator[None]:
    """Show `what`, and let `in_parallel` have the threads that suit a table of this `shape`."""
    with showing(what), ExitStack() as undo:
        if _LIMIT_IN_USE.acquire(blocking=False):
            undo.callback(_LIMIT_IN_USE.release)
            allowed = [own["num_threads"] for own in _blas().info()] or [os.cpu_count() or 1]
            if shape[0] >= FEWEST_ROWS:
                undo.callback(_THREADS.reset, _THREADS.set(min(MOST_THREADS, *allowed)))
            if shape[0] * shape[1] <= FEW_CELLS:
                undo.enter_context(_blas().limit(limits=1))
        yield


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], unit: str, brief: bool = False
) -> list[Result]:
    """Return each item's result, in their order. The items must share no random stream.

    Items that are `brief`, about a millisecond each, stay on one thread.
    """
    if (threads := min(_THREADS.get(), len(items))) < 2 or brief:
        return list(counted(map(function, items), unit, len(items)))
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        try:
            return list(counted(pool.map(function, items), unit, len(items)))
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
