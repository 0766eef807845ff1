"""The book's harness, which a wheel carries as data."""

import shutil
import tempfile
from pathlib import Path

from ..errors import InputError
from ..files import naming

_PACKAGE = Path(__file__).resolve().parent.parent
HOME = _PACKAGE / "_workspace" if (_PACKAGE / "_workspace").is_dir() else _PACKAGE.parent
FOLDERS = ("benchmarks", "book", "docs", "examples", "notebooks")
FILES = ("dvc.yaml", "params.yaml", ".dvcignore", ".dvc/config")


def write(folder: Path) -> None:
    """Copy the harness to `folder`, whole or not at all."""
    with naming(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError("It is not empty. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as name:
            ((scratch := Path(name)) / ".dvc").mkdir()
            for part in FOLDERS:
                ignored = shutil.ignore_patterns("__pycache__")
                shutil.copytree(HOME / part, scratch / part, ignore=ignored)
            for part in FILES:
                shutil.copyfile(HOME / part, scratch / part)
            (scratch / ".gitignore").write_text(
                "/results/\n/dvc.lock\n/.dvc/cache/\n/.dvc/tmp/\n__pycache__/\n"
            )
            for made in list(scratch.iterdir()):
                made.rename(folder / made.name)
