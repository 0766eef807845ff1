"""Only registered trials confirm, in a git repository with the chapter of `docs/extending.md`."""

import shutil
import sys
from dataclasses import replace

import pytest

from benchmarks.harness import recording, rerunning
from benchmarks.harness.claims import claims_table, standings
from benchmarks.harness.pages import text
from benchmarks.harness.pages.verdicts import show_verdicts
from benchmarks.harness.record import TRIALS
from benchmarks.harness.registering import register
from benchmarks.harness.registration import path_of
from benchmarks.harness.results import EXPLORATION, Results
from benchmarks.harness.running import Run, complete, queue_for
from benchmarks.harness.standings import how_sure

from .test_recording import CHAPTER, COUNT, commit_edit, full, git, record  # noqa: F401

# ruff: noqa: F811


def standing(workspace):
    (found,) = standings({CHAPTER: record(workspace).results()})
    return found


def change(workspace, file, old, new):
    commit_edit(workspace, file, old, new)
    for name in ("claims", "experiment"):
        sys.modules.pop(f"benchmarks.chapters.{CHAPTER}.{name}", None)


def box(workspace, monkeypatch):
    shown = []
    monkeypatch.setattr(text, "display", lambda output: shown.append(output.data))
    show_verdicts(CHAPTER, record(workspace).results(), workspace)
    return "".join(shown)


def assert_refused(workspace, reason):
    found = standing(workspace)
    assert found.verdict == "inconclusive" and reason in found.remarks["Not confirmed"]
    assert reason in claims_table([found]).departures[0] and "after seeing" in how_sure([found])


@pytest.fixture
def confirmed(full):
    digest = register(CHAPTER, full).digest
    recording.grow([CHAPTER], full)
    return digest


def test_a_claim_with_no_registration_keeps_its_verdict_as_exploration(full, monkeypatch):
    recording.grow([CHAPTER], full)
    assert (standing(full).verdict, standing(full).registration) == ("reproduced", "")
    assert "its runs were not registered" in box(full, monkeypatch)
    assert "registration" not in (full.reference / CHAPTER / TRIALS).read_text()


def test_registered_runs_confirm_with_or_without_git(full, confirmed, monkeypatch):
    assert git(full.root, "show", "--name-only", "--format=", "HEAD~").endswith("registration.json")
    assert git(full.root, "show", "--shortstat", "--format=", "HEAD~").startswith("1 file")
    shutil.rmtree(full.root / ".git")
    for results in (record(full).results(), Results.load(full.output / CHAPTER)):
        (row,) = claims_table(standings({CHAPTER: results})).itertuples()
        assert (row.verdict, row.registration, row.departures) == ("reproduced", confirmed, "")
    assert confirmed in box(full, monkeypatch) and "after" not in how_sure([standing(full)])


def test_a_shallow_clone_of_a_rewritten_history_confirms(full):
    register(CHAPTER, full)
    git(full.root, "checkout", "--orphan", "rewritten")
    git(full.root, "commit", "--message", "All at once")
    git(full.root, "clone", "--depth=1", full.root.as_uri(), str(clone := full.root.parent / "c"))
    shutil.rmtree(full.root / ".git")
    shutil.move(clone / ".git", full.root / ".git")
    recording.grow([CHAPTER], full)
    assert (standing(full).verdict, standing(full).departures) == ("reproduced", [])


def test_trials_that_ran_before_the_registration_do_not_confirm(full):
    """They are in the store, and not in the record, so the registration cannot see them."""
    complete([Run(CHAPTER, full)], queue_for(full))
    register(CHAPTER, full)
    recording.grow([CHAPTER], full)
    assert_refused(full, f"{COUNT} trials are from no commit that holds the registration")


@pytest.mark.parametrize("when", ["before the runs", "after them"])
@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("recipes.py", "seeds=10", "seeds=11", "4 of its trials are not registered"),
        ("recipes.py", "seeds=10", "seeds=9", "4 registered trials are left out"),
        ("recipes.py", "=False)}", "=True)}", "20 of its trials are not registered"),
        ("experiment.py", "rng(seed)", "rng(seed + 1)", "40 of its trials are not registered"),
        ("recipes.py", "limit=60", "limit=61", "the time limit was edited"),
        ("claims.py", ").error", ").error / 2", "its rules were edited"),
        ("claims.py", '"adjustment"', '"other"', "the registration lacks this claim"),
        ("registration.json", '"date": "2', '"date": "1', "from no commit that holds"),
    ],
)
def test_an_edit_after_registration_is_caught(full, when, file, old, new, reason):
    register(CHAPTER, full)
    if when == "after them" or file == "registration.json":
        recording.grow([CHAPTER], full)
    change(full, file, old, new)
    recording.grow([CHAPTER], full)
    assert_refused(full, reason)
    change(full, file, new, old)
    recording.grow([CHAPTER], full)
    assert standing(full).verdict == "reproduced"


def test_a_rule_in_another_file_and_a_margin_from_the_harness_are_fixed_too(full, monkeypatch):
    (path_of(CHAPTER).parent / "stated.py").write_text("ERROR = 0.1\n")
    git(full.root, "add", ".")
    imports = "from benchmarks.harness import margins\nfrom . import stated\n\n\ndef "
    change(full, "claims.py", "def ", imports)
    change(full, "claims.py", "0.1)]", "stated.ERROR * (1 + margins.SHARE))]")
    register(CHAPTER, full)
    recording.grow([CHAPTER], full)
    with monkeypatch.context() as patch:
        patch.setattr("benchmarks.harness.margins.SHARE", 0.2)
        assert_refused(full, "its margins were edited")
    assert standing(full).verdict == "reproduced"
    change(full, "stated.py", "0.1", "0.2")
    assert_refused(full, "its rules were edited")


def test_a_removed_registration_is_missed(full, confirmed):
    path_of(CHAPTER).unlink()
    assert_refused(full, "its registration was removed")


def test_a_rerun_never_takes_the_place_of_a_confirmation(full, confirmed, monkeypatch):
    before = record(full).entries
    trial = sys.modules[f"benchmarks.chapters.{CHAPTER}.trial"]
    monkeypatch.setattr(trial, "estimate", lambda **_: {"slope": 5.0})
    rerunning.rerun([CHAPTER], full)
    recording.accept([CHAPTER], full)
    assert record(full).entries == before
    assert record(full).results().tables[EXPLORATION].error.eq(3).all()


def test_registering_again_needs_fresh_seeds_and_keeps_the_first(full, confirmed, monkeypatch):
    with pytest.raises(ValueError, match="seeds that the record already has"):
        register(CHAPTER, full)
    change(full, "experiment.py", "range(settings.seeds)", "range(10, 10 + settings.seeds)")
    second = register(CHAPTER, replace(full, profile="quick")).digest
    with pytest.raises(ValueError, match="already registered"):
        register(CHAPTER, full)
    recording.grow([CHAPTER], full)
    assert (standing(full).verdict, standing(full).registration) == ("reproduced", second)
    assert f"That replaced <code>{confirmed}" in box(full, monkeypatch)


def test_a_tree_with_changes_cannot_be_registered(full):
    (full.root / "notes.txt").touch()
    with pytest.raises(ValueError, match="Commit your changes"):
        register(CHAPTER, full)
    assert not path_of(CHAPTER).exists()
