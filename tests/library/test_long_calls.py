"""What a long call does beside its work: it shares cores, and shows its progress."""

import io
import sys
import threading
import time

import nbformat
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from threadpoolctl import threadpool_info, threadpool_limits

import pc_engine as pce
from pc_engine import progress
from pc_engine.threads import FEWEST_ROWS, in_parallel, working

GRAPH = nx.DiGraph(["zt", "zy", "ty", "tm", "my"])


def study(rows):
    z, *noise = np.random.default_rng(0).normal(size=(4, rows))
    t = 1.0 * (z + noise[0] > 0)
    m = t + noise[1]
    table = pd.DataFrame({"z": z, "t": t, "m": m, "y": t + np.sin(2 * z) + m + noise[2]})
    return table.assign(m=table.m.mask(noise[0] > 1.7))


def blas_threads():
    return {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_answer_is_the_same_on_any_number_of_threads():
    table, answers = study(FEWEST_ROWS), []
    for threads in (1, 3):
        with threadpool_limits(threads, "blas"):
            model = pce.CausalModel(GRAPH).fit(table)
            frames = pce.discover(table, bootstrap=3).edges, model.explain(table[:600], "y")
            answers.append([model.effect("t", "y"), *(frame.to_csv() for frame in frames)])
    assert answers[0] == answers[1]


@pytest.mark.parametrize(("allowed", "rows", "used"), [(2, 10**6, 2), (1, 10**6, 1), (2, 100, 1)])
def test_a_call_takes_the_threads_that_blas_may(allowed, rows, used):
    together = threading.Barrier(used, timeout=60)

    def inside(item):
        together.wait()
        nested = in_parallel(lambda _: threading.get_ident(), range(3), "parts")
        assert set(nested) == {threading.get_ident()} and blas_threads() == {1}
        return item, nested[0]

    with threadpool_limits(allowed, "blas"), working("Testing", (rows, 10)):
        items, threads = zip(*in_parallel(inside, range(4), "parts"), strict=True)
    assert items == (0, 1, 2, 3) and len(set(threads)) == used


def test_a_refusal_in_a_worker_reaches_the_caller_and_leaves_blas_as_it_was():
    def refuse(item):
        raise pce.InputError(f"Not {item}.")

    with threadpool_limits(2, "blas"):
        with pytest.raises(pce.InputError, match="Not 0"), working("Testing", (FEWEST_ROWS, 2)):
            in_parallel(refuse, range(50), "parts")
        assert blas_threads() == {2}


class Stream(io.StringIO):
    is_terminal = True

    def isatty(self):
        return self.is_terminal


def watch(monkeypatch, delay=0.001):
    monkeypatch.setattr(sys, "stderr", stream := Stream())
    monkeypatch.setattr(progress, "DELAY", delay)
    monkeypatch.setattr(progress, "TICK", 0.001)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    return stream


def test_a_terminal_sees_the_count_and_is_left_clean(monkeypatch):
    stream = watch(monkeypatch)
    with progress.showing("Outer"), progress.showing("Inner"):
        for step in progress.counted(range(3), "steps", 3):
            for _ in progress.counted(range(9), "lesser steps", 9):
                deadline = time.time() + 60
                while f"Outer: {step} of 3 steps" not in stream.getvalue():
                    assert time.time() < deadline
                    time.sleep(0.001)
    text = stream.getvalue()
    assert "Inner" not in text and "lesser" not in text and "\n" not in text
    assert text.split("\r")[-2].isspace()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_long_call_says_what_it_is_doing(monkeypatch, tmp_path):
    stream, table = watch(monkeypatch, delay=0), study(300)
    table.to_csv(tmp_path / "table.csv", index=False)
    model = pce.CausalModel(GRAPH).fit(table)
    calls = [
        ("Reading", lambda: pce.read_table(tmp_path / "table.csv")),
        ("Searching", lambda: pce.discover(table)),
        ("Fitting", lambda: model.fit(table, cluster=False)),
        ("Fitting", lambda: model.fit(table)),
        ("Estimating", lambda: model.effect("t", "y")),
        ("Estimating", lambda: model.mediation("z", "m", through=["t"])),
        ("Estimating", lambda: model.effect_by_row(table, "t", "y")),
        ("Drawing rows", lambda: model.sample(5, given={"y": 1})),
        ("Changing", lambda: model.counterfactual(table, {"t": 1})),
        ("Explaining", lambda: model.explain(table[:3], "y")),
        ("Drawing the empty", lambda: model.fill(table)),
        ("Checking", model.check),
        ("Saving", lambda: model.save(tmp_path / "model.pce")),
        ("Drawing the empty", lambda: pce.load(tmp_path / "model.pce", table)),
        ("Training", lambda: pce.CastleRegressor(epochs=2).fit(table[["z", "t"]], table.y)),
    ]
    for words, call in calls:
        start = stream.tell()
        call()
        assert words in stream.getvalue()[start:]


@pytest.mark.parametrize("case", ["piped", "brief", "turned off"])
def test_nothing_is_shown_where_it_would_be_noise(monkeypatch, case):
    stream = watch(monkeypatch, delay=600 if case == "brief" else 0)
    stream.is_terminal = case != "piped"
    if case == "turned off":
        monkeypatch.setenv("TQDM_DISABLE", "1")
    pce.discover(study(300).dropna())
    assert not stream.getvalue()


@pytest.mark.parametrize("stream", [None, object()])
def test_a_program_may_replace_stderr_with_anything(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    assert len(pce.discover(study(300).dropna()).edges)


def test_a_notebook_sees_progress():
    code = "from pc_engine import progress\nprogress.DELAY = 0\nwith progress.showing('Busy'): pass"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook).execute()
    assert "Busy" in "".join(output.text for output in notebook.cells[0].outputs)
