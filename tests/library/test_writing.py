"""Every file is written whole or not at all, and takes nothing from the one that it replaces."""

import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pc_engine as pce

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).cumsum(1), columns=["a", "b"])
WRITERS = {
    "model.pce": lambda: partial(pce.CausalModel(nx.DiGraph(["ab"])).fit(TABLE).save, rows=True),
    "graph.graphml": lambda: pce.discover(TABLE).save,
    "knowledge.yaml": lambda: pce.Knowledge(require=[("a", "b")]).save,
    "weights.npz": lambda: pce.PCGraph({"a": 1, "b": 1}, [("a", "b")]).save,
}


@pytest.fixture(params=WRITERS)
def writer(request, tmp_path):
    usual = os.umask(0o022)
    yield WRITERS[request.param](), tmp_path / request.param
    os.umask(usual)


def test_a_new_file_has_the_usual_mode_and_an_old_one_keeps_its_own(writer):
    save, path = writer
    save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o644
    for mode in (0o600, 0o664):
        path.chmod(mode)
        save(path)
        assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_link_stays_and_its_target_is_written(writer):
    save, link = writer
    link.symlink_to(target := link.with_name("target"))
    for _ in ("no target yet", "an old target"):
        save(link)
        assert link.is_symlink() and target.stat().st_size > 3
        target.write_text("old")


def test_threads_may_save_to_one_path(writer):
    save, path = writer
    save(path)
    size = path.stat().st_size
    path.unlink()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: save(path) or path.stat().st_size, range(40))) == {size}
    assert list(path.parent.iterdir()) == [path]


def test_what_is_no_file_is_not_replaced(writer):
    save, path = writer
    with pytest.raises(pce.InputError, match="Cannot write"):
        save(path / path.name)
    os.mkfifo(path)
    with pytest.raises(pce.InputError, match="a pipe"):
        save(path)
    assert path.is_fifo()


def test_a_failed_save_shows_no_one_its_half_and_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(file, **_):
        file.write(b"half")
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model.pce").write_text("before")
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(pce.InputError, match="No space left"):
        WRITERS["model.pce"]()(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


STOPPED_IN_THE_SAVE = """
import signal, sys, numpy
from pc_engine.command.main import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
numpy.savez_compressed = lambda file, **_: (file.write(b"half"), signal.raise_signal({}))
sys.exit(main("fit data.csv --graph g.dot --rows --out model".split()))
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_stopped_command_leaves_no_partial_copy(tmp_path, stop):
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "g.dot").write_text("digraph {a -> b}")
    (tmp_path / "model").write_text("before")
    done = subprocess.run(
        [sys.executable, "-c", STOPPED_IN_THE_SAVE.format(int(stop))], cwd=tmp_path
    )
    assert done.returncode == 128 + stop
    assert {path.name for path in tmp_path.iterdir()} == {"data.csv", "g.dot", "model"}
    assert (tmp_path / "model").read_text() == "before"
