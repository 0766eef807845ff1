"""A workspace: a copy of the whole project, which a wheel carries as data."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from ..errors import InputError
from ..files import naming

_PACKAGE = Path(__file__).resolve().parent.parent
HOME = _PACKAGE / "_workspace" if (_PACKAGE / "_workspace").is_dir() else _PACKAGE.parent
FOLDERS = (
    *("benchmarks", "book", "docs", "examples", "notebooks", "tests"),
    *("results/quick/metrics", "results/quick/plots"),
)
FILES = (
    *("dvc.yaml", "dvc.lock", "params.yaml", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
    *("profiles/dvc.yaml", "profiles/.dvc/config", "profiles/.dvc/.gitignore", ".gitignore"),
    *("Makefile", "pyproject.toml", "constraints.txt", "environment.yml"),
    *("README.md", "CHANGELOG.md", "CITATION.cff", "LICENSE"),
)
# DVC compares a run with a commit. This one needs no identity of the user's.
_AUTHOR = "-c", "user.name=pc-engine", "-c", "user.email=pc-engine@localhost"
_GIT = (
    ("init", "--quiet"),
    ("add", "--all"),
    (*_AUTHOR, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Start a workspace"),
)


def write(folder: Path) -> None:
    """Make `folder` a git repository of the project, whole or not at all.

    The library is copied too, since the pipeline's stages depend on its files.
    """
    with naming(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError("It is not empty. Name a new folder.")
        if not shutil.which("git"):
            raise InputError("DVC needs a git repository, and git is not installed.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as name:
            _copy(scratch := Path(name))
            for words in _GIT:
                done = subprocess.run(["git", *words], cwd=scratch, capture_output=True, text=True)
                if done.returncode:
                    raise InputError(f"git failed: {done.stderr.strip()}")
            for made in list(scratch.iterdir()):
                made.rename(folder / made.name)


def _copy(target: Path) -> None:
    ignored = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", "_workspace")
    shutil.copytree(_PACKAGE, target / _PACKAGE.name, ignore=ignored)
    for part in FOLDERS:
        shutil.copytree(HOME / part, target / part, ignore=ignored)
    for part in FILES:
        (target / part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HOME / part, target / part)
