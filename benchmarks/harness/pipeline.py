"""DVC, from Python. It alone says what is up to date in `quick`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from .fetching import MISSING
from .workspace import Workspace


def experiments(chapters: list[str]) -> list[str]:
    return [f"experiment@{name}" for name in chapters]


def repro(workspace: Workspace, *arguments: str) -> int:
    if any(workspace.data.glob(f"*/{MISSING}")):  # DVC cannot see that they may have arrived.
        shutil.rmtree(workspace.data)
    return _dvc(workspace, "repro", *arguments).returncode


def stale(chapters: list[str], workspace: Workspace) -> list[str]:
    """Return those of the chapters' stages, and of the stages before them, that must run again."""
    arguments = "status", "--json", "--with-deps", *experiments(chapters)
    done = _dvc(workspace, *arguments, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(f"`dvc status` failed. {done.stderr.strip()}")
    return list(json.loads(done.stdout))


def _dvc(workspace: Workspace, *arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
    folder = workspace.root if workspace.profile == "quick" else workspace.root / "profiles"
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run([sys.executable, "-m", "dvc", *arguments], cwd=folder, env=env, **options)
