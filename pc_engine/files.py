"""Files that are either whole or as they were."""

import os
from os import PathLike
from pathlib import Path

from .errors import InputError


def write_text(path: str | PathLike[str], text: str) -> None:
    path = Path(path)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        try:
            scratch.write_text(text, encoding="utf-8")
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
