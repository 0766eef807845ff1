"""How cells, parts and recipes make a verdict, and the record against today's settings."""

import copy
from dataclasses import replace
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.harness import margins, recording
from benchmarks.harness.claims import claims_of, claims_table, judge, standings
from benchmarks.harness.grids import describe
from benchmarks.harness.results import Results
from benchmarks.harness.running import recorded
from benchmarks.harness.settling import what_would_settle
from benchmarks.harness.sources import Field, compare, in_brief, merged, over_grid
from benchmarks.harness.standings import in_words
from benchmarks.harness.verdicts import Cell, Claim, Interval, Judgement, interval, proportion
from benchmarks.harness.workspace import Workspace, read_yaml

FULL = Workspace("full")
RECORD = recorded("full", FULL)
STANDINGS = standings(RECORD)
# Columns of numbers that a trial has before it runs.
LABELLING = ["steps", "rate", "learning_rate", "hidden", "l1", "known", "noise", "threshold"]
SAMPLE = pd.Series([1.0, 4, 2, 6, 3, 3])
VALUES = {
    "holds": Interval(0.5, 0, 1),
    "fails": Interval(1.5, 1.1, 2),
    "open": Interval(1, 0, 2),
    "lost": Interval(nan, nan, nan),
}
PAPER = {"rate": Field("rate", 0.5), "epochs": Field("epochs", 20, size=True)}
TRIALS = pd.DataFrame({"method": "m", "status": "ok", "seconds": 1800.0, "trial": ["a", "b"]})


def cell(outcome, part="", **options):
    return Cell(outcome, "error", VALUES[outcome], 1, part=part, **options)


def standing(cells, reduced=False, **options):
    def rule(results):
        return Judgement(cells, "2")

    claim = Claim("c", "§1", "It works", "1", rule, "m", recipe=lambda _: compare(options, PAPER))
    return judge(claim, "chapter", Results(TRIALS, {"reduced": reduced}))


def test_an_interval_agrees_with_scipy():
    assert interval(SAMPLE)[1:] == pytest.approx(stats.ttest_1samp(SAMPLE, 0).confidence_interval())


@pytest.mark.parametrize(
    ("outcomes", "as_stated", "changed"),
    [
        (["holds"], "reproduced", "reproduced with changes"),
        (["holds", "fails"], "partly", "partly"),
        (["holds", "fails", "open"], "partly", "partly"),
        (["fails", "open"], "not reproduced", "not reproduced"),
        (["holds", "open"], "inconclusive", "inconclusive"),
        (["holds", "lost"], "inconclusive", "inconclusive"),
        ([], "inconclusive", "inconclusive"),
    ],
)
def test_parts_make_a_verdict_unless_the_runs_are_smaller(outcomes, as_stated, changed):
    cells = [cell(outcome) for outcome in outcomes]
    assert standing(cells, rate=0.5, epochs=20, unstated=3).verdict == as_stated
    assert standing(cells, rate=0.4).verdict == standing(cells, epochs=30).verdict == changed
    assert standing(cells, epochs=19).verdict == standing(cells, True).verdict == "inconclusive"


def test_a_part_needs_all_of_its_cells():
    assert (
        standing([cell("holds", "all four"), cell("fails", "all four")]).verdict == "not reproduced"
    )


def test_a_cell_that_lacks_a_size_neither_confirms_nor_refutes():
    lacking = {"smaller": "no graphs of 50 nodes"}
    found = standing([cell("holds", "gain"), cell("fails", "cause", **lacking)])
    assert found.verdict == "inconclusive"
    assert found.remarks == {
        "Holds": "gain",
        "Fails in smaller runs": "cause",
        "Smaller runs": "no graphs of 50 nodes",
    }
    assert standing([cell("holds", **lacking), cell("fails")]).verdict == "not reproduced"


def test_a_run_that_diverged_can_refute_and_never_supports():
    assert [cell(x, diverged=True).outcome for x in ("holds", "fails")] == ["open", "fails"]


def test_one_counter_example_refutes_an_identity_at_any_size():
    for departures, verdict in (([0, 1e-9, nan], "not reproduced"), ([0, 0], "inconclusive")):
        assert standing([margins.identity("", "", pd.Series(departures))], True).verdict == verdict
    assert margins.identity("", "", pd.Series([0, nan])).outcome == "open"


