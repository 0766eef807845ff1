"""Files that are either whole or as they were."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from charset_normalizer import from_bytes

from .errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def decoded(content: bytes) -> str:
    return str(from_bytes(content, threshold=1, cp_isolation=ENCODINGS).best() or "")


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block ends well."""
    path = Path(path)
    scratch = path.parent / f".{os.getpid()}.{path.name}"
    try:
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_text(path: str | PathLike[str], text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
