"""A record that grows, in a git repository whose one chapter is that of `docs/extending.md`."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import benchmarks.chapters
from benchmarks.harness import check, history, recording, rerunning
from benchmarks.harness.claims import standings
from benchmarks.harness.provenance import this_machine
from benchmarks.harness.record import HEADER, TRIALS, Record
from benchmarks.harness.results import EXPLORATION, Results
from benchmarks.harness.trials import pool
from benchmarks.harness.workspace import ROOT, Workspace

CHAPTER, COUNT = "confounding", 2 * 2 * 10  # Methods, sizes and seeds.


def git(root, *arguments):
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def sign(root):
    git(root, "config", "user.name", "Ada")
    git(root, "config", "user.email", "ada@example.org")


@pytest.fixture
def full(tmp_path, monkeypatch, in_this_process):
    root = tmp_path / "checkout"
    shutil.copytree(ROOT / "examples" / "chapter" / CHAPTER, root / "benchmarks/chapters" / CHAPTER)
    (root / "benchmarks" / "reference").mkdir()
    shutil.copy(ROOT / "benchmarks/reference/.gitattributes", root / "benchmarks/reference")
    (root / "book").mkdir()
    (root / "book" / "contents.yaml").write_text(f"chapters: {{{CHAPTER}: Ours}}")
    (root / "params.yaml").touch()
    (root / ".gitignore").write_text("results\n__pycache__\n")
    git(root, "init", "--initial-branch=main")
    sign(root)
    git(root, "add", ".")
    git(root, "commit", "--message", "Start")
    folders = [*benchmarks.chapters.__path__, str(root / "benchmarks" / "chapters")]
    monkeypatch.setattr(benchmarks.chapters, "__path__", folders)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # An edit may keep the size and second.
    yield Workspace("full", root=root)
    for name in [name for name in sys.modules if f".{CHAPTER}" in name]:
        del sys.modules[name]


def watch(monkeypatch, most=None, after=lambda: None):
    """Return the list of the trials that run. After `most` of them, the run is interrupted."""
    ran, outcomes = [], pool.outcomes

    def watched(waiting, *rest, **options):
        take = waiting.take

        def noted():
            if len(ran) == most:
                raise KeyboardInterrupt
            after()
            ran.append((taken := take())[1].labels)
            return taken

        waiting.take = noted
        return outcomes(waiting, *rest, **options)

    monkeypatch.setattr(pool, "outcomes", watched)
    return ran


def record(workspace):
    return Record.load(workspace.reference / CHAPTER)


def grow_some(workspace, monkeypatch, most):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        watch(patch, most)
        recording.grow([CHAPTER], workspace)


def edit(workspace, file, old, new):
    path = workspace.root / "benchmarks" / "chapters" / CHAPTER / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    sys.modules.pop(f"benchmarks.chapters.{CHAPTER}.recipes", None)  # As in a new process.


def commits(workspace):
    return git(workspace.root, "log", "--format=%s").count("Record trials")


def lines(workspace):
    return (workspace.reference / CHAPTER / TRIALS).read_text().splitlines()


def commit_edit(workspace, *change):
    edit(workspace, *change)
    git(workspace.root, "commit", "--all", "--message", "Edit")


def test_a_run_commits_its_trials_together_with_their_commit_and_hardware(full, monkeypatch):
    monkeypatch.setattr(recording, "WRITE_SECONDS", 0)
    code = git(full.root, "rev-parse", "--short=10", "HEAD")
    grow_some(full, monkeypatch, 3)
    assert (commits(full), git(full.root, "status", "--porcelain")) == (1, "")
    origins = [entry.origin for entry in record(full).entries.values() if entry.origin]
    assert [(origin.commit, origin.hardware) for origin in origins] == [(code, this_machine())] * 3
    assert record(full).pending == COUNT - 3


def test_a_long_trial_does_not_hold_up_the_commit_of_those_before_it(full, monkeypatch):
    def long_fourth_trial():
        give_up = time.monotonic() + 30
        while len(ran) == 3 and git(full.root, "show", f"HEAD:{path}").count("\n") < 2:
            assert time.monotonic() < give_up
            time.sleep(0.05)

    recording.grow([CHAPTER], full, minutes=0)
    path = f"benchmarks/reference/full/{CHAPTER}/{TRIALS}"
    monkeypatch.setattr(recording, "COMMIT_SECONDS", 0.1)
    ran = watch(monkeypatch, 5, long_fourth_trial)
    with pytest.raises(KeyboardInterrupt):
        recording.grow([CHAPTER], full)
    assert len(lines(full)) == 5 and git(full.root, "status", "--porcelain") == ""


def test_another_machine_runs_only_what_the_record_lacks(full, monkeypatch):
    grow_some(full, monkeypatch, 15)
    assert standings({CHAPTER: record(full).results()})[0].verdict == "inconclusive"
    shutil.rmtree(full.root / "results")
    edit(
        full, "trial.py", "def estimate", "UNUSED = 1\n\n\ndef estimate"
    )  # The record outlives it.
    git(full.root, "commit", "--all", "--message", "Edit")
    ran = watch(monkeypatch)
    recording.grow([CHAPTER], full)
    assert (len(ran), record(full).pending) == (COUNT - 15, 0)
    results = Results.load(full.output / CHAPTER)
    assert [(batch.count, batch.recorded) for batch in results.batches] == [(15, True), (25, False)]
    assert standings({CHAPTER: results})[0].verdict == "reproduced"

    commits = git(full.root, "rev-list", "--count", "HEAD")
    recording.grow([CHAPTER], full)
    assert (len(ran), git(full.root, "rev-list", "--count", "HEAD")) == (COUNT - 15, commits)


def test_new_settings_run_cheapest_first_and_only_what_they_change(full, monkeypatch):
    recording.grow([CHAPTER], full)
    commit_edit(full, "recipes.py", "[100, 10000]", "[90000, 10000, 50]")
    ran = watch(monkeypatch)
    recording.grow([CHAPTER], full)
    for method in ("Adjusted", "Raw"):
        order = [labels["setting"] for labels in ran if labels["method"] == method]
        assert order == ["50 rows"] * 10 + ["90000 rows"] * 10
    assert set(record(full).results().trials.setting) == {"90000 rows", "10000 rows", "50 rows"}


def test_trials_that_leave_the_plan_stay_as_exploration_and_can_return(full, monkeypatch, capsys):
    recording.grow([CHAPTER], full)
    before, judged = lines(full), record(full).results().trials
    commit_edit(full, "recipes.py", "[100, 10000]", "[50]")
    recording.grow([CHAPTER], full)
    assert f"{COUNT} recorded trials are not in this plan" in capsys.readouterr().out
    assert lines(full)[:COUNT] == before
    for results in (record(full).results(), Results.load(full.output / CHAPTER)):
        assert set(results.trials.setting) == {"50 rows"}
        assert sorted(results.tables[EXPLORATION].error) == sorted(judged.error)

    shutil.rmtree(full.root / "results")
    commit_edit(full, "recipes.py", "[50]", "[100, 10000]")
    ran = watch(monkeypatch)
    recording.grow([CHAPTER], full)
    assert ran == [] and record(full).results().trials.equals(judged)
    assert set(record(full).results().tables[EXPLORATION].setting) == {"50 rows"}


def test_a_trial_that_is_scored_again_keeps_the_commit_that_trained_it(full, monkeypatch):
    code = git(full.root, "rev-parse", "--short=10", "HEAD")
    recording.grow([CHAPTER], full)
    commit_edit(full, "recipes.py", '"Raw"', '"Unadjusted"')
    ran = watch(monkeypatch)
    recording.grow([CHAPTER], full)
    results = record(full).results()
    assert ran == [] and set(results.trials.method) == {"Adjusted", "Unadjusted"}
    assert set(results.trials.commit) == {code} and EXPLORATION not in results.tables


def test_what_edited_code_trained_is_trained_again_for_the_record(full, monkeypatch):
    edit(full, "recipes.py", "seeds=10", "seeds=2")
    recording.grow([CHAPTER], full)
    git(full.root, "commit", "--all", "--message", "Edit")
    code, ran = git(full.root, "rev-parse", "--short=10", "HEAD"), watch(monkeypatch)
    recording.grow([CHAPTER], full)
    assert len(ran) == 8 and set(record(full).results().trials.commit) == {code}


def test_a_record_that_was_edited_by_hand_is_refused_and_can_be_restored(full):
    recording.grow([CHAPTER], full)
    path, before = full.reference / CHAPTER / TRIALS, record(full)
    path.write_text("".join(f"{line}\n" for line in lines(full)[3:]))
    with pytest.raises(ValueError, match=r"3 committed lines .* changed or removed"):
        recording.grow([CHAPTER], full)
    git(full.root, "commit", "--all", "--message", "A merge by hand")
    with pytest.raises(ValueError, match="lost 3 of its planned trials"):
        record(full)
    history.restore([CHAPTER], full)
    assert record(full) == before and git(full.root, "status", "--porcelain") == ""


def test_a_record_of_format_1_gets_back_its_dropped_trials_and_first_commits(full):
    def commit_format_1(entries):
        path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
        path.with_name(HEADER).write_text(json.dumps({"format": 1, "settings": settings}))
        git(full.root, "add", ".")
        git(full.root, "commit", "--message", "Record")

    (path := full.reference / CHAPTER / TRIALS).parent.mkdir(parents=True)
    rerunning.rerun([CHAPTER], full)
    made, settings = Record.load(full.output / CHAPTER), full.settings(CHAPTER).stored()
    entries = [entry.stored() for entry in made.entries.values()]
    commit_format_1(entries)
    commit_format_1([e | {"origin": e["origin"] | {"commit": "later"}} for e in entries[:30]])
    history.restore([CHAPTER], full)
    assert list(record(full).entries.values()) == list(made.entries.values())[:30]
    assert record(full).explored == list(made.entries.values())[30:]


def test_no_trial_starts_once_the_time_is_up(full, capsys):
    recording.grow([CHAPTER], full, minutes=0)
    assert f"{COUNT} trials are still to run" in capsys.readouterr().out
    assert Results.load(full.output / CHAPTER).pending == COUNT


def test_git_merges_what_two_machines_added(full, monkeypatch):
    recording.grow([CHAPTER], full, minutes=0)
    git(full.root.parent, "clone", "checkout", "other")
    sign((other := Workspace("full", root=full.root.with_name("other"))).root)
    grow_some(full, monkeypatch, 9)
    with monkeypatch.context() as patch:
        queue = recording.Queue
        patch.setattr("benchmarks.harness.costs.Costs.seconds", lambda self, key, job: job.size)
        patch.setattr(recording, "Queue", lambda folder, code, **_: queue(folder, code))
        grow_some(other, monkeypatch, 14)
    git(full.root, "pull", "--no-rebase", "--no-edit", str(other.root), "main")
    assert (len(record(full).entries), record(full).pending) == (COUNT, COUNT - 9 - 14)


@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_a_dirty_tree_records_nothing(full, monkeypatch, capsys, when):
    dirty = (full.root / "notes.txt").touch
    if when == "before":
        dirty()
    watch(monkeypatch, after=dirty)
    recording.grow([CHAPTER], full)
    assert "not be recorded: commit your changes to notes.txt" in capsys.readouterr().out
    assert record(full).ended == [] and Results.load(full.output / CHAPTER).pending == 0
    assert full.reference.exists() == (when == "meanwhile")  # The plan was still a commit's.
    with pytest.raises(ValueError, match=r"\(edited\): nothing was accepted"):
        recording.accept([CHAPTER], full)


def test_a_rerun_prints_how_far_each_trial_moved_and_keeps_the_record(full, monkeypatch, capsys):
    recording.grow([CHAPTER], full)
    before = (full.reference / CHAPTER / TRIALS).read_bytes()
    trial = sys.modules[f"benchmarks.chapters.{CHAPTER}.trial"]
    sound = trial.estimate
    monkeypatch.setattr(trial, "estimate", lambda data, adjust: sound(data, False))
    rerunning.rerun([CHAPTER], full)
    printed = capsys.readouterr().out
    assert "20 of 40 rerun trials moved" in printed and "Raw, 100 rows, 0: same" in printed
    assert "Adjusted, 10000 rows, 3: error 0.0" in printed
    assert (full.reference / CHAPTER / TRIALS).read_bytes() == before
    check.refuse_stale([CHAPTER], full)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="stale: confounding"):
        patch.setattr(check, "code", lambda: "that of an edit")
        check.refuse_stale([CHAPTER], full)
    assert not check.check([CHAPTER], full)
    recording.accept([CHAPTER], full)
    assert check.check([CHAPTER], full)
    assert (full.reference / CHAPTER / TRIALS).read_bytes().startswith(before)
    assert len(record(full).explored) == COUNT


def test_one_recorded_trial_runs_again_alone_and_is_compared(full, monkeypatch, capsys):
    recording.grow([CHAPTER], full)
    before = lines(full)
    run = record(full).results().select(method="Adjusted", setting="10000 rows", seed=3).iloc[0]
    ran = watch(monkeypatch)
    assert rerunning.rerun_one(run.trial, full)
    assert capsys.readouterr().out.endswith("Recorded and rerun: same.\n")
    trial = sys.modules[f"benchmarks.chapters.{CHAPTER}.trial"]
    sound = trial.estimate
    monkeypatch.setattr(trial, "estimate", lambda data, adjust: sound(data, False))
    rerunning.rerun_one(run.trial, full)
    assert f"Recorded and rerun: error {run.error:.4g} → " in capsys.readouterr().out
    assert [labels["seed"] for labels in ran] == [3, 3] and lines(full) == before

    with pytest.raises(ValueError, match="no trial 12345"):
        rerunning.rerun_one("12345", full)
    commit_edit(full, "recipes.py", "[100, 10000]", "[100]")
    with pytest.raises(ValueError, match=f"check out {run.commit}"):
        rerunning.rerun_one(run.trial, full)


def test_a_damaged_line_is_named(full):
    recording.grow([CHAPTER], full)
    path = full.reference / CHAPTER / TRIALS
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"Line {COUNT} of"):
        record(full)


def test_a_record_of_format_1_opens_whole(tmp_path):
    folder = Path(__file__).with_name("saved") / "record-1" / "sachs"
    stored = [json.loads(line) for line in (folder / TRIALS).read_text().splitlines()]
    Record.load(folder).save(tmp_path / "sachs")
    for opened in (Record.load(folder), Record.load(tmp_path / "sachs")):
        assert [entry.stored() for entry in opened.entries.values()] == stored
        assert opened.settings == json.loads((folder / HEADER).read_text())["settings"]


def test_a_results_folder_of_format_1_opens_whole(tmp_path):
    folder = Path(__file__).with_name("saved") / "results-1"
    old, run = Results.load(folder), json.loads((folder / "run.json").read_text())
    old.save(tmp_path)
    for results in (old, Results.load(tmp_path)):
        plain = pd.read_csv(folder / "trials.csv", dtype={"message": "str"})
        pd.testing.assert_frame_equal(results.trials, plain)
        assert (results.settings, list(results.tables)) == (run["settings"], run["figures"])
        assert results.metrics == json.loads((folder / "metrics.json").read_text())
        assert vars(results.batches[0].origin.hardware) == run["hardware"]
        assert results.batches[0].origin.commit == run["commit"]


def test_a_method_keeps_its_quick_figures_only_while_it_has_an_older_trial(full, monkeypatch):
    name, witness = "main / Adjusted / error", full.reference / CHAPTER / recording.WITNESS
    monkeypatch.setattr(check, "recorded", lambda *_: {name: 1})
    recording.grow([CHAPTER], full)
    monkeypatch.setattr(check, "recorded", lambda *_: {name: 2})
    record = Record.load(full.reference / CHAPTER)
    record.entries.popitem()
    recording.write(record, full)
    assert json.loads(witness.read_text()) == {name: 1}
    # A run's own trials are not older, even once it has written them.
    record.entries.popitem()
    record.reused.clear()
    recording.write(record, full)
    assert json.loads(witness.read_text()) == {name: 2}
