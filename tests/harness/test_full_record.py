"""The committed `full` record, against its plan."""

import pytest

from benchmarks.harness.grids import entries
from benchmarks.harness.record import Record
from benchmarks.harness.workspace import Workspace

FULL = Workspace("full")


@pytest.mark.parametrize("chapter", [c for c in FULL.chapters if "parts" in FULL.settings(c)])
def test_no_planned_trial_is_left_out(chapter):
    """A line that a merge loses is not even pending, so a verdict would pass over it in silence."""
    recorded = [entry.labels for entry in Record.load(FULL.reference / chapter).entries.values()]
    planned = [labels for labels, _, _ in entries(FULL.settings(chapter)["parts"])]
    assert [p for p in planned if not any(p.items() <= r.items() for r in recorded)] == []
