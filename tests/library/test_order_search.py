"""The default discovery against brute force, true graphs and causal-learn."""

import io
import subprocess
import sys
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from causallearn.utils.DAG2CPDAG import dag2cpdag
from hypothesis import given, settings
from hypothesis import strategies as st
from pygraphviz import AGraph

import pc_engine as pce
from pc_engine.discovery.design import Design
from pc_engine.discovery.orders import graph_energy, search
from pc_engine.discovery.orientation import reasons

seeds = st.integers(0, 10_000)
PLAIN = {"method": "order", "assumptions": []}


def random_model(seed, size=6, rows=1500):
    rng = np.random.default_rng(seed)
    order = rng.permutation(size)
    dag = np.triu(rng.random((size, size)) < 0.4, 1)[np.ix_(order, order)]
    weights = dag * rng.uniform(0.5, 1.5, dag.shape) * rng.choice([-1, 1], dag.shape)
    noise = rng.normal(size=(rows, size)) * 4 ** rng.uniform(-1, 1, size)
    return dag, pd.DataFrame(noise @ np.linalg.inv(np.eye(size) - weights)).add_prefix("x")


def chain(noise=lambda rng, shape: rng.normal(size=shape), link=lambda x: x, sizes=(1, 3, 2)):
    u = noise(np.random.default_rng(0), (3, 3000)) * np.array(sizes)[:, None]
    b = link(u[0]) + u[1]
    return pd.DataFrame({"c": link(b) + u[2], "a": u[0], "b": b})


def described(found):
    return {
        f"{e.source}>{e.target}" if e.directed else "-".join(sorted([e.source, e.target])): e.why
        for e in found.edges.itertuples()
    }


@settings(max_examples=10)
@given(seed=seeds)
def test_the_search_reaches_the_lowest_energy_of_any_graph(seed):
    numbers, levels = random_model(seed, 4, 300)[1].to_numpy(copy=True), [0, 0, 0, 3]
    numbers[:, 3] = pd.qcut(numbers[:, 3], 3, labels=False)
    design = Design.of(numbers, levels, np.zeros(numbers.shape, dtype=bool))
    problem = design.problem(10.0, pce.Knowledge().constraints(range(4)))

    def energy(child, parents):
        x, y = design.columns[:, design.own(parents)], design.columns[:, design.own([child])]
        residuals = y - x @ np.linalg.lstsq(x, y)[0]
        penalty = sum(7 + 3 * design.widths[child] * design.widths[p] for p in parents)
        fit = 300 * np.linalg.slogdet(residuals.T @ residuals / 300)[1]
        return fit + penalty * 300 / (300 - x.shape[1] - 2)

    def best(child, before):
        return min(energy(child, own) for n in range(4) for own in combinations(before, n))

    lowest = min(sum(best(v, o[:i]) for i, v in enumerate(o)) for o in permutations(range(4)))
    found = search(problem, np.arange(4), 20, np.random.default_rng(0))
    assert found.energy == pytest.approx(lowest) == graph_energy(problem, found.dag)


@given(seed=seeds)
def test_directions_without_assumptions_are_causal_learns_class(seed):
    found = pce.discover(random_model(seed)[1], **PLAIN)
    whole = pce.Discovery(nx.DiGraph(list(found.dag.edges)), found.weights)
    expected = dag2cpdag(whole.to_causal_learn())
    assert str(expected).count("-->") == found.edges.directed.sum()
    assert str(found.to_causal_learn()).count("---") == str(expected).count("---")


@given(seed=seeds)
def test_knowledge_directs_just_the_edges_that_every_fitting_dag_shares(seed):
    dag, rng = random_model(seed, 5, 1)[0], np.random.default_rng(seed)
    required = np.argwhere(dag & (rng.random(dag.shape) < 0.3)).tolist()
    known = pce.Knowledge(require=required).constraints(range(5))
    joined = dag | dag.T

    def colliders(graph):
        pairs = combinations(range(5), 2)
        return {(i, j, *np.flatnonzero(graph[i] & graph[j])) for i, j in pairs if not joined[i, j]}

    others = (joined & np.less.outer(order, order) for order in permutations(range(5)))
    fitting = [g for g in others if colliders(g) == colliders(dag) and g[known.required].all()]
    why = reasons(dag, known, np.zeros((1, 5), dtype=bool))
    np.testing.assert_array_equal(why != "", np.all(fitting, axis=0))


