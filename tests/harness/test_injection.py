"""The second paper's data, protocols and scores."""

import io
import tarfile

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.chapters.injection_synthetic import trial as synthetic_trial
from pc_engine import CastleNetwork, CastleRegressor
from benchmarks.datasets import tabular
from benchmarks.datasets.additive import LINKS, additive, known_edges
from benchmarks.chapters.injection_real import trial as real_trial
from benchmarks.chapters.injection_real.folds import FLAWS, nested
from benchmarks.methods.castle_recipe import Recipe, edges_on_cycles, leak
from benchmarks.chapters.injection_synthetic.recovery import best_threshold, recovery

ADULT = (
    "age workclass fnlwgt education education-num marital-status occupation relationship race sex "
    "capital-gain capital-loss hours-per-week native-country income"
)


def test_adults_rules_leave_116_edges():
    columns = ADULT.split()
    assert tabular.adult_rules(columns).constraints(columns).allowed.sum() == 116


def test_californias_archive_gives_scikit_learns_columns(tmp_path):
    line = b"-122.23,37.88,41,880,129,322,126,8.3252,452600\n"
    with tarfile.open(tmp_path / "5976036", "w:gz") as archive:
        member = tarfile.TarInfo("CaliforniaHousing/cal_housing.data")
        member.size = len(line)
        archive.addfile(member, io.BytesIO(line))
    row = tabular.california(tmp_path).iloc[0]
    expected = {"AveRooms": 6.984127, "AveOccup": 2.555556, "MedHouseVal": 4.526}
    assert row[list(expected)].to_dict() == pytest.approx(expected) and len(row) == 9


def test_the_generator_follows_its_graph():
    clean, noisy = (additive(10, 2, 5000, 3, "sigmoid", noise) for noise in (0, 0.2))
    assert nx.is_directed_acyclic_graph(nx.DiGraph(clean["graph"])) and clean["graph"][:, -1].any()
    np.testing.assert_array_equal(noisy["graph"], np.pad(clean["graph"], (2, 0)))
    assert np.abs(np.corrcoef(noisy["data"].T)[:2, 2:]).max() < 0.05
    roots = ~clean["graph"].any(axis=0)  # Standardising leaves these as they were.
    child = np.flatnonzero(~roots & ~clean["graph"][~roots].any(axis=0))[0]
    signal = LINKS["sigmoid"](clean["data"][:, clean["graph"][:, child]]).sum(axis=1)
    expected = signal.std() / np.sqrt(signal.var() + 1)
    assert np.corrcoef(signal, clean["data"][:, child])[0, 1] == pytest.approx(expected, abs=0.04)
    assert (additive(10, 2, 9, 4)["graph"] != clean["graph"]).any()
    few, many = (known_edges(clean["graph"], share, 0) for share in (0.2, 0.5))
    assert (few <= many).all() and (many <= clean["graph"]).all()
    assert many.sum() == round(clean["graph"].sum() / 2)


@given(seed=st.integers(0, 999))
def test_the_oracle_threshold_has_the_fewest_mismatches(seed):
    rng = np.random.default_rng(seed)
    weights, truth = rng.random((5, 5)), np.triu(rng.random((5, 5)) < 0.5, 1)
    wrong = [(CastleNetwork.edges(weights, tau) != truth).sum() for tau in [0, *weights.flat]]
    assert (CastleNetwork.edges(weights, best_threshold(weights, truth)) != truth).sum() == min(
        wrong
    )


def test_fair_scores_leave_the_given_edges_out():
    truth, known, found = np.zeros((3, 4, 4), dtype=bool)
    truth[[0, 1, 2], [1, 2, 3]] = known[0, 1] = found[[0, 1, 3, 0], [1, 2, 2, 3]] = True
    scores = [recovery(found, truth, known, credit) for credit in (True, False)]
    assert [(s["recall"], s["precision"]) for s in scores] == [(2 / 3, 1 / 2), (1 / 2, 1 / 3)]
    assert edges_on_cycles(truth | np.eye(4, k=-2, dtype=bool) & (np.arange(4) == 0)) == 3


def test_a_leak_would_be_seen():
    network, rows = Recipe(size="small").network(3, [0]), np.ones((1, 4, 3), "f4")
    assert leak(network, rows) == 0
    network.predict, network.allowed = network.members([0]).predict, ~network.allowed
    assert leak(network, rows) > 0


def table():
    rng = np.random.default_rng(0)
    x = rng.normal(5, 100, (600, 3))
    return np.column_stack([x, x[:, 0] + rng.normal(0, 30, 600) > 60]).astype("f4")


def folds(flaws):
    return {"table": table(), "rows": 500, "classify": True, "balance": True, "flaws": flaws} | {
        "outer": 2,
        "inner": 2,
    }


@pytest.mark.parametrize("flaws", [FLAWS, ()])
def test_only_the_published_folds_leak_rows_and_stay_unscaled(flaws):
    data = nested(**folds(flaws))
    shared = set(data.train[0, :, 0]) & {*data.test[0, :, 0], *data.validation[0, :, 0]}
    assert bool(shared) == bool(flaws) == (data.train[0, :, 0].std() > 1.01)
    assert set(data.test[..., -1].flat) == {0, 1}


@pytest.mark.parametrize("flaws", [FLAWS, ()])
def test_test_rows_steer_training_only_as_published(monkeypatch, flaws):
    data, seen, fit = nested(**folds(flaws)), [], CastleNetwork.fit

    def watched(self, rows, stop, **options):
        seen.append(np.array_equal(stop[0], data.test[0]))
        return fit(self, rows, stop, **options)

    monkeypatch.setattr(CastleNetwork, "fit", watched)
    rules = np.triu(np.ones((4, 4), dtype=bool), 1)
    found = real_trial.castle(folds(flaws), {"size": "small", "epochs": 3}, 0.01, [0.5, 1], rules)
    assert any(seen) == bool(flaws)
    assert (found["Refined/graph"] == found["Injected/graph"] & rules).all()
    assert found["Injected/score"].shape == (4,) and not found["Injected/leak"].any()


def test_the_trials_and_the_estimators_share_the_librarys_algorithm_2(monkeypatch):
    """With the library's three steps replaced, each caller reports what the replacements gave."""
    only_edge, refine = np.arange(16).reshape(4, 4) == 1, CastleNetwork.refine
    offered = []

    def thresholds(self, shares):
        return np.outer(np.arange(len(shares), 0, -1), np.ones(len(self)))

    def edges(weights, threshold):
        return np.broadcast_to(only_edge, (*np.shape(threshold), 4, 4))

    def choose_the_second(self, graphs, *rows, **options):
        offered.append(np.array(graphs))
        candidates, chosen = refine(self, graphs, *rows, **options)
        return candidates, np.ones_like(chosen)

    monkeypatch.setattr(CastleNetwork, "thresholds", thresholds)
    monkeypatch.setattr(CastleNetwork, "edges", staticmethod(edges))
    monkeypatch.setattr(CastleNetwork, "refine", choose_the_second)
    recipe, source = {"size": "small", "epochs": 2}, {"nodes": 4, "degree": 1}
    real = real_trial.castle(folds(()), recipe, 0.01, [0.1, 0.2, 0.5, 1], None)
    synthetic = synthetic_trial.arms(source, 64, 32, {}, [0, 1], recipe)
    estimator = CastleRegressor(hidden=[4], epochs=2).fit(table()[:, :-1], table()[:, -1])
    assert {*real["Injected/threshold"], *synthetic["Control/threshold"], estimator.threshold_} == {
        3
    }
    assert len(offered) == 3 and all((graphs == only_edge).all() for graphs in offered)
