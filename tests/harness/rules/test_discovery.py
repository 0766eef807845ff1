"""The margins on finding graphs, worked by hand from Tables 2 and 4."""

import numpy as np
import pytest

from benchmarks.chapters.discovery import claims
from benchmarks.chapters.discovery.recipes import FULL, readings
from benchmarks.chapters.end_to_end import claims as end_to_end
from benchmarks.chapters.end_to_end.recipes import FULL as END_TO_END
from benchmarks.harness.results import Results
from benchmarks.harness.workspace import Workspace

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


def test_the_rule_states_the_papers_share_of_wrong_graphs():
    assert pytest.approx(9 / 35) == end_to_end.REPORTED_WRONG
    assert f"{end_to_end.REPORTED_WRONG:.0%}" in end_to_end.end_to_end.__doc__


@pytest.mark.parametrize(
    ("tried", "judged"),
    [
        (FULL.readings, FULL.rerun["PC graph"].options),
        (readings(END_TO_END.search), END_TO_END.search.options()),
    ],
)
def test_the_last_reading_is_the_method_that_is_judged(tried, judged):
    *_, last = tried.values()
    assert last.options == {"signed": False, "start": 0, "l1": 5e-6, "acyclicity": 200} | judged


@pytest.mark.parametrize(
    ("chapter", "sizes", "message"),
    [
        ("discovery", {"graphs": "ER4", "nodes": 8}, "ER4 in `graphs` needs 9 `nodes`"),
        ("discovery", {"graphs": "SF10"}, "SF10 in `graphs` needs 11 `nodes`"),
        ("discovery", {"nodes": 10, "rows": 15}, "`rows` must be more than the 20"),
        ("discovery", {"seeds": 61}, "`seeds` reaches"),
        ("end_to_end", {"seeds": 81}, "`seeds` reaches"),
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
