"""A checked copy of a real data set, from a local folder or a download."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from .files import replacing

MISSING = "missing.txt"
RETRIES = 2
# A set that lacks more files than this names only the first.
MAX_ADVICE = 5


@dataclass(frozen=True)
class Source:
    """Where a data set comes from.

    Attributes:
        files: Each path below `url`, with its SHA-256, or with `md5:` and that sum.
        copies: For such a path, the names and SHA-256 of local files that may take its place.
        stand_in: A sentence on what takes the set's place if it cannot be had.
    """

    url: str
    files: dict[str, str]
    terms: str
    credit: str
    copies: dict[str, dict[str, str]] = field(default_factory=dict)
    stand_in: str = ""


class ChecksumError(ValueError):
    """A file is not the one that the results were made with."""


def fetch(source: Source, folder: Path) -> str:
    """Copy a set's checked files to the `folder` of its name. Leave and return any advice."""
    name, advice = folder.name, []
    for remote, checksum in source.files.items():
        file, url = Path(remote).name, f"{source.url}/{remote}"
        found = [_local(name, *copy) for copy in source.copies.get(remote, {}).items()]
        if not found or None in found:
            try:
                found = [_local(name, file, checksum) or _download(name, url, checksum)]
            except ConnectionError as reason:
                place = f"$PC_ENGINE_DATA/{name}/{file}"
                advice.append(f"`{url}` could not be had ({reason}). Put it at `{place}`.")
        for path in filter(None, found):
            with replacing(folder / path.name) as scratch:
                shutil.copyfile(path, scratch)
    if len(advice) > MAX_ADVICE:
        advice[1:] = [f"So it is with {len(advice) - 1} more files of {name}, from the same place."]
    (folder / MISSING).unlink(missing_ok=True)
    if advice:
        with replacing(folder / MISSING) as scratch:
            scratch.write_text("\n".join(advice), encoding="utf-8")
    return missing(folder)


def missing(folder: Path) -> str:
    """Return what `fetch` advised, or nothing if the data are there."""
    return (folder / MISSING).read_text(encoding="utf-8") if (folder / MISSING).exists() else ""


def _local(name: str, file: str, checksum: str) -> Path | None:
    import pooch  # It is slow to load, and a reader of results does not need it.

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


def _download(name: str, url: str, checksum: str) -> Path:
    """Raise `ConnectionError`, with the reason, if the file cannot be had."""
    import pooch
    import requests

    def download(url: str, file: str, _: object) -> None:
        pooch.HTTPDownloader()(url, file, None)
        if not Path(file).stat().st_size:  # As from a server that turns scripts away.
            raise requests.HTTPError("the server sent an empty reply")

    if os.environ.get("PC_ENGINE_OFFLINE") == "1":
        raise ConnectionError("PC_ENGINE_OFFLINE is set")
    file, cache = Path(url).name, pooch.os_cache("pc-engine") / name
    files = pooch.Pooch(cache, "", {file: checksum}, {file: url}, retry_if_failed=RETRIES)
    try:
        return Path(files.fetch(file, downloader=download))
    except requests.HTTPError as error:
        raise ConnectionError(str(error).partition(" for url")[0]) from error
    except requests.RequestException as error:
        raise ConnectionError(f"no whole reply came: {type(error).__name__}") from error
    except OSError as error:
        raise ConnectionError(f"{cache}: {error.strerror}") from error
    except ValueError as error:
        raise ChecksumError(f"{url} does not have the checksum {checksum}.") from error
