"""The commit that a run's code is at, and commits of its record."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

UNKNOWN = "unknown"
# The record grows while a run goes on, and is no part of its code.
CODE = ("--", ".", ":!benchmarks/reference")


@dataclass(frozen=True)
class Checkout:
    root: Path

    def head(self) -> str:
        if not (self.root / ".git").exists() or not shutil.which("git"):
            return UNKNOWN
        return self._git("rev-parse", "--short=10", "HEAD").stdout.strip() or UNKNOWN

    def edits(self, commit: str) -> list[str]:
        """Return the files that are not as they were at `commit`."""
        changed = self._git("diff", "--name-only", commit, *CODE)
        new = self._git("ls-files", "--others", "--exclude-standard", *CODE)
        return (changed.stdout + changed.stderr + new.stdout).splitlines()

    def describe(self) -> str:
        head = self.head()
        return f"{head} (edited)" if head != UNKNOWN and self.edits(head) else head

    def commit(self, folder: Path, message: str) -> str:
        """Commit the changes in `folder`, and nothing else. Return git's complaint, if any."""
        if not self._git("status", "--porcelain", "--", str(folder)).stdout:
            return ""
        self._git("add", "--", str(folder))
        done = self._git("commit", "--quiet", "--message", message, "--", str(folder))
        return (done.stderr or done.stdout).strip() if done.returncode else ""

    def _git(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
