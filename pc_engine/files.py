"""Files that are either whole or as they were."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, cast
from uuid import uuid4

import chardet
import safer

from .errors import InputError, as_input_error

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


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
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    with as_input_error("It is not text in UTF-8, UTF-16 or Windows-1252: "):
        return content.decode(found["encoding"] or "utf-8")


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a scratch file that replaces `path`, or what it links to, if the block ends well.

    A file that was there keeps its mode.
    """
    try:
        if (exists := Path(path).exists()) and not Path(path).is_file():
            raise InputError(f"Cannot write {path}: it is a folder, a pipe or a device.")
        # safer's own scratch file is private. One that we name has the mode of any new file.
        scratch = exists or Path(os.path.realpath(path)).with_name(f"tmp{uuid4().hex}")
        with safer.open(path, "wb", temp_file=scratch) as file:
            yield cast(IO[bytes], file)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_text(path: str | PathLike[str], text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
