"""The margins on finding graphs, worked by hand from Tables 2 and 4."""

import numpy as np
import pandas as pd
import pytest
import torch

from benchmarks.chapters.discovery import claims
from benchmarks.chapters.discovery.recipes import FULL, OPEN_SETTINGS
from benchmarks.chapters.discovery.stated import SEARCH
from benchmarks.datasets.random_graphs import as_table, linear_gaussian
from benchmarks.harness.grids import points
from benchmarks.harness.pages import specifications
from benchmarks.harness.pages.audit import audit
from benchmarks.harness.results import Results
from benchmarks.harness.workspace import Workspace
from benchmarks.methods import pc_graph

# The PC graph's SHD in the twelve settings.
SHD = [0.8, 1.4, 0.6, 8.8, 6.8, 6.2, 0.7, 3.5, 0.6, 7.2, 5.4, 5.6]
DEVIATIONS = [0.45, 0.89, 0.89, 3.11, 1.48, 3.83, 2.21, 3.78, 0.55, 4.55, 7.4, 5.5]


def test_the_margin_is_three_deviations_of_the_mean_over_the_settings_that_ran(recorded):
    runs = claims.searches(recorded("discovery"))
    every, one = (claims.table_2(Results(own)) for own in (runs, runs[runs.setting == "ER2-15"]))
    assert every.cells[0].margin == pytest.approx(
        np.mean(SHD) + 3 * np.linalg.norm(DEVIATIONS) / 12
    )
    assert one.cells[0].margin == pytest.approx(8.8 + 3 * 3.11)


def test_the_lead_must_be_half_of_the_papers(recorded):
    notears = [1.2, 4, 2, 9.8, 8.8, 9.4, 3, 5.4, 1.4, 13.2, 12.8, 22.8]
    cell, *_ = claims.baselines(Results(claims.contests(recorded("discovery")))).cells
    assert cell.floor == pytest.approx((np.mean(notears) - np.mean(SHD)) / 2)


def test_the_sample_of_readings_moves_only_open_settings_and_has_each_value():
    tried = pd.DataFrame(reading.options for reading in FULL.readings.values())
    tried = tried.loc[:, tried.nunique() > 1]
    assert {name: sorted(set(values)) for name, values in tried.items()} == OPEN_SETTINGS
    assert not any(SEARCH[name].text for name in tried)


@pytest.mark.parametrize("claim", claims.CLAIMS, ids=lambda claim: claim.id)
def test_the_two_recipes_meet_the_same_graphs_and_rivals_and_change_nothing(recorded, claim):
    results, labels = recorded("discovery"), ["method", "setting", "seed"]
    stated, best = (own.runs(results).set_index(labels).trial for own in claim.readings.values())
    assert sorted(stated.index) == sorted(best.index) and len(best) >= 60
    same = stated.sort_index() == best.sort_index()
    assert same.to_list() == [method != "PC graph" for method, *_ in same.index]
    sources = {row.source for own in claim.readings.values() for row in own.recipe(results)}
    assert sources == {"stated", "open"}


def test_a_summed_energy_is_autograds():
    table = as_table(linear_gaussian("ER2", 6, 200, 0)["data"])
    x, weights = torch.tensor((table - table.mean()).to_numpy()), torch.zeros(6, 6).double()
    optimizer = torch.optim.AdamW([weights.requires_grad_()], 5e-3, weight_decay=1e-4)
    for _ in range(300):
        a = weights * (1 - torch.eye(6))
        priors = 5e-6 * a.abs().sum() + 200 * torch.matrix_exp(a * a).trace()
        optimizer.zero_grad()
        ((x - x @ a).square().sum() / 2 + priors).backward()
        optimizer.step()
    summed, mean = (
        pc_graph.discover(table, 0, 300, summed=summed, batch_size=200)["weights"]
        for summed in (True, False)
    )
    np.testing.assert_allclose(summed, weights.detach(), atol=1e-4)
    assert np.abs(mean - summed).max() > 0.1


def test_the_judged_graph_is_all_that_passes_the_threshold():
    table = as_table(linear_gaussian("ER2", 9, 200, 0)["data"])
    first = {"steps": 1, "start": "1/√nodes", "threshold": 0.1}
    kept, cut = (pc_graph.discover(table, 0, keeps_cycles=own, **first) for own in (True, False))
    assert np.abs(kept["weights"]).max() == pytest.approx(1 / 3, abs=0.02)
    assert (kept["graph"] == (np.abs(kept["weights"]) > 0.1)).all()
    assert cut["graph"].sum() < kept["graph"].sum()


def test_a_curve_orders_its_readings_and_names_the_setting_that_decides():
    tried = pd.DataFrame(points({"idle": [0, 1, 2], "decisive": [False, True]}))
    tried["error"] = 10.0 - 8 * tried.decisive
    assert specifications.influence(tried).to_dict() == pytest.approx({"decisive": 1, "idle": 0})
    audit(*(plot := specifications.curve(tried, 4, "SHD")))
    assert set(plot.table.query("choice == 'decisive: True'")["rank"]) == {1, 2, 3}


@pytest.mark.parametrize(
    ("chapter", "sizes", "message"),
    [
        ("discovery", {"graphs": "ER4", "nodes": 8}, "ER4 in `graphs` needs 9 `nodes`"),
        ("discovery", {"graphs": "SF10"}, "SF10 in `graphs` needs 11 `nodes`"),
        ("discovery", {"nodes": 10, "rows": 15}, "`rows` must be more than the 20"),
        ("discovery", {"seeds": 101}, "`seeds` reaches"),
        ("end_to_end", {"seeds": 101}, "`seeds` reaches"),
        ("end_to_end", {"graphs": "m_bias"}, "`graphs`.*m_bias"),
        ("sachs", {"samples": "poled"}, "`samples`.*poled"),
        ("sachs", {"methods": "ges"}, "`methods` has no 'ges'"),
    ],
)
def test_a_wrong_size_is_refused_by_name(chapter, sizes, message):
    with pytest.raises(ValueError, match=message):
        Workspace("full").settings(chapter, **sizes)


@pytest.mark.parametrize("chapter", ["discovery", "sachs"])
def test_an_added_method_that_would_run_on_nothing_is_refused(chapter):
    added = {"discovery": {"Mine": {"adapter": "empty", "only": ["ER2_10"]}}}
    with pytest.raises(ValueError, match="The `only` of Mine"):
        Workspace("quick").standard(chapter).with_changes({}, added)
