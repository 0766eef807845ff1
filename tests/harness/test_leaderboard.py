"""The leaderboard's data, its scores, and what may choose a rival's options."""

import json
from dataclasses import replace
from importlib import import_module
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from benchmarks import datasets
from benchmarks.chapters.leaderboard import experiment, protocol
from benchmarks.chapters.leaderboard.recipes import Settings
from benchmarks.datasets import networks, regimes, sachs
from benchmarks.datasets.random_graphs import linear
from benchmarks.datasets.regimes import Regime
from benchmarks.harness import running
from benchmarks.harness.grids import describe, points
from benchmarks.harness.record import Record
from benchmarks.harness.workspace import ROOT, Workspace
from benchmarks.metrics.graphs import direction_scores
from benchmarks.recipes.discovery import Cam, DiscoveryMethod, Flop

FULL = Workspace("full")
SETTINGS = FULL.settings("leaderboard")
TUNED = [name for name in SETTINGS.recipes if protocol.status(SETTINGS, name) == protocol.TUNED]
SMALL = Regime(source="linear", graphs=["ER1-6"])


@pytest.fixture(scope="module")
def recorded():
    return Record.load(FULL.reference / "leaderboard").results()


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


def small(recipes, tuning_seeds, regime=SMALL):
    sizes = {"limit": 60, "seeds": 2, "tuning_seeds": tuning_seeds}
    return Settings(**sizes, datasets={"small": regime}, recipes=recipes).with_changes({}, {})


def test_a_rival_gets_the_options_that_won_on_other_seeds(scratch, in_this_process):
    flop = {"FLOP": DiscoveryMethod.of(Flop(restarts=0), grid={"penalty": [1e4, 2, 1e-3]})}
    run = running.Run("leaderboard", scratch, settings=small(flop, [7]))
    results = running.complete([run], running.queue_for(scratch))["leaderboard"]
    assert set(results.select(part="main").options) == {"restarts = 0, penalty = 2"}
    assert set(results.select(part="tuning").seed) == {7}
    with pytest.raises(ValueError, match="tuning seeds"):
        small(flop, [1])


def test_a_methods_own_tuning_seeds_are_not_reported_in_any_regime(scratch):
    flop = DiscoveryMethod.of(Flop(restarts=0), grid={"penalty": [1, 2]})
    settings = small({"one": flop, "two": replace(flop, tuning_seeds=[5, 6])}, [7])
    labels = [job.trial.labels for job in experiment.tuning(settings, scratch)]
    assert {(each["method"], each["seed"]) for each in labels} == {
        ("one", 7),
        ("two", 5),
        ("two", 6),
    }
    with pytest.raises(ValueError, match="tuning seeds"):
        small(settings.recipes, [7], replace(SMALL, seeds=6))


def test_a_table_with_a_constant_column_tunes_nothing(scratch):
    cam = {"CAM": DiscoveryMethod.of(Cam(), grid={"knots": [2, 5]})}
    settings = small(cam, [101, 102], Regime(source="messy", rows=400, graphs=["ER2-10"]))
    assert {job.trial.labels["seed"] for job in experiment.tuning(settings, scratch)} == {101}


@pytest.mark.parametrize("method", TUNED)
def test_a_rival_that_is_called_tuned_ran_its_grid_and_used_the_winner(recorded, method):
    main = recorded.select(part="main", method=method)
    assert len(main)
    for regime, reported in main.groupby("setting"):
        source = SETTINGS.tuned_on(regime)
        tried = recorded.select(part="tuning", method=method, setting=source)
        grid = {describe(p): p for p in points(protocol.grid_in(SETTINGS, method, regime))}
        assert len(grid) > 1 and set(tried.options) == set(grid), regime
        assert set(tried.status) == {"ok"}, regime  # Or failures would choose the winner.
        assert set(tried.seed).isdisjoint(recorded.select(part="main").seed)
        wrong = (tried.shd + tried.class_shd).groupby(tried.options).mean()
        winner = grid[wrong[list(grid)].idxmin()]
        fixed = SETTINGS.recipes[method].options
        assert set(reported.options) == {describe(fixed | winner)}, regime


def test_every_published_rival_but_the_papers_own_is_tuned():
    assert set(SETTINGS.recipes) - set(TUNED) == {
        "pc-engine",
        "No assumptions",
        "Ours, with equal noise",
        "PC graph",
        "Empty graph",
    }


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ({}, protocol.UNTUNED),
        ({"options": {"k": 1}}, protocol.UNTUNED),
        ({"grid": {"k": [1]}, "only": ["raw"]}, protocol.UNTUNED),
        ({"grid": {"k": [1, 2]}, "tuning_seeds": []}, protocol.UNTUNED),
        ({"grid": {"k": [1, 2]}, "only": ["light tunnel"]}, protocol.UNTUNED),  # Not its lender.
        ({"grid": {"k": [1]}}, protocol.PARTLY),  # Over the messy tables' columns alone.
        ({"grid": {"k": [1, 2]}}, protocol.TUNED),
        ({"nothing_to_tune": True}, protocol.NOTHING),
    ],
)
def test_an_added_method_is_called_tuned_only_if_it_is(entry, status):
    settings = replace(SETTINGS, recipes={"Added": DiscoveryMethod(adapter="added", **entry)})
    assert protocol.who_is_tuned(settings) == f"- **{status}:** Added."
    assert protocol.tuning_table(settings).tuning.tolist() == [status]


