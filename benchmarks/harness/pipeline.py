"""`dvc repro`, from Python."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

from .workspace import Workspace


def repro(workspace: Workspace) -> int:
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    drop_if_damaged(workspace.root / "dvc.lock")
    command = [sys.executable, "-m", "dvc", "repro"]
    return subprocess.run(command, cwd=workspace.root, env=env).returncode


def drop_if_damaged(lock: Path) -> None:
    """DVC rewrites its lock in place, so a kill can cut it short. No trial depends on it."""
    if not lock.exists():
        return
    from dvc.dvcfile import Lockfile
    from dvc.exceptions import DvcException

    try:
        Lockfile.validate(yaml.safe_load(lock.read_bytes()))
    except (yaml.YAMLError, DvcException):
        lock.unlink()
