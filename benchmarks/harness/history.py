"""Bring back what git remembers of a record.

A record of format 1 dropped the trials that left its plan, and gave a trial that it scored again
the commit of that day. A merge by hand can lose lines of any format.
"""

import json
from collections import defaultdict
from dataclasses import replace

from .files import read_json
from .git import Checkout
from .record import FORMAT, HEADER, TRIALS, Entry, Record, read_lines, write_lines
from .workspace import Workspace


def whole(chapter: str, workspace: Workspace) -> list[Entry]:
    """Return the trials that only git has, and then the record's. Each has its first commit."""
    path = workspace.reference / chapter / TRIALS
    past = [Entry.of(json.loads(line)) for line in Checkout(workspace.root).added_lines(path)]
    past, present = ([e for e in entries if e.origin] for entries in (past, read_lines(path)))
    alike, keys = defaultdict(list), {entry.key for entry in present}
    for entry in past + present:
        alike[entry.training].append(entry)

    def with_first_origin(entry: Entry) -> Entry:
        """Two trials that the record both holds took the same time by chance."""
        first = next(e for e in alike[entry.training] if e.key == entry.key or e.key not in keys)
        return replace(entry, origin=first.origin)

    held = {entry.training for entry in present}
    lost = {entry.training: entry for entry in past if entry.training not in held}
    return [with_first_origin(entry) for entry in [*lost.values(), *present]]


def restore(chapters: list[str], workspace: Workspace) -> None:
    for name in chapters:
        if not (folder := workspace.reference / name).joinpath(HEADER).exists():
            continue
        lines, entries = read_lines(folder / TRIALS), whole(name, workspace)
        if read_json(folder / HEADER)["format"] < FORMAT:  # Its lines are its plan.
            Record.load(folder).save_plan(folder)
        write_lines(folder / TRIALS, entries)
        print(f"{name}: {len(entries) - sum(bool(e.origin) for e in lines)} trials came back.")
    message = f"Restore the trials of the {workspace.profile} profile that only git had"
    if complaint := Checkout(workspace.root).commit(workspace.reference, message):
        print(f"The record is written, but not committed: {complaint}")
