"""The committed `full` record, against its plan and its history."""

import subprocess

import pytest

from benchmarks.harness import history
from benchmarks.harness.git import Checkout
from benchmarks.harness.grids import entries
from benchmarks.harness.record import TRIALS, Record
from benchmarks.harness.workspace import Workspace

FULL = Workspace("full")


@pytest.mark.parametrize("chapter", [c for c in FULL.chapters if "parts" in FULL.settings(c)])
def test_no_planned_trial_is_left_out(chapter):
    """A line that a merge loses is not even pending, so a verdict would pass over it in silence."""
    recorded = [entry.labels for entry in Record.load(FULL.reference / chapter).entries.values()]
    planned = [labels for labels, _, _ in entries(FULL.settings(chapter)["parts"])]
    assert [p for p in planned if not any(p.items() <= r.items() for r in recorded)] == []


def log(*arguments):
    command = ["git", "log", "--format=%h", *arguments]
    return subprocess.run(command, cwd=FULL.root, capture_output=True, text=True).stdout.split()


needs_history = pytest.mark.skipif(not (FULL.root / ".git").exists(), reason="It needs git.")


@needs_history
@pytest.mark.parametrize("chapter", FULL.chapters)
def test_the_record_has_every_trial_that_it_ever_had_with_its_first_commit(chapter):
    assert history.whole(chapter, FULL) == Record.load(FULL.reference / chapter).ended


@needs_history
def test_no_line_was_changed_or_removed_since_the_record_began_to_only_grow():
    first = log('-S"format": 2', "--", str(FULL.reference))[-1]
    for path in FULL.reference.glob(f"*/{TRIALS}"):
        for commit in [first, *log(f"{first}..", "--", str(path))]:
            assert Checkout(FULL.root).removed_lines(path, commit) == [], (path, commit)
