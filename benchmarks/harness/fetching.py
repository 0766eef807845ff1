"""A checked copy of a real data set, from a local folder or a download."""

import os
import shutil
from pathlib import Path

import pooch

from .files import replacing
from ..datasets.registry import MISSING, SOURCES, missing


class ChecksumError(ValueError):
    """A file is not the one that the results were made with."""


def fetch(name: str, folder: Path) -> str:
    """Copy a set's checked files to `folder`. If one is absent, leave and return advice."""
    source, advice = SOURCES[name], []
    for remote, checksum in source.files.items():
        file, url = Path(remote).name, f"{source.url}/{remote}"
        found = [_local(name, *copy) for copy in source.copies.get(remote, {}).items()]
        if not found or None in found:
            found = [_local(name, file, checksum) or _download(name, url, checksum)]
        for path in filter(None, found):
            with replacing(folder / path.name) as scratch:
                shutil.copyfile(path, scratch)
        if None in found:
            advice.append(f"Put `{url}` at `$PC_ENGINE_DATA/{name}/{file}`.")
    (folder / MISSING).unlink(missing_ok=True)
    if advice:
        with replacing(folder / MISSING) as scratch:
            scratch.write_text("\n".join(advice), encoding="utf-8")
    return missing(folder)


def _local(name: str, file: str, checksum: str) -> Path | None:
    for folder in filter(None, [os.environ.get("PC_ENGINE_DATA"), pooch.os_cache("pc-engine")]):
        if (path := Path(folder).expanduser() / name / file).is_file():
            kind, _, expected = checksum.rpartition(":")
            if (found := pooch.file_hash(path, kind or "sha256")) != expected:
                raise ChecksumError(
                    f"{path} has {kind.upper() or 'SHA-256'} {found}, not {expected}. "
                    "Replace it or delete it."
                )
            return path
    return None


def _download(name: str, url: str, checksum: str) -> Path | None:
    if os.environ.get("PC_ENGINE_OFFLINE") == "1":
        return None
    try:
        return Path(
            pooch.retrieve(url, checksum, Path(url).name, pooch.os_cache("pc-engine") / name)
        )
    except OSError:  # No network, or the server no longer has it.
        return None
    except ValueError as error:
        raise ChecksumError(f"{url} does not have SHA-256 {checksum}.") from error
