"""What a run was made with."""

import hashlib
import platform
import shutil
import subprocess
from datetime import UTC, datetime
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import psutil
from cpuinfo import get_cpu_info
from joblib import cpu_count

LIBRARIES = ("pc-engine", "torch", "numpy", "scipy", "pandas", "causal-learn", "gcastle", "gadjid")


def provenance(root: Path) -> dict[str, Any]:
    return {
        "date": datetime.now(UTC).date().isoformat(),
        "commit": _commit(root),
        "versions": {"python": platform.python_version()}
        | {n: metadata.version(n) for n in LIBRARIES},
        "hardware": {
            "processor": get_cpu_info().get("brand_raw", platform.machine()),
            "cores": cpu_count(),
            "memory_gb": round(psutil.virtual_memory().total / 2**30),
            "system": platform.system(),
        },
    }


def installed() -> dict[str, str]:
    """Return a hash of the library's source, and the version of every installed package."""
    package, source = Path(str(resources.files("pc_engine"))), hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        source.update(path.read_bytes())
    versions = {found.name: found.version for found in metadata.distributions()}
    return {"source": source.hexdigest(), **dict(sorted(versions.items()))}


def _commit(root: Path) -> str:
    if not (root / ".git").exists() or not shutil.which("git"):
        return "unknown"

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", *arguments], cwd=root, capture_output=True, text=True
        ).stdout.strip()

    # Every run rewrites the lock, and accepting figures rewrites the reference.
    edited = git("status", "--porcelain", "--", ".", ":!dvc.lock", ":!benchmarks/reference")
    return (git("rev-parse", "--short=10", "HEAD") or "unknown") + (" (edited)" if edited else "")
