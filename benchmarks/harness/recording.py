"""Grow a profile's record, from a clean checkout only. No trial ever leaves it."""

import math
import threading
import time
from dataclasses import replace
from typing import Self

from . import check
from .files import read_json, write_json
from .git import Code, is_commit
from .record import TRIALS, Entry, Record, write_lines
from .running import Run, complete
from .trials import Queue
from .workspace import Workspace

# A shorter trial waits this long to be written with the next ones. Its outcome is stored at once.
WRITE_SECONDS = 30
COMMIT_SECONDS = 1800
# Kept with a larger profile's record: the `quick` figures of the code that made it.
WITNESS = "quick.json"


class Recorder:
    """Writes the runs' trials while the code is a commit's, and commits them together."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.code, self.active = workspace, Code(workspace.root), True
        self._unwritten, self._written_at = dict[str, Record](), time.monotonic()
        self._lock, self._ended = threading.RLock(), threading.Event()
        self._check(self.code.describe())
        self._commits = self.active
        for path in workspace.reference.glob(f"*/{TRIALS}") if self.active else ():
            if lines := self.code.checkout.removed_lines(path):
                raise ValueError(
                    f"{len(lines)} committed lines of {path} were changed or removed. Only runs "
                    "write a record: undo that with `git restore`."
                )

    def __enter__(self) -> Self:
        threading.Thread(target=self._commit_now_and_then, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._commit()

    def note(self, run: Run, entry: Entry | None) -> None:
        if entry and entry.origin:
            self._check(entry.origin.commit)
        with self._lock:
            if self.active and not (record := run.record).missing:
                self._unwritten[record.chapter] = replace(record, entries=dict(record.entries))
            waited = time.monotonic() - self._written_at
            if entry and max(waited, entry.seconds or 0) >= WRITE_SECONDS:
                self._write()

    def _write(self) -> None:
        while self._unwritten:
            write(self._unwritten.popitem()[1], self.workspace)
        self._written_at = time.monotonic()

    def _commit_now_and_then(self) -> None:
        while not self._ended.wait(COMMIT_SECONDS):
            self._commit()

    def _commit(self) -> None:
        if not self._commits:
            return
        with self._lock:
            self._write()
            message = f"Record trials of the {self.workspace.profile} profile"
            if complaint := self.code.checkout.commit(self.workspace.reference, message):
                print(f"\nThe record is written, but not committed: {complaint}")

    def _check(self, commit: str) -> None:
        if self.active and not is_commit(commit):
            reason = "this folder is not a git checkout with a commit"
            if edits := self.code.edits():
                more = f" and {len(edits) - 3} more" if len(edits) > 3 else ""
                reason = f"commit your changes to {', '.join(edits[:3])}{more}, and run this again"
            print(f"\nTrials will run and be shown, but not be recorded: {reason}.")
            self.active = False


def grow(chapters: list[str], workspace: Workspace, minutes: float = math.inf) -> None:
    """Run what the record lacks, cheapest first. The results are the record's and those."""
    with Recorder(workspace) as recorder:
        runs = []
        for name in chapters:
            known = Record.load(workspace.reference / name)
            run = Run(name, workspace, known, on_change=recorder.note)
            if run.record.missing and known.entries:
                print(f"{name} is shown as recorded, since it cannot run. {run.record.missing}")
                run.record = known
                run.save()
            else:
                runs.append(run)
        options = {"cheapest_first": True, "committed": recorder.active}
        complete(runs, Queue(workspace.trials, recorder.code, **options), minutes)
    for run in runs:
        name, planned = run.record.chapter, run.record.entries
        if left := sum(e.key not in planned for e in run.known.entries.values() if e.origin):
            print(f"{name}: {left} recorded trials are not in this plan, and stay as exploration.")
        if run.record.pending:
            print(f"{name}: {run.record.pending} trials are still to run.")


def accept(chapters: list[str], workspace: Workspace) -> None:
    """Make these chapters' results the record. Those of `quick` may come from an edited tree."""
    records = [Record.load(workspace.output / name) for name in chapters]
    for record in records:
        folder = workspace.output / record.chapter
        if not record.entries or read_json(folder / "run.json")["missing"]:
            raise ValueError(f"{folder} has no results on real data: nothing was accepted.")
        old = Record.load(workspace.reference / record.chapter).ended
        commits = {e.origin.commit for e in record.ended if e.origin}
        commits -= {e.origin.commit for e in old if e.origin}
        if workspace.profile != "quick" and (loose := [c for c in commits if not is_commit(c)]):
            raise ValueError(
                f"{folder} has trials from the commit {loose[0]}: nothing was accepted. "
                "Commit your changes, and run them again."
            )
    for record in records:
        if workspace.profile == "quick":  # It is the metric check's baseline, and no evidence.
            record.save(workspace.reference / record.chapter)
        else:
            write(record, workspace)


def write(record: Record, workspace: Workspace) -> None:
    """Add the trials of `record` that the reference lacks, and make its plan the reference's."""
    old = Record.load(folder := workspace.reference / record.chapter)
    held = {(entry.key, entry.training) for entry in old.ended}
    ended = [entry for entry in record.entries.values() if entry.origin]
    new = [entry for entry in ended if (entry.key, entry.training) not in held]
    # Pending trials are listed once, so that two machines can both add to one chapter.
    replanned = (list(record.entries), record.settings) != (list(old.entries), old.settings)
    if not (new or replanned):
        return
    path = folder / TRIALS
    write_lines(path, new, after=path.read_bytes() if path.exists() else b"")
    if replanned or not record.pending:
        record.save_plan(folder)
    kept = [e for e in ended if (e.key, e.training) in held and e.key in record.reused]
    _write_witness(record.chapter, workspace, kept)


def outdated(workspace: Workspace) -> list[str]:
    """Return the recorded chapters whose `quick` figures have moved since they were recorded."""
    quick, found = replace(workspace, profile="quick"), []
    for name in workspace.chapters:
        if (witness := workspace.reference / name / WITNESS).exists():
            table = check.compare(read_json(witness), check.recorded(name, quick), name, quick)
            if table.status.isin(["better", "worse"]).any():
                found.append(name)
    return found


def _write_witness(chapter: str, workspace: Workspace, older: list[Entry]) -> None:
    """A method keeps the `quick` figures of the time of its `older` trials."""
    path = workspace.reference / chapter / WITNESS
    methods = {f" / {row['method']} / " for entry in older for row in entry.rows}
    before = read_json(path) if path.exists() else {}
    kept = {name: x for name, x in before.items() if any(method in name for method in methods)}
    write_json(path, check.recorded(chapter, replace(workspace, profile="quick")) | kept)
