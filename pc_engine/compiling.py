"""Numba's compilers, with their cache on disk wherever one can be written."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from numba import cfunc, config, extending, njit
from numba.core.codegen import get_host_cpu_features

Function = TypeVar("Function", bound=Callable[..., Any])

# NUMBA_DISABLE_JIT runs functions as Python, which cannot call an `intrinsic`.
IS_ENABLED = not config.DISABLE_JIT  # type: ignore[attr-defined]
# The instructions that Numba may use, which its settings can make fewer than the processor's.
# LLVM ends the process if it is asked for any other.
_CHOSEN = config.CPU_FEATURES  # type: ignore[attr-defined]
FEATURES = (get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")


def compiler(*signature: Any, **options: Any) -> Callable[[Function], Function]:
    """Return a decorator that compiles as `njit` does. With a `signature`, it takes no other."""
    return lambda function: _cached(partial(njit, *signature, **options), function)


def inner(**options: Any) -> Callable[[Function], Function]:
    """Return a decorator for what only compiled code calls, which is far quicker to compile."""
    return extending.register_jitable(error_model="numpy", **options)


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's decorator for what is written in LLVM's own terms. It drops the first argument."""
    return extending.intrinsic(definition)


def for_c(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that is called by its `address`."""
    return _cached(partial(cfunc, signature, error_model="numpy"), function)


def _cached(decorator: Callable[..., Any], function: Any) -> Any:
    # Numba notices a change only in the function's own file. It names the cache after this.
    checksum = _checksum()
    function.__qualname__ = f"{function.__name__}_{checksum}"
    try:
        return decorator(cache=True)(function)
    except RuntimeError:  # Numba can write neither beside the source nor in the user's home.
        return decorator()(function)


@cache
def _checksum() -> int:
    """Of the files that hold compiled code, which call each other across folders."""
    sources = (file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
    return zlib.crc32(b"".join(source for source in sources if b".compiling import" in source))
