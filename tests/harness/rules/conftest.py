"""The recorded runs have the planned design, so they are the template for simulated ones."""

from functools import cache

import pytest

from benchmarks.harness.record import Record
from benchmarks.harness.workspace import Workspace


@pytest.fixture(scope="session")
def recorded():
    """Return a chapter's results in the record of `full`. They are shared: change only a copy."""
    return cache(lambda chapter: Record.load(Workspace("full").reference / chapter).results())