def test_gaussian_noise_leaves_a_chain_open_and_gives_its_slopes():
    assert described(pce.discover(chain())) == {"a-b": "", "b-c": ""}
    found = pce.discover(chain(), knowledge=pce.Knowledge(no_causes=["a"]))
    assert described(found) == {"a>b": "knowledge", "b>c": "implied by knowledge"}
    assert found.edges.weight.tolist() == pytest.approx([1, 1], abs=0.1)


def test_a_collider_directs_its_edges_and_the_next():
    u = np.random.default_rng(0).normal(size=(4, 2000))
    table = pd.DataFrame({"a": u[0], "b": 3 * u[1], "c": u[0] + 3 * u[1] + u[2]})
    found = described(pce.discover(table.assign(d=table.c + 5 * u[3])))
    assert found == {"a>c": "collider", "b>c": "collider", "c>d": "implied by a collider"}


@pytest.mark.parametrize(
    ("table", "why", "note"),
    [
        (chain(lambda rng, shape: rng.uniform(-2, 2, shape)), "non-Gaussian", "not Gaussian"),
        (chain(link=lambda x: 3 * np.tanh(x), sizes=(2, 1, 1.5)), "non-linear", "curved"),
    ],
)
def test_an_assumption_is_made_where_it_holds_and_is_named(table, why, note):
    found = pce.discover(table)
    assert set(described(found)) == {"a>b", "b>c"} and why in described(found).values()
    assert note in " ".join(found.notes)


def test_an_intervention_directs_edges_however_it_is_given():
    table, rng = chain(), np.random.default_rng(1)
    set_ = table.index >= 2000
    table.loc[set_, "b"] = rng.normal(9, 1, 1000)
    table.loc[set_, "c"] = table.b[set_] + rng.normal(0, 2, 1000)
    for interventions in ({"b": set_}, pd.DataFrame({"b": set_ * 1}), np.where(set_, "b", None)):
        found = pce.discover(table, interventions=interventions)
        assert described(found) == {"a>b": "intervention", "b>c": "intervention"}
        assert found.weights.at["a", "b"] == pytest.approx(1, abs=0.15)


def test_categories_empty_cells_and_columns_that_are_no_causes():
    rng, table = np.random.default_rng(0), chain()
    table["ward"] = rng.choice(["north", "east", "west"], len(table))
    table["d"] = table.c + 4 * table.ward.eq("north") + rng.normal(0, 3, len(table))
    table["smokes"] = rng.choice(["yes", "no"], len(table))
    table = table.mask(rng.random(table.shape) < 0.15)
    table = table.assign(id=range(len(table)), day=pd.date_range("2020", periods=len(table)), k=1)
    before = table.copy()
    with pytest.warns(UserWarning):
        found = pce.discover(table)
    assert set(described(found)) == {"a-b", "b-c", "c>d", "ward>d"}
    assert found.weights.at["c", "d"] == pytest.approx(1, abs=0.06)
    assert list(found.dag) == list(table) and table.equals(before)
    for part in ("'id'", "'k'", "empty cell"):
        assert part in " ".join(found.notes)


@settings(max_examples=15)
@given(seed=seeds)
def test_any_knowledge_is_honoured_and_units_do_not_matter(seed):
    table, rng = random_model(seed, rows=400)[1], np.random.default_rng(seed)
    a, b, c, d, e, f = rng.permutation(list(table)).tolist()
    known = pce.Knowledge(
        tiers=[[a, d], [c]], require=[(a, b), (b, c)], forbid=[(e, d)], no_effects=[f]
    )
    found = pce.discover(table, knowledge=known)
    allowed, required = known.constraints(table)
    either = nx.to_numpy_array(found.to_networkx(), weight=None).astype(bool)
    assert nx.is_directed_acyclic_graph(found.dag)
    assert (either <= allowed).all() and (required <= either).all()
    scaled = table * 2.0 ** rng.integers(-9, 9, 6)
    assert described(pce.discover(scaled, **PLAIN)) == described(pce.discover(table, **PLAIN))


def test_true_knowledge_makes_nothing_worse():
    wrong = np.zeros(2)
    for seed in range(8):
        dag, table = random_model(seed, 10, 300)
        order = [f"x{i}" for i in nx.topological_sort(nx.DiGraph(dag))]
        for i, known in enumerate([None, pce.Knowledge(tiers=[order[:5], order[5:]])]):
            found = pce.discover(table, knowledge=known).to_networkx()
            wrong[i] += (nx.to_numpy_array(found, weight=None) != dag).sum()
    assert wrong[1] < wrong[0]


