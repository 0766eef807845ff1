"""The messy tables' faults and true effects, and how arrows on real tables are counted."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters import OURS
from benchmarks.chapters.leaderboard.figures import paired
from benchmarks.chapters.real_tables.experiment import Case, score, totals
from benchmarks.chapters.real_tables.recipes import PAIRS, QUICK
from benchmarks.datasets import tiered, tuebingen
from benchmarks.datasets.messy import MessyModel
from benchmarks.harness.results import Results
from benchmarks.harness.trials import Outcome, Trial

SIGNS = {
    "skew": lambda table: table.skew().max() > 2,
    "floors": lambda table: table.eq(0).mean().max() > 0.1,
    "rounding": lambda table: table.eq(table.round()).all().any(),
    "outliers": lambda table: ((table - table.mean()) / table.std()).abs().max().max() > 15,
}


@pytest.mark.parametrize("fault", SIGNS)
def test_a_fault_shows_only_where_it_is_asked_for(fault):
    assert SIGNS[fault](MessyModel(0, "ER1-15", [fault]).table(2000))
    assert not SIGNS[fault](MessyModel(0, "ER1-15", []).table(2000))


def test_an_intervention_moves_just_the_descendants():
    model = MessyModel(1, "ER2-8", ["skew", "changing spread"])
    for name in model.dag:
        moved = model.sample(50, do={name: model.sample(50)[name].median()}) != model.sample(50)
        assert set(moved.columns[moved.any()]) == {name} | nx.descendants(model.dag, name)


def test_pairs_are_read_with_their_direction_and_weight(tmp_path):
    (tmp_path / "pairmeta.txt").write_text("0001 2 2 1 1 0.5\n0002 1 3 4 4 0\n")
    (tmp_path / "pair.1.txt").write_text("C1\tC2\tC3\n1\t2\t*\n3\t4\t*\n")
    [(number, table, first_causes, weight)] = tuebingen.pairs(tmp_path)
    assert (number, first_causes, weight) == (1, False, 0.5)
    assert table.to_numpy().tolist() == [[1, 2], [3, 4]]


def test_only_columns_in_different_tiers_have_an_order(tmp_path):
    (tmp_path / tiered.TABLES["abalone"]).write_text("Whole\tRings\tDiam\n1\t2\t3\n4\t5\t7\n")
    (tmp_path / "abalone.knowledge.txt").write_text(
        "/knowledge\naddtemporal\n1 Rings\n2 WhW\n\nforbiddirect\nDiam Rings\n\nrequiredirect\n"
    )
    assert np.argwhere(tiered.tiered_table(tmp_path, "abalone")[1]).tolist() == [[1, 0]]


def test_arrows_are_counted_by_weight_and_an_undirected_edge_is_none():
    before, rows = np.eye(2, k=1, dtype=bool), []
    for graph, weight in [(before, 0.75), (before.T, 0.25), (before | before.T, 1)]:
        trial = Trial("", {}, {"part": PAIRS, "method": "m"}, 1)
        case = Case(PAIRS, "", pd.DataFrame(), before, weight)
        rows += score(trial, Outcome("ok", seconds=0, values={"graph": graph}), case).rows
    sums = totals(Results(pd.DataFrame(rows).assign(status="ok")), PAIRS).loc["m"]
    assert (sums.tables, sums.directed, sums.share) == (2, 1, 0.25)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"datasets": "sachs"}, "`datasets`"),
        ({"methods": "cam"}, "`methods` has no 'cam'"),
        ({"datasets": "tiers", "methods": "Empty graph"}, "Empty graph of `methods` runs on none"),
        ({"datasets": ["tiers", "Sachs"], "methods": "Empty graph"}, "runs on 'tiers'"),
        ({"methods": "CAM", "seeds": 3}, "`seeds` is for the simulated pairs"),
        ({"rows": [100, 200], "seeds": 1}, "`rows` has more sizes"),
    ],
)
def test_a_size_that_would_run_nothing_is_refused(sizes, message):
    with pytest.raises(ValueError, match=message):
        QUICK.with_changes(sizes, {})


def test_a_rival_is_compared_on_the_graphs_that_it_ran():
    rows = [(OURS, 0, 1), (OURS, 1, 9), ("slow", 0, 2)]
    trials = pd.DataFrame(rows, columns=["method", "seed", "shd"]).assign(graph="g")
    assert paired(trials, "shd").loc["slow"].iloc[:4].tolist() == [1, 1, 2, -1]
