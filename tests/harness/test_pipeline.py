"""The real `dvc repro`, in a workspace from a wheel: no data or network, and a space in its path.
It has the added methods and chapter of `docs/extending.md`, and some broken methods.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

from benchmarks.harness.claims import claims_of
from benchmarks.harness.pipeline import drop_if_damaged
from benchmarks.harness.workspace import ROOT, Workspace

CLAIMS = {claim.id: name for name in Workspace("quick").chapters for claim in claims_of(name)}
CLAIMS["adjustment"] = "confounding"
LOCK = b"schema: '2.0'\nstages:\n  data:\n    cmd: python -m benchmarks data\n"
BROKEN = """
import numpy as np

def discover(table, seed):
    return {"graph": np.roll(np.eye(table.shape[1], dtype=bool), 1, axis=1)}

def fit(graph, tables, seeds, **_):
    raise ArithmeticError("<b>no inverse</b>")

def estimator(classify, seed):
    return None

def classify(unlabelled, **_):
    return {"labels": np.zeros(3)}
"""


def python(root, *arguments):
    env = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(root.parent / "installed"),
        "PC_ENGINE_DATA": str(root / "nowhere"),
        "PC_ENGINE_OFFLINE": "1",
        "XDG_CACHE_HOME": str(root.parent / "cache"),
    }
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repro(root):
    return set(re.findall(r"Running stage '(.+?)'", python(root, "-m", "dvc", "repro")))


def git(root, words):
    return subprocess.check_output(["git", *words.split()], cwd=root, text=True)


def page(root, name):
    return (root / "results" / "quick" / "book" / f"{name}.html").read_text()


@pytest.fixture(scope="module")
def root(tmp_path_factory, tiny_parameters):
    (root := tmp_path_factory.mktemp("a copy") / "pc engine").mkdir()
    wheel = next(WheelBuilder(str(ROOT)).build(directory=str(root.parent), versions=["standard"]))
    zipfile.ZipFile(wheel).extractall(root.parent / "installed")
    python(root, "-m", "pc_engine", "init", ".")

    guide = (root / "docs" / "extending.md").read_text()
    added = yaml.safe_load(re.search(r"```yaml\n(.*?)```", guide, re.DOTALL)[1])["added"]
    for example in (root / "examples" / "added").glob("*.py"):
        folder = "datasets" if example.stem == "sprinkler" else "methods"
        shutil.copy(example, root / "benchmarks" / folder)
    (root / "benchmarks" / "methods" / "broken.py").write_text(BROKEN)
    for kind in added.keys() - {"datasets"}:
        added[kind]["Broken"] = {"adapter": "broken"}
    parameters = yaml.safe_load(tiny_parameters) | {"added": added}
    (root / "params.yaml").write_text(yaml.safe_dump(parameters, sort_keys=False))

    shutil.copytree(root / "examples/chapter/confounding", root / "benchmarks/chapters/confounding")
    shutil.copy(root / "examples/chapter/confounding.py", root / "notebooks")
    contents = yaml.safe_load((path := root / "book" / "contents.yaml").read_text())
    contents["chapters"]["confounding"] = "My own"
    path.write_text(yaml.safe_dump(contents, sort_keys=False))

    for words in (
        "init",
        "add .",
        "-c user.name=Ada -c user.email=ada@example.org commit -m Start",
    ):
        git(root, words)
    repro(root)
    return root


def test_the_wheel_installs_one_package(root):
    installed = {path.name for path in (root.parent / "installed").iterdir()}
    assert {name for name in installed if not name.endswith(".dist-info")} == {"pc_engine"}


def test_a_run_leaves_the_checkout_clean(root):
    assert git(root, "status --porcelain") == ""


def test_an_added_chapter_has_its_page_verdict_and_metrics(root):
    assert "smaller runs suggest that it holds" in page(root, "confounding")
    assert "My own" in page(root, "index")
    served = pd.read_csv(root / "results" / "quick" / "book" / "claims.csv", index_col="id")
    assert served.verdict["adjustment"] == "inconclusive"  # Its `quick` profile is reduced.
    assert len(pd.read_csv(root / "results" / "quick" / "book" / "adjustment.csv")) == 12
    assert "confounding/metrics.json" in python(root, "-m", "dvc", "metrics", "show")


def test_the_book_builds_and_says_what_is_missing(root):
    for name in ("index", "sachs"):
        assert "$PC_ENGINE_DATA/sachs/sachs.2005.continuous.txt" in page(root, name)
    assert "digits stand in for MNIST" in page(root, "coloured")
    assert "stand in for the NSW" in page(root, "effects")
    verdicts = pd.read_csv(root / "results" / "quick" / "claims.csv", index_col="id").verdict
    assert verdicts.index.tolist() == list(CLAIMS)
    assert verdicts["pc-coloured"] == verdicts["pc-ipc"] == "not run"
    for claim, chapter in CLAIMS.items():
        assert f'href="{chapter}.html#{claim}"' in page(root, "claims")
        assert f'id="{claim}"' in page(root, chapter)


@pytest.mark.parametrize(
    ("chapter", "name", "reason"),
    [
        ("discovery", "Strong pairs", "graph has a cycle"),
        ("leaderboard", "Strong pairs", "graph has a cycle"),
        ("leaderboard", "Sprinkler", "graph has a cycle"),
        ("queries", "No effects", "&lt;b&gt;no inverse"),
        ("effects", "No effects", "&lt;b&gt;no inverse"),
        ("injection_real", "Neighbours", "has no attribute"),
        ("injection_survival", "Neighbours", "has no attribute"),
        ("classification", "Centroids", "labels has shape (3,)"),
    ],
)
def test_an_added_method_is_shown_and_a_broken_one_costs_only_itself(root, chapter, name, reason):
    trials = pd.read_csv(root / "results" / "quick" / chapter / "trials.csv")
    assert set(trials[trials.status != "ok"].method) == {"Broken"}
    assert re.search(rf"<t[dh]>{name}</t[dh]>", page(root, chapter))
    assert reason in page(root, chapter)


def test_a_changed_parameter_reruns_only_what_depends_on_it(root):
    stored = set((root / "results" / "trials").iterdir())
    pages = root / "results" / "quick" / "pages"
    drawn = {(path := pages / f"{name}.ipynb"): path.stat().st_mtime for name in CLAIMS.values()}
    parameters = yaml.safe_load((root / "params.yaml").read_text())
    parameters["quick"]["discovery"]["methods"]["New"] = {"adapter": "empty"}
    (root / "params.yaml").write_text(yaml.safe_dump(parameters, sort_keys=False))
    assert repro(root) == {"data", "experiments", "experiment@discovery", "book"}
    assert {p for p, time in drawn.items() if p.stat().st_mtime != time} == {
        pages / "discovery.ipynb"
    }
    assert len(set((root / "results" / "trials").iterdir()) - stored) == 2 * 2  # Seeds × scales.


@pytest.mark.parametrize(("end", "kept"), [(0, False), (10, False), (33, False), (None, True)])
def test_a_lock_that_a_kill_cut_short_is_removed(tmp_path, end, kept):
    (lock := tmp_path / "dvc.lock").write_bytes(LOCK[:end])
    drop_if_damaged(lock)
    assert lock.exists() == kept
