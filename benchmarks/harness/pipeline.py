"""`dvc repro`, for any profile."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import yaml
from dvc.dvcfile import Lockfile
from dvc.exceptions import DvcException

from .workspace import Workspace


def repro(workspace: Workspace, stages: Sequence[str] = ()) -> int:
    """Run the named stages, or all. A profile other than `quick` has a lock of its own."""
    root, file = workspace.root, Path("dvc.yaml")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    dvc = [sys.executable, "-m", "dvc"]
    if not (root / ".git").exists():
        subprocess.run([*dvc, "config", "--local", "core.no_scm", "true"], cwd=root, check=True)
    if workspace.profile != "quick":
        (folder := workspace.output / "pipeline").mkdir(parents=True, exist_ok=True)
        file = Path(shutil.copy(root / file, folder)).relative_to(root)
        (folder / "params.yaml").write_text(f"profile: {workspace.profile}\nroot: ../../..\n")
        # DVC takes a pipeline that git ignores only if it ignores git.
        (folder / "config").write_text("[core]\nno_scm = true\n")
        env["DVC_GLOBAL_CONFIG_DIR"] = str(folder)
    drop_if_damaged(root / file.with_name("dvc.lock"))
    targets = [f"{file}:{stage}" for stage in stages] or [str(file)]
    return subprocess.run([*dvc, "repro", *targets], cwd=root, env=env).returncode


def drop_if_damaged(lock: Path) -> None:
    """DVC rewrites its lock in place, so a kill can cut it short. No trial depends on it."""
    try:
        Lockfile.validate(yaml.safe_load(lock.read_bytes()))
    except (yaml.YAMLError, DvcException, FileNotFoundError):
        lock.unlink(missing_ok=True)
