import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pooch
import pytest

from benchmarks.__main__ import main
from benchmarks.harness import fetching
from benchmarks.datasets import registry, sachs
from benchmarks.datasets.random_graphs import linear_gaussian
from benchmarks.datasets.scms import EDGES, SCM, draw


@pytest.mark.parametrize(("kind", "edges"), [("ER1", 20), ("ER2", 40), ("SF2", 37), ("SF4", 70)])
def test_random_graphs_are_as_described(kind, edges):
    made = linear_gaussian(kind, 20, 20_000, 0)
    weights, data = made["weights"], made["data"]
    assert np.count_nonzero(weights) == edges
    assert nx.is_directed_acyclic_graph(nx.DiGraph(weights))
    assert np.all((abs(weights[weights != 0]) >= 0.5) & (abs(weights[weights != 0]) <= 2))
    assert np.tril(weights).any() and np.triu(weights).any()
    np.testing.assert_allclose(np.cov((data - data @ weights).T), np.eye(20), atol=0.04)
    assert (linear_gaussian(kind, 20, 1, 1)["weights"] != 0).tolist() != (weights != 0).tolist()


def scm(graph, linear):
    data = draw(graph, linear, 0, {"rows": 1, "test_rows": 1})
    return SCM(graph, linear, data["weights"], data["mean"], data["sd"])


def test_the_equations_are_those_of_table_1():
    u = np.random.default_rng(0).normal(size=(5, 9))
    x3 = 0.5 * u[0] ** 2 - u[1] + u[2]
    x4 = u[0] + 0.5 * u[0] ** 2 - 0.25 * x3**2 + u[3]
    x5 = -1.5 * u[1] ** 2 + 0.25 * x3**2 + u[4]
    np.testing.assert_allclose(scm("butterfly", False).solve(u.T).T, [u[0], u[1], x3, x4, x5])
    x2 = -1 + 3 / (1 + np.exp(-2 * u[0])) + u[1]
    np.testing.assert_allclose(scm("chain", False).solve(u[:3].T).T, [u[0], x2, x2**2 / 4 + u[2]])


@pytest.mark.parametrize("linear", [True, False])
@pytest.mark.parametrize("graph", EDGES)
def test_a_true_counterfactual_shares_the_facts_noise(graph, linear):
    model = scm(graph, linear)
    noise = model.noise(9, np.random.default_rng(0))
    answer = model.counterfactual(model.solve(noise), {"X1": 2})
    pd.testing.assert_frame_equal(answer, model.solve(noise, {"X1": 2}))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set `toy`, served on loopback, with an empty download cache and no local folder."""
    (remote := tmp_path / "remote").mkdir()
    (remote / "toy.csv").write_text("a,b")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=remote))
    threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
    files = {"toy.csv": hashlib.sha256(b"a,b").hexdigest()}
    source = registry.Source(f"http://127.0.0.1:{server.server_port}", files, "", "")
    monkeypatch.setitem(registry.SOURCES, "toy", source)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "0")
    monkeypatch.setenv("PC_ENGINE_DATA", str(tmp_path / "local"))
    yield remote / "toy.csv"
    server.shutdown()
    server.server_close()


def test_a_download_is_checked_and_kept(served, tmp_path, monkeypatch):
    assert fetching.fetch("toy", tmp_path / "first") == ""
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "1")
    assert fetching.fetch("toy", tmp_path / "second") == ""
    assert (tmp_path / "second" / "toy.csv").read_text() == "a,b"


def test_a_wrong_download_is_named_and_dropped(served, tmp_path):
    served.write_text("other")
    with pytest.raises(fetching.ChecksumError, match=r"toy\.csv does not have SHA-256"):
        fetching.fetch("toy", tmp_path / "out")
    assert not list(tmp_path.glob("[co]*/**/toy.csv"))


def test_a_wrong_local_file_is_named_with_no_traceback(served, tmp_path, capsys):
    (local := tmp_path / "local" / "toy").mkdir(parents=True)
    (local / "toy.csv").write_text("edited")
    assert main(["fetch", "toy"]) == 2
    assert str(local / "toy.csv") in capsys.readouterr().err


@pytest.mark.parametrize("offline", ["0", "1"])
def test_absent_data_leave_advice_until_they_arrive(served, tmp_path, monkeypatch, offline):
    monkeypatch.setenv("PC_ENGINE_OFFLINE", offline)
    if offline == "0":
        served.unlink()
    assert "$PC_ENGINE_DATA/toy/toy.csv" in fetching.fetch("toy", tmp_path / "out")
    (local := tmp_path / "local" / "toy").mkdir(parents=True)
    (local / "toy.csv").write_text("a,b")
    assert fetching.fetch("toy", tmp_path / "out") == ""


def test_sachs_agrees_with_independent_copies():
    folder = Path(os.environ.get("PC_ENGINE_DATA", "")) / "sachs"
    if not (folder / "consensus_17_edges.csv").exists():
        pytest.skip("PC_ENGINE_DATA has no copy of bnlearn's graph")
    edges = pd.read_csv(folder / "consensus_17_edges.csv")
    assert set(sachs.consensus(folder).edges) == set(edges.itertuples(index=False, name=None))
    observational = np.log(pd.read_table(folder / "sachs.observational.txt"))
    pd.testing.assert_frame_equal(sachs.proteins(folder, "observational"), observational)
