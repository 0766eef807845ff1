import numpy as np
import pytest
from castle.metrics import MetricsDAG
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.utils.DAG2CPDAG import dag2cpdag
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from benchmarks.datasets.random_graphs import as_table, random_dag
from benchmarks.datasets.scms import SCM, draw
from benchmarks.metrics.graphs import edge_scores, equivalence_class, graph_scores, varsortability
from benchmarks.metrics.queries import Scorer, mmd

dags = st.builds(
    lambda kind, seed: random_dag(kind, 7, np.random.default_rng(seed)),
    st.sampled_from(["ER1", "ER2", "SF2"]),
    st.integers(0, 9999),
)
CHAIN = np.eye(3, k=1, dtype=bool)


@given(dags, dags)
def test_edge_scores_agree_with_gcastle(truth, found):
    theirs = MetricsDAG(found.astype(int), truth.astype(int)).metrics
    theirs["f1"] = np.nan_to_num(theirs["F1"])
    ours = edge_scores(truth, found)
    assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=1e-3)


@given(dags)
def test_the_equivalence_class_agrees_with_causal_learn(dag):
    graph = Dag(nodes := [GraphNode(str(i)) for i in range(len(dag))])
    for i, j in np.argwhere(dag):
        graph.add_directed_edge(nodes[i], nodes[j])
    np.testing.assert_array_equal(equivalence_class(dag), dag2cpdag(graph).graph == -1)


def test_meeks_third_rule():
    dag = np.zeros((4, 4), dtype=bool)
    dag[[0, 0, 0, 1, 2], [1, 2, 3, 3, 3]] = True
    assert np.argwhere(equivalence_class(dag) & ~dag).tolist() == [[1, 0], [2, 0]]


def test_a_reversal_costs_one_and_an_open_edge_nothing():
    backwards, open_ = graph_scores(CHAIN, CHAIN.T), graph_scores(CHAIN, CHAIN | CHAIN.T)
    assert [backwards[name] for name in ("shd", "f1", "class_shd", "aid")] == [2, 0, 0, 1]
    assert [open_[name] for name in ("shd", "f1", "nnz", "class_shd")] == [0, 1, 2, 0]
    assert graph_scores(CHAIN, CHAIN)["aid"] == 0
    assert graph_scores(CHAIN, np.zeros_like(CHAIN))["shd"] == 2
    assert np.isnan(graph_scores(CHAIN, CHAIN | np.eye(3, k=-2, dtype=bool))["aid"])


@pytest.mark.parametrize(("sd", "expected"), [([1, 2, 3], 1), ([1, 3, 2], 2 / 3), ([1, 1, 1], 0.5)])
def test_varsortability(sd, expected):
    assert varsortability(np.outer([-1, 1], sd), CHAIN) == pytest.approx(expected)


def test_mmd_is_its_definition():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 3)), rng.normal(1, 2, (30, 3))
    pooled = np.vstack([x, y])
    bandwidth, distances = pdist(pooled, "sqeuclidean").mean(), cdist(pooled, pooled, "sqeuclidean")
    kernel = sum(np.exp(-distances / (c * bandwidth)) for c in (0.25, 0.5, 1, 2, 4))
    signs = np.repeat([1, -1], 30) / 30
    assert mmd(x, y) == pytest.approx(signs @ kernel @ signs)


def test_a_known_error_gets_its_score():
    data = draw("collider", True, 0, {"rows": 500, "test_rows": 1500})
    train, test = as_table(data["train"]), as_table(data["test"])
    truth = SCM("collider", True, data["weights"], data["mean"], data["sd"])
    scorer = Scorer(truth, train, test, 0)
    floor = scorer.scores(truth, [1])
    assert floor["cf_mse"] == floor["noise_mae"] == 0 < floor["do_mmd"] < 1

    shifted = SCM(
        "collider", True, truth.weights, truth.mean + np.eye(3)[2] * train.X3.std(), truth.sd
    )
    assert scorer.interventional(shifted, "X1", 0)["do_meane"] == pytest.approx(100, rel=0.2)
    steeper = SCM("collider", True, 2 * truth.weights, truth.mean, truth.sd)
    error = 100 * 0.25 * (train.X2.mean() - test.X2).abs().mean() / train.X3.std()
    assert scorer.counterfactual(steeper, "X2", 0)["cf_mse"] == pytest.approx(error)
