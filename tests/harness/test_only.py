"""One added method, in a fresh workspace, beside the recorded rivals."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest

from benchmarks import methods
from benchmarks.chapters.discovery.claims import contests
from benchmarks.harness.files import read_json
from benchmarks.harness.record import Record
from benchmarks.harness.running import Run
from benchmarks.harness.workspace import ROOT, Workspace
from pc_engine.command.main import main

ADDED = """
added:
  discovery:
    Strong pairs: {adapter: strong_pairs}
    Second one: {adapter: empty}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    main(["init", str(root := tmp_path_factory.mktemp("fresh") / "book")])
    shutil.copy(ROOT / "examples" / "added" / "strong_pairs.py", root / "benchmarks" / "methods")
    (root / "params.yaml").write_text(ADDED)
    return root


def method(root, *words):
    command = [sys.executable, "-m", "benchmarks", "method", *words]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_only_it_runs_and_it_stands_beside_the_recorded_rivals(root):
    done = method(root, "Strong pairs")
    assert done.returncode == 0, done.stdout + done.stderr
    results, ran = root / "results" / "added", 0
    for chapter in ("discovery", "sachs", "leaderboard"):
        trials = pd.read_csv(results / chapter / "trials.csv")
        ran += trials.method.eq("Strong pairs").sum()
        if f"{chapter} is left out" in done.stdout:
            continue
        rivals = Record.load(Workspace("quick").reference / chapter).results().trials
        shown = trials[trials.method != "Strong pairs"]
        assert len(shown) and set(shown.seconds) <= set(rivals.seconds)
        assert str(page := results / "book" / f"{chapter}.html") in done.stdout
        assert "<td>Strong pairs</td>" in (text := page.read_text()) and "were recorded" in text
        assert "Second one" not in text
        assert any(
            "/ Strong pairs / shd" in name for name in read_json(results / chapter / "metrics.json")
        )
    assert 0 < len(list((root / "results" / "trials").iterdir())) <= ran


def test_an_unknown_name_lists_the_known_ones(root):
    done = method(root, "Strong pair", "Other")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "'Strong pair', 'Other'. It has 'Strong pairs', 'Second one'" in done.stderr


def test_at_full_size_it_meets_the_graphs_behind_the_verdicts(root, monkeypatch):
    monkeypatch.setattr(methods, "__path__", [*methods.__path__, str(root / "benchmarks/methods")])
    workspace = Workspace("full", root=root, only=("Strong pairs",))
    rivals = Record.load(workspace.reference / "discovery")
    planned = Run("discovery", workspace, rivals).first_round().values()
    labels = pd.DataFrame(job.trial.labels for job in planned)
    assert set(labels.method) == {"Strong pairs"}
    judged, graph = contests(rivals.results()), ["setting", "seed"]
    met = labels[labels.part == "rerun"]
    assert set(met[graph].itertuples(False)) == set(judged[graph].itertuples(False))
