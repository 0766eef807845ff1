"""The committed `full` record, against its plan and its history."""

import subprocess
from dataclasses import replace

import pytest

from benchmarks.harness import history
from benchmarks.harness.git import Checkout
from benchmarks.harness.record import TRIALS, Record
from benchmarks.harness.running import Run
from benchmarks.harness.workspace import Workspace

FULL = Workspace("full")


@pytest.mark.parametrize("chapter", FULL.chapters)
def test_the_record_has_the_trials_of_todays_plan(chapter, scratch, needs_data):
    """A line that a merge loses is not even pending, so a verdict would pass over it in silence."""
    needs_data(chapter, "full")
    recorded = Record.load(FULL.reference / chapter)
    run = Run(chapter, replace(scratch, profile="full"), recorded)
    run.first_round()
    run.second_round()
    old, new = recorded.entries, run.record.entries
    assert [entry.labels for entry in new.values()] == [entry.labels for entry in old.values()]
    # A key holds its data to five digits, and another processor may round a few otherwise.
    known = {*old, *(entry.key for entry in recorded.ended)}
    assert len(new.keys() - known) <= len(new) // 50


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
