"""Any kind of graph, in a model and as knowledge."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pc_engine as pce
from pc_engine.command.main import main
from pc_engine.graphs.equivalence import consistent_extension

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def chain(rows=500):
    """a → b → total, and the effect of a on total is 2."""
    a, u, v = np.random.default_rng(0).normal(size=(3, rows))
    return pd.DataFrame({"a": a, "b": a + 0.5 * u, "total": 2 * a + u + 0.3 * v})


def effect(graph, table=None, ends=("a", "total")):
    model = pce.CausalModel(graph, mechanism="linear").fit(chain() if table is None else table)
    return model.effect(*ends, control=0, treated=1)


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "graph").write_text(text)
        return tmp_path / "graph"

    return file


@given(seed=st.integers(0, 9999))
def test_undirected_edges_are_directed_without_a_new_collider_whenever_that_can_be_done(seed):
    pairs = list(combinations(range(5), 2))
    kinds = np.random.default_rng(seed).integers(4, size=10)
    arrows = [pair for pair, kind in zip(pairs, kinds, strict=True) if kind == 0]
    undirected = [pair[::-1] for pair, kind in zip(pairs, kinds, strict=True) if kind == 1]

    def fits(edges):
        dag = nx.DiGraph(edges)
        new = [(a, c, b) for a, c, b in nx.dag.v_structures(dag) if {(a, c), (b, c)} - {*arrows}]
        return nx.is_directed_acyclic_graph(dag) and not new

    every = [{*arrows, *some} for some in product(*[(e, e[::-1]) for e in undirected])]
    fitting, chosen = list(filter(fits, map(list, every))), consistent_extension(arrows, undirected)
    assert set(chosen) in map(set, fitting) if fitting else chosen is None


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph, nx.Graph, nx.MultiGraph])
def test_any_networkx_graph_serves(kind):
    found = effect(kind([("b", "total"), ("a", "b"), ("a", "b")]))
    assert found.range[1] == pytest.approx(2, abs=0.1) and found.settled == kind().is_directed()
    assert found.range[0] == pytest.approx(2 if found.settled else 0, abs=0.1)


def test_an_undirected_edge_is_not_fitted_as_the_collider_that_its_listing_would_make(file):
    found = effect(file("pdag { a -> b  total -- b }"))
    assert found.settled and found.value == pytest.approx(2, abs=0.1)


def test_undirected_edges_that_no_dag_is_equivalent_to_leave_an_effect_unsettled():
    table = chain().assign(c=lambda t: t.a + np.random.default_rng(1).normal(size=500))
    assert not effect(nx.cycle_graph(["a", "b", "total", "c"]), table).settled


@pytest.mark.parametrize("suffix", [".csv", ".dagitty", ".dot", ".gml", ".graphml", ".txt"])
def test_a_found_graph_gives_the_same_effect_from_any_file(tmp_path, suffix):
    table = chain().assign(constant=1).set_axis([0, 1, 2, 3], axis=1)
    for knowledge in (None, pce.Knowledge(tiers=[[0], [1], [2]])):
        (found := pce.discover(table, knowledge=knowledge)).save(path := tmp_path / f"g{suffix}")
        direct, read = effect(found, table, (0, 2)), effect(path, table, (0, 2))
        assert read.settled == direct.settled == bool(knowledge)
        assert (read.value, *read.range) == pytest.approx((direct.value, *direct.range))


def test_the_command_reads_what_it_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chain().to_csv("data.csv", index=False)
    (tmp_path / "known.dagitty").write_text("dag { a -> b -> total }")
    assert main(["discover", "data.csv", "--knowledge", "known.dagitty", "--out", "g.dot"]) == 0
    assert main(["fit", "data.csv", "--graph", "g.dot", "--out", "model"]) == 0
    found = pce.load("model", pce.read_table("data.csv")).effect("a", "total", control=0, treated=1)
    assert found.settled and found.low < 2 < found.high


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag { a -> total  a <-> total }", "hidden common causes.*'a' ↔ 'total'"),
        ("dag { u [latent]  a <- u -> total }", "'u' is latent, and causes 'a', 'total'"),
        ("dag { u [latent] v [latent]  a <- u -> v -> total }", "'u' is latent, and causes"),
        ("dag { b [latent]  a <- b -> total }", "'b' is latent"),
        ("pdag { u [latent]  a -- u -> total }", "latent node has an undirected edge"),
    ],
)
def test_a_hidden_common_cause_is_never_ignored(file, text, message):
    path, table = file(text), chain()
    for use in (
        lambda: pce.discover(table, knowledge=path),
        lambda: pce.CastleRegressor(path).fit(table[["a", "b"]], table.total),
    ):
        with pytest.raises(pce.InputError, match=message):
            use()
    with pytest.raises(pce.InputError, match=r"hidden cause|undirected"):
        pce.CausalModel(path).fit(table).sample(5, do={"a": 1})


def test_a_latent_node_that_confounds_nothing_is_passed_through(file):
    path = file("dag { m [latent] u [latent]  a -> m -> total <- u }")
    assert effect(path) == effect(nx.DiGraph([("a", "total")]))


def test_as_knowledge_arrows_are_required_and_undirected_edges_are_left_to_the_data(file, tmp_path):
    known = pce.Knowledge.from_graph(file("pdag { a -> b  b -- total  a -- total  c }"))
    allowed, required = known.constraints(["a", "b", "total", "c", "other"])
    assert np.argwhere(required).tolist() == [[0, 1]]
    assert np.argwhere(allowed).tolist() == [[0, 1], [0, 2], [1, 2], [2, 0], [2, 1]]
    known.save(tmp_path / "known.yaml")
    assert pce.Knowledge.read(tmp_path / "known.yaml") == known
    found = pce.discover(chain(), knowledge=nx.complete_graph(["b", "total"]))
    assert list(map(set, found.dag.edges)) == [{"b", "total"}]


def test_as_knowledge_an_acyclic_digraph_is_one_whole_dag():
    graph = nx.DiGraph([("a", "b", {"directed": False}), ("b", "c")])
    assert pce.Knowledge.from_graph(graph) == pce.Knowledge(require=graph.edges, complete=True)


def test_an_estimator_obeys_a_graphs_file(file):
    path, table = file("digraph { a -> b [dir=none]; b -> total }"), chain(100)
    net = pce.CastleRegressor(path, epochs=2, hidden=[8]).fit(table[["a", "b"]], table.total)
    assert list(net.graph_.pred["total"]) == ["b"] and not net.graph_.succ["total"]


def test_one_message_has_every_misspelt_name(file):
    path = file("dag { A -> b -> totl }")
    for use in (lambda: effect(path), lambda: pce.discover(chain(), knowledge=path)):
        with pytest.raises(pce.InputError, match=r"'A'.*'totl'"):
            use()
