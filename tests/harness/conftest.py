import pytest

from benchmarks.harness.trials import pool
from benchmarks.harness.trials.trial import execute
from benchmarks.harness.workspace import Workspace


@pytest.fixture
def in_this_process(monkeypatch):
    """Trials run here, so that a patched engine shows."""

    def outcomes(waiting, store, deadline, alone=False):
        while waiting:
            key, trial = waiting.take()
            yield key, execute(trial, store.checkpoints(key))

    monkeypatch.setattr(pool, "outcomes", outcomes)


@pytest.fixture
def scratch(tmp_path):
    """The `quick` profile with this checkout's chapters and record, and results of its own."""
    for name in ("benchmarks", "book", "notebooks", "params.yaml"):
        (tmp_path / name).symlink_to(Workspace.root / name)
    return Workspace("quick", root=tmp_path)
