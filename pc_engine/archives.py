"""NumPy archives with a JSON description that carries a format's version. They hold no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError
from .files import naming, replacing

# What zipfile, zlib, NumPy and our own classes raise on bytes that are not ours.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def write(path: str | PathLike[str], description: dict[str, Any], **arrays: Any) -> None:
    """Arrays that are `None` are left out.

    The description lists the others, since no checksum covers the archive's own list of them.
    """
    present = {name: array for name, array in arrays.items() if array is not None}
    text = json.dumps(description | {"arrays": list(present)}, default=_plain)
    with replacing(path) as file:
        np.savez_compressed(file, description=np.frombuffer(text.encode(), np.uint8), **present)


@contextmanager
def opened(
    path: str | PathLike[str], kind: str, newest: int, most_bytes: int
) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
    """Yield the description and the arrays of a saved `kind`, in a format up to `newest`.

    Whatever fails in the block is put down to the file.
    """
    with naming(path), Path(path).open("rb") as file:  # Once, since a save may replace it.
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > most_bytes:
                    raise InputError(f"A {kind} may unpack to at most {most_bytes:,} bytes.")
                if archive.testzip() is not None:
                    raise zipfile.BadZipFile
            file.seek(0)
            with np.load(file, allow_pickle=False) as stored:
                description = json.loads(stored["description"].tobytes())
                if (version := description["format"]) > newest:
                    raise InputError(f"It has format {version}. Upgrade pc-engine to open it.")
                if any(name not in stored for name in description.get("arrays", [])):
                    raise zipfile.BadZipFile
                yield description, stored
        except InputError:
            raise
        except DAMAGE:
            raise InputError(f"It is not a saved {kind}, or it is damaged.") from None


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"Cannot save the name {value!r}. Name the columns with text or numbers.")