def test_pure_noise_with_few_rows_stays_sparse_or_is_refused():
    noise = np.random.default_rng(0).normal(size=(45, 30))
    assert len(pce.discover(noise).edges) <= 2
    with pytest.raises(pce.InputError, match="At least 40 rows"):
        pce.discover(noise[:20])


def test_stability_tells_a_strong_edge_from_a_weak_one():
    u = np.random.default_rng(0).normal(size=(4, 500))
    table = pd.DataFrame({"a": u[0], "b": u[0] + 3 * u[1] / 2, "c": u[2], "d": 0.17 * u[2] + u[3]})
    known = pce.Knowledge(no_causes=["a", "c"])
    strong, weak = pce.discover(table, knowledge=known, bootstrap=30, **PLAIN).edges.stability
    assert strong == 1 and 0.2 < weak < 1


def test_a_seed_gives_one_graph_in_any_process_without_torch(tmp_path):
    table = random_model(0, 12, 200)[1].mask(np.eye(200, 12, dtype=bool))
    np.save(tmp_path / "x.npy", table)
    code = (
        "import sys, numpy, pc_engine; x = numpy.load(sys.argv[1]);"
        "print(pc_engine.discover(x, seed=3).to_csv(), end=''); assert 'torch' not in sys.modules"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "x.npy"], capture_output=True, check=True
    )
    with pytest.warns(UserWarning, match="12 empty"):
        assert done.stdout.decode() == pce.discover(table.to_numpy(), seed=3).to_csv()


def test_exports_keep_every_node_and_text_stays_text(tmp_path):
    names = ["<script>", "=SUM(A1)", 'a"b', "alone\\"]
    table = chain().assign(d=np.random.default_rng(1).normal(size=3000)).set_axis(names, axis=1)
    found = pce.discover(table)
    for kind in ("csv", "dot", "graphml", "svg"):
        found.save(tmp_path / f"graph.{kind}")
    rows = pd.read_csv(io.StringIO(found.to_csv()))
    assert {*rows.source, *rows.target.dropna()} == {"<script>", "'=SUM(A1)", 'a"b', "alone\\"}
    assert nx.utils.graphs_equal(
        nx.DiGraph(nx.read_graphml(tmp_path / "graph.graphml").edges),
        nx.DiGraph(found.to_networkx().edges),
    )
    assert list(nx.read_graphml(tmp_path / "graph.graphml")) == names
    drawn = AGraph(tmp_path / "graph.dot")
    assert len(drawn) == 4 and [edge.attr["dir"] for edge in drawn.edges()] == ["none"] * 2
    page = found._repr_html_()
    assert "<script>" not in page and ">&lt;script&gt;</text>" in page and ">alone\\</text>" in page
    assert found.to_networkx().number_of_edges() == 4
    assert found.to_causal_learn().get_node_names() == names


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (
            lambda t: t.assign(copy=t.a),
            {"knowledge": pce.Knowledge(require=[("a", "b"), ("copy", "c")])},
            "'a', 'copy' is a copy",
        ),
        (lambda t: t.assign(b=np.inf), {}, "'b' is infinite in row 0"),
        (lambda t: t.assign(b=np.nan), {}, "'b' is empty"),
        (lambda t: t[:0], {}, "0 rows"),
        (lambda t: np.zeros((2, 1001)), {}, "at most 1000"),
        (lambda t: t, {"knowledge": pce.Knowledge(no_causes=["A"])}, "Did you mean 'a'"),
        (lambda t: t, {"interventions": {"B": [True] * 3000}}, "Did you mean 'b'"),
        (lambda t: t, {"interventions": {"b": [5, 6]}}, "3000 rows, but"),
        (lambda t: t, {"interventions": {"b": range(3000)}}, "True or False"),
        (lambda t: t, {"method": "order", "assumptions": ["nonlinear"]}, "mean 'non-linear'"),
        (lambda t: t, {"method": "gradient", "bootstrap": 5}, "Only method='order'"),
    ],
)
def test_bad_input_is_named(spoil, options, message):
    with pytest.raises(pce.InputError, match=message):
        pce.discover(spoil(chain()), **options)
