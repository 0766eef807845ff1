"""The runs that judge coloured MNIST, and what the chapter says whatever they give."""

import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.chapters.coloured import report
from benchmarks.chapters.coloured.claims import CLAIMS, ERRORS
from benchmarks.harness.claims import judge
from benchmarks.harness.settling import what_would_settle

GOOD, BAD, BLIND = 0.0008, 0.005, 0.013


def scored(recorded, stated, best):
    """Each recipe's networks get one error, or else the message of their failure."""
    results = recorded("coloured")
    trials = results.trials.copy()
    for part, error in {"as stated": stated, "best reading": best}.items():
        ours, failed = trials.part.eq(part) & trials.method.eq("PC graph"), isinstance(error, str)
        trials.loc[trials.part.eq(part), [*ERRORS, "status", "message"]] = *[BLIND] * 4, "ok", ""
        for name in ERRORS:
            trials.loc[ours, name] = np.nan if failed else error + trials.seed[ours] % 3 * 1e-6
        if failed:
            trials.loc[ours, ["status", "message"]] = "failed", error
    return replace(results, trials=trials, profile="", confirms={})


@pytest.mark.parametrize(
    ("stated", "best", "error", "robust"),
    [
        (GOOD, GOOD, "reproduced", "reproduced with changes"),
        (GOOD, BAD, "reproduced", "inconclusive"),
        (BAD, GOOD, "reproduced with changes", "reproduced with changes"),
        (BAD, 0.0012, "partly", "reproduced with changes"),
        (BAD, BAD, "not reproduced", "not reproduced"),
        (BAD, "InputError: Training diverged.", "not reproduced", "not reproduced"),
        (BAD, "Out of memory.", "inconclusive", "inconclusive"),
    ],
)
def test_the_verdicts_and_the_answer_follow_the_runs(recorded, stated, best, error, robust):
    results = scored(recorded, stated, best)
    first, second = (judge(claim, "coloured", results) for claim in CLAIMS)
    assert (first.verdict, second.verdict) == (error, robust)
    answer = report.answer(results)
    assert all(own.judgement.measured in answer for own in first.readings.values())
    assert not re.search(r"\bnan\b", answer)


def test_a_part_with_no_planned_run_says_so(recorded):
    stated, _ = judge(CLAIMS[1], "coloured", scored(recorded, GOOD, GOOD)).readings.values()
    assert what_would_settle(stated) == (
        "Runs that its plan lacks, to tell whether another hidden size works, with the same error."
    )


@pytest.mark.parametrize(
    ("rows", "measure", "error", "outcomes"),
    [
        ("hidden == 32", "mse_unseen", GOOD + 0.0002, "fails holds holds"),
        ("hidden == 32", "mse_unseen", GOOD - 0.0002, "fails holds holds"),
        ("hidden == 32", "mse_unseen", np.nan, "open holds holds"),
        ("hidden == 32 and seed == 202", "mse_unseen", np.nan, "open holds holds"),
        ("hidden > 0", "mse_unseen", BLIND, "fails holds holds"),
        ("hidden == 8", "mse_40", BAD, "holds fails holds"),
        ("hidden == 8", "mse_colour", BAD, "holds holds fails"),
        ("hidden == 8", "mse_both", BAD, "holds holds fails"),
    ],
)
def test_each_part_of_robustness_reads_its_own_runs(recorded, rows, measure, error, outcomes):
    results = scored(recorded, GOOD, GOOD)
    results.trials.loc[results.trials.query(rows).index, measure] = error
    best = judge(CLAIMS[1], "coloured", results).readings["best reading"]
    assert [part.outcome for part in best.parts] == outcomes.split()


def test_the_recipes_are_of_the_papers_size_and_differ_only_in_the_turning(recorded):
    for claim in CLAIMS:
        stated, best = judge(claim, "coloured", recorded("coloured")).readings.values()
        assert not (stated.smaller or best.smaller or stated.changes)
        assert [own.name for own in best.changes] == ["turning"]
        differing = {own.name for own in {*stated.recipe} ^ {*best.recipe}}
        assert differing <= {"turning", "size of the hidden node, d_h"}
