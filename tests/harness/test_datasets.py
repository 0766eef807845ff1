import hashlib
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import networkx as nx
import numpy as np
import pandas as pd
import pooch
import pytest

from benchmarks.__main__ import main
from benchmarks.datasets import images, sachs
from benchmarks.datasets.random_graphs import linear_gaussian
from benchmarks.datasets.scms import EDGES, SCM, draw
from benchmarks.harness import fetching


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
    """A data set on loopback, with an empty download cache and no local folder.

    The server sends each of `replies` once, and then the file.
    """
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, content = replies.pop(0) if replies else (200, b"a,b")
            self.send_response(status)
            self.end_headers()
            self.wfile.write(content)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
    files = {"toy.csv": hashlib.sha256(b"a,b").hexdigest()}
    source = fetching.Source(f"http://127.0.0.1:{server.server_port}", files, "", "")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr(pooch.core.time, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "0")
    monkeypatch.setenv("PC_ENGINE_DATA", str(tmp_path / "local"))
    yield partial(fetching.fetch, source, tmp_path / "out" / "toy"), replies
    server.shutdown()
    server.server_close()


def test_a_download_is_tried_again_checked_and_kept(served, tmp_path, monkeypatch):
    fetch, replies = served
    replies += [(503, b""), (200, b"a,")]
    assert fetch() == ""
    (copy := tmp_path / "out" / "toy" / "toy.csv").unlink()
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "1")
    assert fetch() == "" and copy.read_text() == "a,b"


def test_a_wrong_download_is_named_and_dropped(served, tmp_path):
    fetch, replies = served
    replies += [(200, b"other")] * 3
    with pytest.raises(fetching.ChecksumError, match=r"toy\.csv does not have the checksum"):
        fetch()
    assert not list(tmp_path.glob("**/toy.csv"))


def test_a_wrong_local_file_is_named_with_no_traceback(tmp_path, monkeypatch, capsys):
    (local := tmp_path / "adult" / "adult.tsv.gz").parent.mkdir()
    local.write_text("edited")
    monkeypatch.setenv("PC_ENGINE_DATA", str(tmp_path))
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "1")
    monkeypatch.setattr("benchmarks.harness.workspace.Workspace.data", tmp_path / "copies")
    assert main(["real"]) == 2
    assert str(local) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((403, b"No robots"), "403 Client Error: Forbidden"),
        ((404, b""), "404 Client Error"),
        ((200, b""), "an empty reply"),
        ((202, b""), "an empty reply"),
        (None, "PC_ENGINE_OFFLINE is set"),
    ],
)
def test_absent_data_leave_the_reason_until_they_arrive(
    served, tmp_path, monkeypatch, reply, reason
):
    fetch, replies = served
    monkeypatch.setenv("PC_ENGINE_OFFLINE", "0" if reply else "1")
    replies += [reply] * 3
    advice = fetch()
    assert "could not be had" in advice and reason in advice
    assert "$PC_ENGINE_DATA/toy/toy.csv" in advice
    (local := tmp_path / "local" / "toy").mkdir(parents=True)
    (local / "toy.csv").write_text("a,b")
    assert fetch() == ""


def test_sachs_agrees_with_independent_copies(real_data):
    """bnlearn's graph, and the checksum of a separate file of the first condition's rows."""
    folder = real_data("sachs") / "sachs"
    children = {
        "erk": "akt",
        "mek": "erk",
        "pip3": "pip2",
        "pka": "akt erk jnk mek p38 raf",
        "pkc": "jnk mek p38 pka raf",
        "plc": "pip2 pip3",
        "raf": "mek",
    }
    edges = {(cause, effect) for cause in children for effect in children[cause].split()}
    assert set(sachs.consensus(folder).edges) == edges
    rows = np.exp(sachs.proteins(folder, "observational"))
    text = rows.to_csv(sep="\t", float_format="%.4f", index=False, lineterminator="\n")
    checksum = "99941d04747c34b9761c744faf420ffa15946d94fc4d90122104f3454c67fb0e"
    assert hashlib.sha256(text.encode()).hexdigest() == checksum


@pytest.mark.parametrize(
    ("name", "checksum"), [("mnist", "06b0d1f124c4e5fa"), ("fashion-mnist", "ca3ab2a37f845e1b")]
)
def test_images_are_the_bytes_of_the_record_and_leave_no_file(real_data, name, checksum):
    data = real_data(name)
    files = set(data.rglob("*"))
    found = images.load([name], data)[name]
    arrays = *found.train, *found.test
    assert [array.shape for array in arrays] == [(60_000, 784), (60_000,), (10_000, 784), (10_000,)]
    assert all(array.dtype == np.uint8 for array in arrays)
    assert hashlib.sha256(b"".join(arrays)).hexdigest().startswith(checksum)
    assert set(data.rglob("*")) == files


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_test_without_its_data_is_skipped_but_fails_in_ci(
    real_data, tmp_path, monkeypatch, ci, outcome
):
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path)
    monkeypatch.delenv("PC_ENGINE_DATA", raising=False)
    monkeypatch.setenv("CI", ci)
    # Both are caught, or a wrong skip would only skip this test.
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="darfur") as stopped:
        real_data("darfur")
    assert stopped.type is outcome.Exception
