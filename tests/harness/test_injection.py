"""The second paper's data, protocols and scores."""

import io
import tarfile
from dataclasses import fields, replace
from inspect import signature
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.chapters.injection_real import trial as real_trial
from benchmarks.chapters.injection_real.folds import split
from benchmarks.chapters.injection_real.recipes import FLAWS
from benchmarks.chapters.injection_synthetic import trial as synthetic_trial
from benchmarks.chapters.injection_synthetic.experiment import runs
from benchmarks.chapters.injection_synthetic.recipes import PAPER, Group
from benchmarks.chapters.injection_synthetic.recovery import best_threshold, recovery
from benchmarks.chapters.injection_synthetic.reported import RECALLS
from benchmarks.datasets import tabular
from benchmarks.datasets.additive import LINKS, additive, known_edges
from benchmarks.harness.workspace import Workspace
from benchmarks.methods.castle_recipe import Recipe, edges_on_cycles, leak
from benchmarks.methods.castle_start import tensorflow_normal
from benchmarks.recipes import predictors
from pc_engine import CastleNetwork, CastleRegressor, Knowledge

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
    assert list(row.index[1:6]) == ["HouseAge", "AveRooms", "AveBedrms", "Population", "AveOccup"]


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
    assert many.sum() == clean["graph"].sum() // 2


@pytest.mark.parametrize(("nodes", "edges"), [(10, 29), (20, 73)])
def test_the_repeated_graph_is_the_one_behind_the_large_networks_published_recalls(nodes, edges):
    first, second = (additive(nodes, 5, 9, seed, repeated=True) for seed in (0, 1))
    assert first["graph"].sum() == edges and (first["graph"] == second["graph"]).all()
    assert (first["data"] != second["data"]).any()
    runs = RECALLS[(RECALLS.by == "nodes") & (RECALLS.value == nodes) & (RECALLS.recall % 1 > 0)]
    found = runs.recall * edges
    fitting = runs.series[(found - found.round()).abs() < 0.004].value_counts()
    assert fitting["Injected M=3"] >= 49 and fitting["Injected M=1"] <= 10  # Each has 50 at e = 5.


@given(seed=st.integers(0, 999))
def test_the_oracle_threshold_has_the_fewest_mismatches(seed):
    rng = np.random.default_rng(seed)
    weights, truth = rng.random((5, 5)).round(1), np.triu(rng.random((5, 5)) < 0.5, 1)
    wrong = [
        (CastleNetwork.edges(weights, tau) != truth).sum()
        for tau in [0, *weights[weights < weights.max()]]
    ]
    assert (CastleNetwork.edges(weights, best_threshold(weights, truth)) != truth).sum() == min(
        wrong
    )


def test_fair_scores_leave_the_given_edges_out():
    truth, known, found = np.zeros((3, 4, 4), dtype=bool)
    truth[[0, 1, 2], [1, 2, 3]] = known[0, 1] = found[[0, 1, 3, 0], [1, 2, 2, 3]] = True
    scores = [recovery(found, truth, known, credit) for credit in (True, False)]
    assert [(s["recall"], s["precision"]) for s in scores] == [(2 / 3, 1 / 2), (1 / 2, 1 / 3)]
    assert [s["rebased"] for s in scores] == [2 / 2, 1 / 2]
    assert edges_on_cycles(truth | np.eye(4, k=-2, dtype=bool) & (np.arange(4) == 0)) == 3


def test_a_leak_would_be_seen():
    network, rows = Recipe(size="small").network(3, [0]), np.ones((4, 3), "f4")
    assert leak(network, rows) == 0
    network.predict, network.allowed = network.members([0]).predict, ~network.allowed
    assert leak(network, rows) > 0


def table():
    rng = np.random.default_rng(0)
    x = rng.normal(5, 100, (600, 3))
    return np.column_stack([x, x[:, 0] + rng.normal(0, 30, 600) > 60]).astype("f4")


def folds(flaws, seed=0):
    own = {"table": table(), "rows": 500, "seed": seed}
    return own | {"classify": True, "balance": True, "flaws": flaws}


@pytest.mark.parametrize("flaws", [FLAWS, ()])
def test_only_the_authors_folds_leak_rows_and_stay_unscaled(flaws):
    data = split(**folds(flaws))
    shared = np.isin(data.test[:, 0], [*data.train[:, 0], *data.validation[:, 0]])
    assert shared.any() == bool(flaws) == (data.train[:, 0].std() > 1.01)
    assert (data.unseen == ~shared).all() and set(data.test[:, -1]) == {0, 1}


def test_five_seeds_test_each_row_once_and_the_authors_train_on_the_first_rows():
    rows, options = np.arange(200.0).reshape(100, 2), {"classify": False, "balance": False}
    splits = [split(rows, 20, seed, flaws=FLAWS, **options) for seed in range(5)]
    assert sorted(np.concatenate([own.test[:, 0] for own in splits])) == list(rows[:, 0])
    for own in splits:
        first = np.setdiff1d(rows[:, 0], own.test[:, 0])[:20]
        assert sorted([*own.train[:, 0], *own.validation[:, 0]]) == list(first)
    assert split(rows, 20, 0, flaws=["unscaled"], **options).train.max() > 100


@pytest.mark.parametrize("flaws", [FLAWS, ()])
def test_test_rows_steer_training_only_under_the_authors_protocol(monkeypatch, flaws):
    data, seen, fit = split(**folds(flaws)), [], CastleNetwork.fit

    def watched(self, rows, stop, **options):
        seen.append(np.array_equal(stop, data.test))
        return fit(self, rows, stop, **options)

    monkeypatch.setattr(CastleNetwork, "fit", watched)
    rules, recipe = np.triu(np.ones((4, 4), dtype=bool), 1), {"size": "small", "epochs": 3}
    thresholds = {"Injected": 0.01} if flaws else {}
    found = real_trial.castle(folds(flaws), recipe, thresholds, {"Partial": rules})
    assert any(seen) == bool(flaws)
    assert (found["Refined/graph"] == found["Injected/graph"] & rules).all()
    assert 0 <= found["Injected/auc"] <= 1 and not found["Injected/leak"]


