import pytest

from benchmarks.harness.experiment import experiment_of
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


@pytest.fixture
def needs_data(real_data, monkeypatch):
    """`needs_data(chapter, ...)` stops a test as `real_data` does, and lets it download nothing."""
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "1")

    def needs_data(chapter, profile="quick"):
        __tracebackhide__ = True
        workspace = Workspace(profile)
        for name in workspace.chosen([chapter]):
            real_data(*experiment_of(name).reads(workspace.standard(name)))

    return needs_data
