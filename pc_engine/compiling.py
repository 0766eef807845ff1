"""Numba's `njit`, with its cache on disk wherever one can be written."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(**options: Any) -> Callable[[Function], Function]:
    """Return a decorator that compiles with these `options` of `njit`.

    The cache is keyed on the decorated function's file, so options belong there and not here.
    """

    def compiled(function: Function) -> Function:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Numba can write neither beside the source nor in the user's home.
            return njit(**options)(function)

    return compiled