def test_a_method_with_nothing_to_tune_takes_no_option():
    for entry in SETTINGS.recipes.values():
        if entry.nothing_to_tune:
            discover = import_module(f"benchmarks.methods.{entry.adapter}").discover
            assert list(signature(discover).parameters) == ["table", "seed"]


@pytest.mark.parametrize("name", SETTINGS.datasets)
def test_a_regime_has_the_sizes_that_the_page_gives(recorded, real_data, name):
    regime = SETTINGS.datasets[name]
    ours = recorded.select(part="main", method="pc-engine", setting=name)
    assert protocol.size(SETTINGS, name).startswith(f"{len(ours)} table")
    data = real_data(*{regime.source} & {*regimes.REAL})
    assert regimes.shapes(regime, SETTINGS.rows) == [
        case.table.shape for *_, case in regimes.cases(regime, SETTINGS.rows, [0], data)
    ]


def test_a_regime_alone_is_still_tuned_on_its_lender(scratch):
    settings = FULL.settings("leaderboard", regimes="Sachs, pooled", methods="FLOP")
    labels = [job.trial.labels for job in experiment.tuning(settings, scratch)]
    assert {(each["method"], each["setting"]) for each in labels} == {("FLOP", "non-linear")}


def test_a_slow_rival_runs_on_all_the_seeds_that_are_asked_for():
    assert SETTINGS.seeds_in("raw", "DAGMA") == range(1)
    assert FULL.settings("leaderboard", seeds=3).seeds_in("raw", "DAGMA") == range(3)


@pytest.mark.parametrize(
    ("sizes", "added", "message"),
    [
        ({"regimes": "mesy"}, {}, "`regimes` has no 'mesy'"),
        ({"methods": "flop"}, {}, "`methods` has no 'flop'"),
        ({"regimes": "raw", "methods": "CAM"}, {}, "runs in the regime 'raw'"),
        ({"regimes": "raw", "methods": ["FLOP", "CAM"]}, {}, "CAM of `methods` runs in none"),
        ({"regimes": "messy", "rows": 300}, {}, "`rows` sets nothing"),
        ({"regimes": "light tunnel", "seeds": 3}, {}, "`seeds` sets nothing"),
        ({"seeds": 101}, {}, "tuning seeds"),
        ({}, {"discovery": {"adapter": "empty", "only": ["mesy"]}}, "`only` of Mine is"),
        ({}, {"datasets": {"source": "sprinkle"}}, "no data set benchmarks/datasets/sprinkle.py"),
        ({}, {"datasets": {"source": "sachs", "sedes": 1}}, "sedes` is an unknown key"),
        ({}, {"datasets": {"source": "sachs", "rows": 100}}, "`rows` is an unknown key"),
        ({}, {"datasets": {"source": "sachs", "tuned_on": "mesy"}}, "`tuned_on` of Mine has no"),
        ({}, {"datasets": {"source": "linear"}}, "needs `graphs`"),
        ({}, {"datasets": {"source": "linear", "graphs": ["ER2"]}}, "no graph 'ER2'"),
    ],
)
def test_a_setting_that_would_run_something_else_is_refused(sizes, added, message):
    with pytest.raises(ValueError, match=message):
        SETTINGS.with_changes(sizes, {kind: {"Mine": entry} for kind, entry in added.items()})


def test_an_added_data_set_gets_its_options_and_no_others(monkeypatch):
    monkeypatch.setattr(datasets, "__path__", [*datasets.__path__, str(ROOT / "examples/added")])

    def added(**options):
        entry = {"source": "sprinkler", "options": options, "raw": True, "seeds": 1}
        return SETTINGS.with_changes({}, {"datasets": {"Mine": entry}})

    settings = added(rows=500)
    [(*_, case)] = regimes.cases(settings.datasets["Mine"], 2000, settings.seeds_in("Mine"), Path())
    assert case.table.shape == (500, 3) and case.table.wet.std() > 1.5
    with pytest.raises(ValueError, match="`row` is an unknown key"):
        added(row=500)


def test_no_two_regimes_read_alike():
    assert not protocol.regime_table(SETTINGS).duplicated().any()


def test_a_regime_whose_lender_is_absent_tunes_nothing():
    settings = replace(SETTINGS, datasets={"Added": Regime(source="added")})
    assert "Tuned" not in protocol.who_is_tuned(settings) and not protocol.who_borrows(settings)
    assert protocol.regime_table(settings).size == 1


@pytest.mark.parametrize("method", ["FLOP", "DirectLiNGAM", "CAM", "SCORE"])
def test_a_rival_on_real_tables_has_the_options_that_won_on_messy_ones(recorded, method):
    entry = FULL.settings("real_tables").recipes[method]
    parameters = signature(import_module(f"benchmarks.methods.{entry.adapter}").discover)
    options = {name: own.default for name, own in parameters.parameters.items()} | entry.options
    won = recorded.select(part="main", setting="messy", method=method).options.iloc[0].split(", ")
    assert set(won) <= {describe({name: value}) for name, value in options.items()}
