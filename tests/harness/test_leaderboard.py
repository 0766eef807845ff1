"""The leaderboard's data, its scores, and what may choose a rival's options."""

import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.datasets import networks, sachs
from benchmarks.datasets.random_graphs import linear
from benchmarks.harness import running
from benchmarks.metrics.graphs import direction_scores


def test_a_bnlearn_model_is_sampled_with_its_variances(tmp_path):
    cpds = {
        "b": {"parents": ["a"], "coefficients": {"a": [2]}, "variance": [9]},
        "a": {"parents": [], "coefficients": {}, "variance": [4]},
    }
    (tmp_path / "m.json").write_text(json.dumps({"nodes": list(cpds), "cpds": cpds}))
    table, graph = networks.gaussian_network(tmp_path / "m.json", 50_000, 0)
    np.testing.assert_allclose(table.cov(), [[25, 8], [8, 4]], rtol=0.03)
    assert graph.tolist() == [[False, False], [True, False]]


def test_the_known_graphs_have_their_published_sizes():
    graph = networks.tunnel_graph()
    assert (len(graph), len(graph.edges), len(sachs.targets())) == (20, 39, 7466)


@pytest.mark.parametrize("noise", ["equal", "unequal", "non-Gaussian"])
def test_each_regime_has_its_noise(noise):
    data = linear("ER0", 8, 5000, 0, noise)["data"]
    assert (np.ptp(data.std(axis=0)) < 0.1) == (noise == "equal")
    assert (stats.normaltest(data).pvalue.max() < 1e-9) == (noise == "non-Gaussian")
    confounded = linear("ER0", 8, 5000, 0, noise, hidden=1)
    assert (np.abs(np.corrcoef(confounded["data"].T)) > 0.06).sum() == 8 + 6
    assert not confounded["graph"].any()


def test_an_undirected_edge_earns_no_direction():
    truth = np.eye(3, k=1, dtype=bool)
    found = truth | (truth.T & (np.arange(3) == 0))
    scores = direction_scores(truth, {"graph": found, "dag": truth})
    counts = {"forwards": 1, "backwards": 0}
    assert scores == {"directed_f1": 0.5, "open": 1, "chosen_f1": 1, "class_shd": 0} | counts
    assert direction_scores(truth, {"graph": truth.T})["backwards"] == 2


def test_a_rival_gets_the_options_that_won_on_other_seeds(scratch, in_this_process):
    def run(tuning_seeds):
        flop = {"adapter": "flop", "options": {"restarts": 0}, "grid": {"penalty": [1e4, 2, 1e-3]}}
        settings = {
            "limit": 60,
            "seeds": 2,
            "tuning_seeds": tuning_seeds,
            "methods": {"FLOP": flop},
        }
        settings["regimes"] = {"small": {"source": "linear", "graphs": ["ER1-6"]}}
        (scratch.root / "params.yaml").unlink()
        (scratch.root / "params.yaml").write_text(json.dumps({"quick": {"leaderboard": settings}}))
        return running.run("leaderboard", scratch)

    results = run([7])
    assert set(results.select(part="main").options) == {"restarts = 0, penalty = 2"}
    assert set(results.select(part="tuning").seed) == {7}
    with pytest.raises(ValueError, match="tuning seeds"):
        run([1])
