"""The commit that a run's code is at, and the commits and history of its record."""

import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

UNKNOWN, EDITED = "unknown", " (edited)"
# What a run writes is no part of its code.
CODE = ("--", ".", ":!benchmarks/reference", ":!results", ":!*dvc.lock")
# Even `git diff` may lock the index, which would fail a commit from another thread.
_ONE_AT_A_TIME = threading.Lock()


def is_commit(description: str) -> bool:
    return description != UNKNOWN and not description.endswith(EDITED)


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

    def commit(self, folder: Path, message: str) -> str:
        """Commit the changes in `folder`, and nothing else. Return git's complaint, if any."""
        if not self._git("status", "--porcelain", "--", str(folder)).stdout:
            return ""
        self._git("add", "--", str(folder))
        done = self._git("commit", "--quiet", "--message", message, "--", str(folder))
        return (done.stderr or done.stdout).strip() if done.returncode else ""

    def text(self, file: Path, commit: str) -> str:
        """Return what `file` held at a commit, or nothing."""
        return self._git("show", f"{commit}:./{file.relative_to(self.root).as_posix()}").stdout

    def removed_lines(self, file: Path, since: str = "HEAD") -> list[str]:
        """Return the lines that `file` had at a commit, and has no longer."""
        now = set(file.read_text("utf-8").split("\n")) if file.exists() else set()
        return [line for line in self.text(file, since).split("\n") if line and line not in now]

    def added_lines(self, file: Path) -> list[str]:
        """Return every line that `file` has ever had, on any merged branch, the oldest first."""
        every_change = "--reverse", "--date-order", "--full-history", "-m", "--patch", "--unified=0"
        log = self._git("log", *every_change, "--format=", "--", str(file)).stdout
        added = (line[1:] for line in log.split("\n") if line[:1] == "+" and line[:4] != "+++ ")
        return list(dict.fromkeys(added))

    def _git(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        with _ONE_AT_A_TIME:
            command = ["git", *arguments]
            return subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")


class Code:
    """The commit that a run starts at. Once the tree leaves it, the run's code stays edited."""

    def __init__(self, root: Path) -> None:
        self.checkout, self._edits = Checkout(root), list[str]()
        self._head = self.checkout.head()

    def edits(self) -> list[str]:
        if self._head != UNKNOWN and not self._edits:
            self._edits = self.checkout.edits(self._head)
        return self._edits

    def describe(self) -> str:
        return self._head + EDITED if self.edits() else self._head