@pytest.mark.parametrize(
    ("made", "limits"),
    [
        (lambda x: margins.figure("", "", x, 14.08, 0.21), (-inf, 15.488)),
        (lambda x: margins.figure("", "", x, 0.0008, 0.0002), (-inf, 0.0014)),
        (lambda x: margins.figure("", "", x, 0.8, score=True), (0.78, inf)),
        (lambda x: margins.bound("", "", x, 2), (-inf, 2)),
        (lambda x: margins.gain("", "", x, 0.1), (0.05, inf)),
        (lambda x: margins.no_difference("", "", x, 0.1, 0.04), (-0.05, 0.05)),
        (lambda x: margins.no_difference("", "", x, 0.1, -0.2), (-0.25, 0.05)),
        (lambda x: margins.no_difference("", "", x, 0.1, -0.2, cost=True), (-inf, 0.05)),
        (lambda x: margins.no_difference("", "", x, 0.1, 0.2, cost=True), (-inf, 0.25)),
    ],
)
def test_the_margins_are_the_policys(made, limits):
    found = made(VALUES["open"])
    assert (found.floor, found.margin) == pytest.approx(limits)


def test_no_gain_at_all_is_no_gain():
    outcomes = [margins.gain("", "", Interval(x, x, x)).outcome for x in (0, 1e-9)]
    assert outcomes == ["fails", "holds"]


def test_the_deviation_of_a_pooled_mean_is_that_of_simulated_ones():
    deviations = pd.Series([1.0, 2, 7])
    means = np.random.default_rng(0).normal(0, deviations, (20_000, 3)).mean(axis=1)
    assert margins.pooled_deviation(deviations) == pytest.approx(means.std(), rel=0.02)


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [
        ([0], "open"),
        ([11.9], "open"),
        ([12.1], "fails"),
        ([13, 90], "fails"),
        ([0, 0, nan], "open"),
    ],
)
def test_one_seed_refutes_from_four_deviations_beyond_the_margin_and_never_confirms(
    errors, outcome
):
    ours = margins.errors_of_seeds(pd.Series(errors, dtype=float), 1)
    assert margins.figure("", "", ours, 5, 1).outcome == outcome


def test_a_share_has_wilsons_interval_unless_a_trial_is_lost():
    assert proportion(pd.Series([False] * 20)) == pytest.approx((0, 0, 0.1611), abs=1e-4)
    assert np.isnan(proportion(pd.Series([False, np.nan]))).all()


@pytest.mark.parametrize(
    ("field", "ours", "source"),
    [
        (Field("x", 1), 1, "stated"),
        (Field("x", (1, 2)), 2, "stated"),
        (Field("x", 1, or_more=True), 2, "stated"),
        (Field("x", 1, code=2), 2, "code"),
        (Field("x", 1, code=2), 3, "changed"),
        (Field("x", code=2), 3, "open"),
        (Field("x", 0), 1, "changed"),
    ],
)
def test_a_setting_has_the_source_that_comparing_gives(field, ours, source):
    assert [own.source for own in compare({"a": {"b": ours}}, {"a.b": field})] == [source]


def test_recipes_join_without_losing_a_change():
    recipes = {
        name: compare({"rate": x, "epochs": 20}, PAPER) for name, x in [("a", 0.5), ("b", 1)]
    }
    rows = [(own.name, own.scope, own.source) for own in merged(recipes)]
    assert rows == [("rate", "a", "stated"), ("rate", "b", "changed"), ("epochs", "", "stated")]
    grid = over_grid(compare({"rate": x}, PAPER) for x in (0.5, 1, 2))
    assert in_brief(own for own in grid if own.source == "changed") == ["rate (1 or 2, not 0.5)"]


def test_a_claim_is_not_run_without_its_data_or_its_method():
    claim = standing([]).claim
    for results in (Results(TRIALS, missing="Put it there."), Results(TRIALS.assign(method="n"))):
        assert judge(claim, "", replace(results, settings={"reduced": False})).verdict == "not run"


def test_the_cost_of_settling_grows_with_the_square_of_the_width():
    wide = Cell("", "", Interval(0, -3, 3), 1)
    assert "About 9 times the runs" in (said := what_would_settle(standing([wide])))
    assert "about 9 processor-hours" in said and "every part would then hold" in said


def test_the_record_has_every_claim_of_both_papers_with_a_recipe_and_a_cost():
    assert len(STANDINGS) == 35
    assert {"pc-hierarchy", "pc-full-graph", "pc-converges"} <= {s.claim.id for s in STANDINGS}
    for each in [*STANDINGS, *(each.fair for each in STANDINGS if each.fair)]:
        assert each.recipe and all(cell.part and cell.basis for cell in each.judgement.cells)
        assert each.verdict != "inconclusive" or "processor-" in what_would_settle(each)


def test_no_claim_departs_from_its_registration():
    graded = [
        own for each in STANDINGS for own in (each, each.fair, *each.readings.values()) if own
    ]
    assert {own.claim.id: own.departures for own in graded if own.departures} == {}


