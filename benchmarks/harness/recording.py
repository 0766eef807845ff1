"""Grow a profile's record: commit each trial as it ends, from a clean checkout only."""

import math
import time
from dataclasses import replace

from . import check
from .files import read_json, write_json
from .git import UNKNOWN, Checkout
from .record import Entry, Record
from .running import Run, complete
from .trials import Queue
from .workspace import Workspace

# A trial shorter than this waits up to this long, to share a commit with the next ones.
COMMIT_SECONDS = 30
# Kept with a larger profile's record: the `quick` figures of the code that made it.
WITNESS = "quick.json"


class Recorder:
    """Writes and commits the runs' records while the code stays as it was at the start."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.checkout = workspace, Checkout(workspace.root)
        self.commit, self.active = self.checkout.head(), True
        self._unsaved, self._saved_at = dict[str, Record](), time.monotonic()
        self._check()

    def note(self, run: Run, entry: Entry | None) -> None:
        if not run.record.missing:
            self._unsaved[run.record.chapter] = run.record
        waited = time.monotonic() - self._saved_at
        if entry and max(waited, entry.seconds or 0) >= COMMIT_SECONDS:
            self.save()

    def save(self) -> None:
        self._check()
        while self.active and self._unsaved:
            chapter, record = self._unsaved.popitem()
            if not (change := write(record, self.workspace)):
                continue
            message = f"Record {change} of {chapter} ({self.workspace.profile})"
            if complaint := self.checkout.commit(self.workspace.reference / chapter, message):
                print(f"\nThe record of {chapter} is written, but not committed: {complaint}")
        self._saved_at = time.monotonic()

    def _check(self) -> None:
        if self.active and (reason := why_not(self.checkout, self.commit)):
            print(f"\nTrials will run and be shown, but not be recorded: {reason}")
            self.active = False


def why_not(checkout: Checkout, commit: str) -> str:
    """Return why no commit stands for the code, or nothing if `commit` does."""
    if commit == UNKNOWN:
        return "this folder is not a git checkout with a commit."
    if edits := checkout.edits(commit):
        more = f" and {len(edits) - 3} more" if len(edits) > 3 else ""
        return f"commit your changes to {', '.join(edits[:3])}{more}, and run this again."
    return ""


def grow(chapters: list[str], workspace: Workspace, minutes: float = math.inf) -> None:
    """Run what the record lacks, cheapest first. The results are the record's and those."""
    recorder, runs = Recorder(workspace), []
    for name in chapters:
        run = Run(name, workspace, Record.load(workspace.reference / name), on_change=recorder.note)
        if run.record.missing and run.known.entries:
            print(f"{name} is shown as recorded, since it cannot run. {run.record.missing}")
            run.record = run.known
            run.save()
        else:
            runs.append(run)
    try:
        complete(runs, Queue(workspace.trials, cheapest_first=True), minutes)
    finally:
        recorder.save()
    for run in runs:
        if run.record.pending:
            print(f"{run.record.chapter}: {run.record.pending} trials are still to run.")


def rerun(chapters: list[str], workspace: Workspace, minutes: float = math.inf) -> None:
    """Run recorded trials again, cheapest first, and print how far each moved."""
    runs = [Run(name, workspace) for name in chapters]
    # A store of its own, or the machine that made the record would only read it back.
    complete(runs, Queue(workspace.trials.with_name("reruns"), cheapest_first=True), minutes)
    for run in runs:
        old = Record.load(workspace.reference / run.record.chapter)
        print(check.movements(old, run.record))


def accept(chapters: list[str], workspace: Workspace) -> None:
    """Make these chapters' results the record. Those of `quick` may come from an edited tree."""
    records = [Record.load(workspace.output / name) for name in chapters]
    for record in records:
        folder = workspace.output / record.chapter
        if not record.entries or read_json(folder / "run.json")["missing"]:
            raise ValueError(f"{folder} has no results on real data: nothing was accepted.")
        commits = {entry.origin.commit for entry in record.entries.values() if entry.origin}
        old = Record.load(workspace.reference / record.chapter).entries.values()
        commits -= {entry.origin.commit for entry in old if entry.origin}
        if workspace.profile != "quick" and (loose := [c for c in commits if not _is_commit(c)]):
            raise ValueError(
                f"{folder} has trials from the commit {loose[0]}: nothing was accepted. "
                "Commit your changes, and run them again."
            )
    for record in records:
        write(record, workspace)


def write(record: Record, workspace: Workspace) -> str:
    """Put `record` in the reference, losing no finished trial of its plan. Say what changed."""
    old = Record.load(folder := workspace.reference / record.chapter)
    entries = {
        key: entry if entry.origin else old.entries.get(key, entry)
        for key, entry in record.entries.items()
    }
    if (entries, record.settings) == (old.entries, old.settings):
        return ""
    replace(record, entries=entries).save(folder)
    if workspace.profile != "quick":
        kept = [entry for key, entry in entries.items() if entry == old.entries.get(key)]
        _write_witness(record.chapter, workspace, [entry for entry in kept if entry.origin])
    new = sum(entry != old.entries.get(key) for key, entry in entries.items() if entry.origin)
    return {0: "the plan", 1: "a trial"}.get(new, f"{new} trials")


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


def _is_commit(description: str) -> bool:
    return description != UNKNOWN and not description.endswith("(edited)")
