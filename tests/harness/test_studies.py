from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import statsmodels.formula.api as smf

from benchmarks.chapters.effects import trial as effect_trial
from benchmarks.chapters.textbook import recipes as textbook
from benchmarks.datasets import designs, studies
from benchmarks.harness.workspace import Workspace

LEAST_SQUARES = "benchmarks.methods.least_squares"


def test_the_simulated_truth_is_what_adjustment_finds():
    study = studies.simulated("linear", 100_000, 0)
    slope = smf.ols("y ~ treat + a + b", study.table).fit().params.treat
    assert study.effect == pytest.approx(slope, abs=0.02)
    found = effect_trial.estimate(LEAST_SQUARES, {}, study.table, study.edges, 0, False)
    assert found["estimate"] == pytest.approx(slope, abs=0.02)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(studies.simulated("non-linear", 9, 0).edges))


def test_a_regression_for_each_arm_is_one_with_every_interaction():
    table = studies.simulated("non-linear", 500, 0).table.drop(columns="m")
    fit = smf.ols("y ~ treat * (a + b)", table).fit()
    theirs = fit.predict(table.assign(treat=1)) - fit.predict(table.assign(treat=0))
    found = effect_trial.baseline("arms", table, on_treated=True)
    np.testing.assert_allclose(found["each"], theirs)
    assert found["estimate"] == pytest.approx(theirs[table.treat == 1].mean())


def test_the_real_studies_have_their_published_figures(real_data):
    data = real_data("lalonde", "ihdp")
    found = studies.lalonde(data / "lalonde", list(studies.CONTROLS))
    assert [len(s.table) - 185 for s in found.values()] == [260, 15_992, 2490]
    assert found["CPS"].effect == pytest.approx(1794.34, abs=0.01)
    study = studies.ihdp(data / "ihdp", 9)
    assert (study.table.treat.sum(), round(study.effect, 3)) == (139, 10.466)


def test_the_textbook_chapter_has_every_design():
    assert {*designs.DESIGNS, designs.MESSY} == {*textbook.EVERY_DESIGN}


@pytest.mark.parametrize(
    ("chapter", "sizes", "named"),
    [
        ("textbook", {"studies": ["NHEFS: man"]}, "`studies`"),
        ("textbook", {"designs": ["front_door"]}, "`designs`"),
        ("textbook", {"seeds": 1001}, "development seeds"),
        ("textbook", {"methods": ["Dowhy"]}, "`methods` has no 'Dowhy'"),
        ("textbook", {"methods": ["DoWhy"], "studies": ["NHEFS: death"]}, "runs on none"),
        ("effects", {"controls": ["cps"]}, "`controls`"),
        ("effects", {"replications": 11}, "`replications`"),
        ("effects", {"tunnel_rows": 10_001}, "`tunnel_rows`"),
        ("effects", {"methods": ["One regression"], "studies": ["coverage"]}, "runs on none"),
    ],
)
def test_a_wrong_size_is_refused_by_name(chapter, sizes, named):
    with pytest.raises(ValueError, match=named):
        Workspace("full").settings(chapter, **sizes)


def test_an_only_that_names_no_study_is_refused():
    recipes = {textbook.STUDIES: {"Mine": replace(textbook.DEFAULT, only=["card"])}}
    with pytest.raises(ValueError, match="`only` of Mine is"):
        replace(textbook.PAPER, recipes=recipes).check()