@pytest.mark.parametrize(
    ("stated", "best", "grades", "verdict"),
    [
        ("holds", "holds", ("reproduced", "reproduced with changes"), "reproduced"),
        ("holds", "fails", ("reproduced", "not reproduced"), "reproduced"),
        (
            "fails",
            "holds",
            ("not reproduced", "reproduced with changes"),
            "reproduced with changes",
        ),
        ("fails", "lost", ("not reproduced", "inconclusive"), "inconclusive"),
        ("fails", "fails", ("not reproduced", "not reproduced"), "not reproduced"),
    ],
)
def test_a_row_with_two_recipes_has_both_grades_and_the_better_verdict(
    stated, best, grades, verdict
):
    claim = replace(
        standing([cell(best)], rate=0.4).claim, as_stated=standing([cell(stated)]).claim
    )
    (row,) = claims_table([judge(claim, "", Results(TRIALS, {"reduced": False}))]).itertuples()
    assert (row.id, row.verdict, row.as_stated, row.best_reading) == ("c", verdict, *grades)
    assert bool(row.changes) == (verdict != grades[0]) and row.registration == ""


@pytest.mark.parametrize("more_under", ["as stated", "best reading"])
def test_of_two_equal_grades_the_one_with_more_parts_that_hold_is_shown(more_under):
    cells = [replace(cell(own), part=str(i)) for i, own in enumerate(["fails", "holds", "holds"])]
    stated, best = (
        standing(cells if name == more_under else cells[:2]).claim
        for name in ("as stated", "best reading")
    )
    both = judge(replace(best, as_stated=stated), "", Results(TRIALS, {"reduced": False}))
    assert both.verdict == "partly" and both.judgement is both.readings[more_under].judgement


def test_every_sentence_of_the_front_page_is_true_and_goes_when_it_is_not():
    written = read_yaml(FULL.root / "book" / "findings.yaml")
    whole = {heading: " ".join(s["text"] for s in own) for heading, own in written.items()}
    assert in_words(STANDINGS, FULL) == whole
    moved = [
        replace(each, judgement=Judgement([], "")) if each.claim.id == "pc-intervention" else each
        for each in STANDINGS
    ]
    assert (
        "intervene" in whole["What held"] and "intervene" not in in_words(moved, FULL)["What held"]
    )


@pytest.mark.parametrize("profile", ["quick", "full"])
def test_the_record_is_of_todays_code(profile):
    workspace = Workspace(profile)
    assert recording.outdated(workspace) == []


@pytest.mark.parametrize("chapter", [name for name in FULL.chapters if claims_of(name)])
def test_no_part_holds_while_one_of_its_seeds_has_not_run(chapter):
    """Otherwise a run that is cut short could choose its verdict."""
    results = copy.deepcopy(RECORD[chapter])
    trials = results.trials
    seeds = trials.groupby(["part", "method", "setting"]).seed
    waiting = trials.seed.eq(seeds.transform("min"))
    scores = trials.select_dtypes(float).columns.difference(LABELLING)
    trials.loc[waiting, scores], trials.loc[waiting, "status"] = nan, "pending"
    for name, table in results.tables.items():
        labels = table.columns.intersection(["part", "method", "setting", "seed"]).tolist()
        labels = labels[:3] if name == "intervention" else labels
        lost = table[labels].apply(tuple, axis=1).isin(trials[waiting][labels].apply(tuple, axis=1))
        results.tables[name] = table[~lost]
    found = standings({chapter: results})
    assert [part.text for each in found for part in each.parts if part.suggested == "holds"] == []
    assert not claims_table(found).verdict.str.contains("^reproduced|partly").any()


@pytest.mark.parametrize(
    ("experiment", "measure"),
    [
        ("classification", "validation_error"),
        ("architecture", "validation_error"),
        ("coloured", "mse_unseen"),
    ],
)
def test_each_image_model_has_the_options_that_won_on_validation_images(experiment, measure):
    planned = FULL.settings(experiment).planned()
    used = [trial.options for trial in planned if trial.part == "main"]
    tried = RECORD[experiment].select(part="tuning")
    for _, own in tried.groupby("method"):
        best = own.loc[own[measure].idxmin(), ["part", "method", "options"]].to_dict()
        assert next(t.options for t in planned if best.items() <= t.labels.items()) in used


def test_each_method_has_the_options_that_won_its_tuning():
    tried = RECORD["discovery"].select(part="tuning")
    for name, method in FULL.settings("discovery").recipes.items():
        shd = tried[tried.method == name].groupby("options").shd.mean()
        assert shd[describe(method.options)] == shd.min()
        assert FULL.settings("sachs").recipes[name] == method
