"""Each strategy must give the true effect in linear models, whose covariances are known exactly."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pc_engine.graphs.graph import CausalGraph
from pc_engine.graphs.hidden import factorised, projected
from pc_engine.graphs.identification import Identification, drawn, with_hidden_nodes

NODES = 8


def ways(edges, hidden="u", given=""):
    graph = projected(CausalGraph.from_networkx(nx.DiGraph(edges.split())), hidden)
    return Identification(with_hidden_nodes(graph), "t", "y", frozenset(given))


def random_model(seed):
    """Return weights, their graph with some nodes hidden, and the covariance."""
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.uniform(0.5, 1.5, (NODES, NODES)) * (rng.random((NODES, NODES)) < 0.3), 1)
    weights[0, [4, 7]] = weights[4, 6] = weights[6, 7] = rng.uniform(0.5, 1.5)
    hidden = [node for node in (0, 1, 3, 5) if rng.random() < (0.3 if node else 0.7)]
    mixing = np.linalg.inv(np.eye(NODES) - weights)
    graph = projected(CausalGraph.from_networkx(nx.DiGraph(weights)), hidden)
    return mixing[4, 7], graph, mixing.T @ mixing


def slopes(covariance, outcome, causes, others):
    x = [*causes, *others]
    return np.linalg.solve(covariance[np.ix_(x, x)], covariance[x, outcome])[: len(causes)]


@settings(max_examples=300)
@given(seed=st.integers(0, 10**6))
def test_a_strategy_gives_the_true_effect_and_no_adjustment_set_is_missed(seed):
    truth, graph, covariance = random_model(seed)
    identification = Identification(with_hidden_nodes(graph), 4, 7)
    method, covariates, through = identification.strategy() or (None, (), ())
    if method == "adjustment":
        assert slopes(covariance, 7, [4], covariates) == pytest.approx(truth)
        return
    before = [node for node in graph.nodes if node < 4]
    for some in (some for size in range(5) for some in combinations(before, size)):
        assert slopes(covariance, 7, [4], some) != pytest.approx(truth, abs=1e-9)
    if method == "instrument":
        for z in through:
            reduced, first = (slopes(covariance, end, [z], covariates) for end in (7, 4))
            assert reduced / first == pytest.approx(truth)
    elif method == "front door":
        first = [slopes(covariance, m, [4], covariates)[0] for m in through]
        assert first @ slopes(covariance, 7, through, [4, *covariates]) == pytest.approx(truth)
    else:
        path, needed = identification.obstacles()
        assert (path[0], path[-1]) == (4, 7) and needed


@given(seed=st.integers(0, 10**6))
def test_the_fitted_dag_can_hold_the_joint_distribution(seed):
    _, graph, covariance = random_model(seed)
    dag = factorised(graph)
    for node in dag:
        rest = set(dag) - nx.descendants(dag, node) - {node, *dag.pred[node]}
        assert slopes(covariance, node, rest, dag.pred[node]) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("ut uz zy ty it py", ("adjustment", "zp", "")),
        ("ut uc vc vy ty", ("adjustment", "", "")),
        ("ut uy ty zt xz xy", ("instrument", "x", "z")),
        ("ut uy ty zt wt", ("instrument", "", "zw")),
        ("ut uy tm my tn ny", ("front door", "", "mn")),
        ("ut uy tm my xt xm xy", ("front door", "x", "m")),
        ("ut uy ty zt zy", None),
        ("ut uy tm my um", None),
        ("ut uy tm my ty", None),
    ],
)
def test_textbook_graphs(edges, expected):
    found = ways(edges, "uv" if "v" in edges else "u").strategy()
    assert found == (expected and (expected[0], *map(frozenset, expected[1:])))


def test_a_subgroup_on_a_collider_opens_a_path_that_is_named():
    identification = ways("ut uc vc vy ty", "uv", given="c")
    assert identification.strategy() is None
    path = identification.obstacles()[0]
    assert drawn(identification.dag, path) == "'t' ← 'u' → 'c' ← 'v' → 'y'"