def test_the_stream_is_tensorflows():
    """The values are those in the documentation of `tf.random.normal`."""
    expected = [-1.3768897, -0.01258316, -0.169515, 1.0824056]
    assert tensorflow_normal(4, 5, 1) == pytest.approx(expected, abs=1e-6)
    assert stats.kstest(tensorflow_normal(5001, 0, 0), "norm").pvalue > 0.01


def test_the_authors_sub_networks_start_alike_with_the_target_first():
    first, _, shared, _, head, _ = (x[0] for x in Recipe(size="small").network(3, [7]).layers())
    stream = tensorflow_normal(27, 7, 7).reshape(3, 9)
    np.testing.assert_allclose(first[:, 0, 2], 0.01 * stream[0], rtol=1e-6)
    np.testing.assert_allclose(first[:, 2, 0], 0.01 * stream[1], rtol=1e-6)
    np.testing.assert_array_equal(first[:, 0, 2], first[:, 1, 2])
    assert not first[:, range(3), range(3)].any() and np.allclose(head, stream[0][:, None])
    released = Recipe(size="small", start="released").network(3, [7]).layers()[2][0]
    assert np.allclose(released[:, 0], stream[0]) and not np.allclose(shared[:, 0], stream[0])


def differences(first, second):
    """Return the fields in which two steps, or their networks, differ."""
    first, second = (vars(step) | vars(step.network) | {"network": 0} for step in (first, second))
    return [name for name in first if first[name] != second[name]]


@pytest.mark.parametrize("profile", ["quick", "full", "paper"])
def test_each_step_changes_one_more_choice_and_the_last_is_the_authors_code(profile):
    synthetic, real = (Workspace(profile).standard(f"injection_{n}") for n in ("synthetic", "real"))
    for steps in ([*synthetic.choices.values()], [*real.choices.variants.values()]):
        assert all(len(differences(*pair)) == 1 for pair in pairwise(steps))
        assert len(set(steps)) == len(steps)
    *_, last = synthetic.choices.values()
    assert (last.network, last.link, last.head_start) == (
        synthetic.groups[0].network,
        "released",
        True,
    )
    *_, last = real.choices.variants.values()
    assert (last.network, last.flaws) == (real.network, FLAWS)


@pytest.mark.parametrize(
    ("recipe", "taker"),
    [
        (predictors.SeededNetwork, Recipe),
        (predictors.Castle, CastleRegressor),
        (predictors.Knowledge, Knowledge),
    ],
)
def test_a_recipe_lists_every_option(recipe, taker):
    taken = signature(taker).parameters.keys() - {"random_state"}
    assert {field.name for field in fields(recipe)} == taken


@pytest.mark.parametrize(
    ("chapter", "sizes", "entry", "named"),
    [
        ("synthetic", {"degrees": [3]}, {}, "`degrees`"),
        ("synthetic", {"rows_per_node": [0]}, {}, "`rows_per_node`"),
        ("real", {"datasets": ["Adult"]}, {}, "`datasets`"),
        ("real", {"rows": [1000]}, {}, "at most 500 on boston"),
        ("real", {"methods": ["Injected"]}, {}, "`methods` has no 'Injected'"),
        ("real", {}, {"only": ["census"]}, "`only`"),
        ("real", {}, {"only": []}, "`only`"),
        ("real", {}, {"grid": {"epochs": [1, 2]}}, "`grid`"),
        ("real", {}, {"options": {"epoch": 1}}, "`epoch` is an unknown key"),
        ("real", {"methods": ["Mine"], "datasets": ["adult"]}, {"only": ["boston"]}, "`only`"),
        ("survival", {"methods": ["Mine"]}, {"only": ["boston"]}, "`methods` has no 'Mine'"),
        ("survival", {}, {"known": 2}, "known"),
        ("survival", {"nodes": 30, "rows": 30}, {}, "`rows`"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(chapter, sizes, entry, named):
    added = {"predictors": {"Mine": {"adapter": "castle"} | entry}} if entry else {}
    with pytest.raises(ValueError, match=named):
        Workspace("quick").standard(f"injection_{chapter}").with_changes(sizes, added)


@pytest.mark.parametrize("sizes", [[1, 2], [1, 2, 3], [1, 2, 3, 4, 5]])
def test_runs_in_turn_meet_each_cell_of_the_grid_once(sizes):
    group = Group(rows_per_node=sizes, at="in turn", seeds=len(sizes))
    cells = [(run.degree, run.samples) for run in runs(PAPER, [group, replace(group, known=())])]
    assert sorted(cells) == [(degree, size) for degree in (1, 2, 5) for size in sizes]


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
    recipe, source = {"size": "small", "epochs": 2}, {"nodes": 4, "degree": 1, "seed": 0}
    real = real_trial.castle(folds(()), recipe, {}, {})
    synthetic = synthetic_trial.arms(source, 64, 32, recipe, [], [0], head_start=False)
    estimator = CastleRegressor(hidden=[4], epochs=2).fit(table()[:, :-1], table()[:, -1])
    taus = real["Injected/threshold"], synthetic["fair 0/threshold"], estimator.threshold_
    assert taus == (2, 3, 3)
    assert len(offered) == 3 and all((graphs == only_edge).all() for graphs in offered)
