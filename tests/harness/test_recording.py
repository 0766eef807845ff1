"""A record that grows, in a git repository whose one chapter is that of `docs/extending.md`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import benchmarks.chapters
from benchmarks.harness import check, recording
from benchmarks.harness.claims import claims_table
from benchmarks.harness.provenance import this_machine
from benchmarks.harness.record import TRIALS, Record
from benchmarks.harness.results import Results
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
    (root / "params.yaml").write_text("profile: quick")
    (root / ".gitignore").write_text("results\n__pycache__\n")
    git(root, "init", "--initial-branch=main")
    sign(root)
    git(root, "add", ".")
    git(root, "commit", "--message", "Start")
    folders = [*benchmarks.chapters.__path__, str(root / "benchmarks" / "chapters")]
    monkeypatch.setattr(benchmarks.chapters, "__path__", folders)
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
    path.write_text(path.read_text().replace(old, new))


def test_each_trial_is_committed_with_its_commit_and_hardware(full, monkeypatch):
    monkeypatch.setattr(recording, "COMMIT_SECONDS", 0)
    code = git(full.root, "rev-parse", "--short=10", "HEAD")
    grow_some(full, monkeypatch, 3)
    assert git(full.root, "log", "--format=%s").count("Record a trial of confounding") == 3
    assert git(full.root, "status", "--porcelain") == ""
    origins = [entry.origin for entry in record(full).entries.values() if entry.origin]
    assert [(origin.commit, origin.hardware) for origin in origins] == [(code, this_machine())] * 3
    assert record(full).pending == COUNT - 3


def test_another_machine_runs_only_what_the_record_lacks(full, monkeypatch):
    grow_some(full, monkeypatch, 15)
    assert claims_table({CHAPTER: record(full).results()}).verdict.item() == "inconclusive"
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
    assert claims_table({CHAPTER: results}).verdict.item() == "reproduced"

    commits = git(full.root, "rev-list", "--count", "HEAD")
    recording.grow([CHAPTER], full)
    assert (len(ran), git(full.root, "rev-list", "--count", "HEAD")) == (COUNT - 15, commits)


def test_new_settings_run_cheapest_first_and_replace_only_what_they_change(full, monkeypatch):
    recording.grow([CHAPTER], full)
    edit(full, "params.yaml", "[100, 10000]", "[90000, 10000, 50]")
    git(full.root, "commit", "--all", "--message", "Edit")
    ran = watch(monkeypatch)
    recording.grow([CHAPTER], full)
    for method in ("Adjusted", "Raw"):
        order = [labels["setting"] for labels in ran if labels["method"] == method]
        assert order == ["50 rows"] * 10 + ["90000 rows"] * 10
    assert set(record(full).results().trials.setting) == {"90000 rows", "10000 rows", "50 rows"}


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
        patch.setattr(recording, "Queue", lambda folder, cheapest_first: queue(folder))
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
    assert not full.reference.exists() and Results.load(full.output / CHAPTER).pending == 0
    if when == "before":
        with pytest.raises(ValueError, match=r"\(edited\): nothing was accepted"):
            recording.accept([CHAPTER], full)


def test_a_rerun_prints_how_far_each_trial_moved_and_keeps_the_record(full, monkeypatch, capsys):
    recording.grow([CHAPTER], full)
    before = (full.reference / CHAPTER / TRIALS).read_bytes()
    trial = sys.modules[f"benchmarks.chapters.{CHAPTER}.trial"]
    sound = trial.estimate
    monkeypatch.setattr(trial, "estimate", lambda data, adjust: sound(data, False))
    recording.rerun([CHAPTER], full)
    printed = capsys.readouterr().out
    assert "20 of 40 rerun trials moved" in printed and "Raw, 100 rows, 0: same" in printed
    assert "Adjusted, 10000 rows, 3: error 0.0" in printed
    assert (full.reference / CHAPTER / TRIALS).read_bytes() == before
    assert not check.check([CHAPTER], full)
    recording.accept([CHAPTER], full)
    assert check.check([CHAPTER], full)


def test_a_damaged_line_is_named(full):
    recording.grow([CHAPTER], full, minutes=0)
    path = full.reference / CHAPTER / TRIALS
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"Line {COUNT} of"):
        record(full)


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
