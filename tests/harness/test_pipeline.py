"""The real `dvc repro`, in a workspace from a wheel: no data or network, and a space in its path.
Every chapter has tiny sizes of its own. It has the added methods and chapter of
`docs/extending.md`, and some broken methods.
"""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder

from benchmarks.harness.claims import claims_of
from benchmarks.harness.record import Record
from benchmarks.harness.workspace import ROOT, Workspace, read_yaml

QUICK, SIZES = Workspace("quick"), Path(__file__).with_name("sizes")
CLAIMS = {claim.id: name for name in QUICK.chapters for claim in claims_of(name)}
CLAIMS["adjustment"] = "confounding"
GATE = """
_sound = estimate

def estimate(data, adjust):
    import os, time
    with open("started.log", "a") as log:
        print(adjust, file=log)
    while len(open("started.log").readlines()) > 6 and not os.path.exists("gate.log"):
        time.sleep(0.05)
    return _sound(data, adjust)
"""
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


def environment(root):
    return os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PC_ENGINE_DATA": str(root / "nowhere"),
        "PC_ENGINE_OFFLINE": "1",
        "XDG_CACHE_HOME": str(root.parent / "cache"),
        "DVC_SITE_CACHE_DIR": str(root.parent / "cache"),
    }


def python(root, *arguments, status=0, **variables):
    command, env = [sys.executable, "-m", *arguments], environment(root) | variables
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def dvc(root, words):
    return python(root, "dvc", *words.split())


def repro(root):
    return set(re.findall(r"Running stage '(.+?)'", dvc(root, "repro")))


def stale(root):
    return set(json.loads(dvc(root, "status --json")))


def commit(root):
    git(root, "add .")
    git(root, "commit --message Change")


@contextmanager
def appended(path, text):
    before = path.read_text()
    path.write_text(before + text)
    try:
        yield
    finally:
        path.write_text(before)


def git(root, words):
    return subprocess.check_output(["git", *words.split()], cwd=root, text=True)


def page(root, name):
    return (root / "results" / "quick" / "book" / f"{name}.html").read_text()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    (root := tmp_path_factory.mktemp("a copy") / "pc engine").mkdir()
    wheel = next(WheelBuilder(str(ROOT)).build(directory=str(root.parent), versions=["standard"]))
    zipfile.ZipFile(wheel).extractall(root.parent / "installed")
    python(root, "pc_engine", "init", ".", PYTHONPATH=str(root.parent / "installed"))
    assert git(root, "status --porcelain") == ""

    guide = (root / "docs" / "extending.md").read_text()
    added = yaml.safe_load(re.search(r"```yaml\n(.*?)```", guide, re.DOTALL)[1])["added"]
    for example in (root / "examples" / "added").glob("*.py"):
        folder = "datasets" if example.stem == "sprinkler" else "methods"
        shutil.copy(example, root / "benchmarks" / folder)
    (root / "benchmarks" / "methods" / "broken.py").write_text(BROKEN)
    for kind in added.keys() - {"datasets"}:
        added[kind]["Broken"] = {"adapter": "broken"}
    parameters = {name: read_yaml(SIZES / f"{name}.yaml")["tiny"] for name in QUICK.chapters}
    for name, sizes in parameters.items():
        for kind in QUICK.standard(name).TAKES:
            chosen = "regimes" if kind == "datasets" else "methods"
            if sizes.get(chosen):
                sizes[chosen] += list(added[kind])
    parameters |= {"confounding": {"seeds": 3}, "added": added}
    (root / "params.yaml").write_text(yaml.safe_dump(parameters, sort_keys=False))

    shutil.copytree(root / "examples/chapter/confounding", root / "benchmarks/chapters/confounding")
    shutil.copy(root / "examples/chapter/confounding.ipynb", root / "notebooks")
    contents = yaml.safe_load((path := root / "book" / "contents.yaml").read_text())
    contents["chapters"]["confounding"] = "My own"
    path.write_text(yaml.safe_dump(contents, sort_keys=False))

    stage = re.search(r"```yaml\n( +confounding:\n.*?)```", guide, re.DOTALL)[1]
    stages = (root / "dvc.yaml").read_text()
    (root / "dvc.yaml").write_text(stages.replace("      queries:\n", stage + "      queries:\n"))

    git(root, "config user.name Ada")
    git(root, "config user.email ada@example.org")
    commit(root)
    assert repro(root) == {
        *("real", "synthetic@queries", "synthetic@discovery", "synthetic@end_to_end", "book"),
        *(f"experiment@{name}" for name in contents["chapters"]),
    }
    return root


def test_the_wheel_installs_one_package(root):
    installed = {path.name for path in (root.parent / "installed").iterdir()}
    assert {name for name in installed if not name.endswith(".dist-info")} == {"pc_engine"}


def test_a_run_changes_only_the_lock_the_metrics_and_the_plots(root):
    changed = {line[3:] for line in git(root, "status --porcelain").splitlines()}
    assert {name for name in changed if not re.match("results/quick/(metrics|plots)/", name)} == {
        "dvc.lock"
    }
    commit(root)


def test_then_all_is_up_to_date(root):
    assert stale(root) == repro(root) == set()


def test_an_edit_makes_stale_only_the_chapters_that_use_it_and_the_check_refuses_them(root):
    assert re.search(r"^\d+ new$", python(root, "benchmarks", "check", "confounding"), re.MULTILINE)
    with appended(root / "pc_engine" / "castle" / "training.py", "BUG = 1\n"):
        users = "injection_synthetic", "injection_real", "injection_survival", "speed"
        assert stale(root) == {"book", *(f"experiment@{name}" for name in users)}
        for command in ("check", "accept"):
            said = python(root, "benchmarks", command, "injection_real", status=2)
            assert "stale: experiment@injection_real" in said
    assert "params.yaml changes `sachs." in python(root, "benchmarks", "check", "sachs", status=2)


def test_an_added_chapter_has_its_page_verdict_and_metrics(root):
    assert "smaller runs suggest that it holds" in page(root, "confounding")
    assert "My own" in page(root, "index")
    served = pd.read_csv(root / "results" / "quick" / "book" / "claims.csv", index_col="id")
    assert served.verdict["adjustment"] == "inconclusive"  # Its `quick` profile is reduced.
    assert len(pd.read_csv(root / "results" / "quick" / "book" / "adjustment.csv")) == 12
    (shown,) = json.loads(dvc(root, "metrics show --json")).values()
    metrics = {Path(path).stem: own["data"] for path, own in shown["data"].items()}
    assert "adjusted_error" in metrics["confounding"]
    assert not any("error" in own for own in metrics.values())  # DVC would report a fault.


def test_the_book_builds_and_says_what_is_missing(root):
    for name in ("index", "sachs"):
        assert "$PC_ENGINE_DATA/sachs/sachs.2005.continuous.txt" in page(root, name)
    assert "digits stand in for MNIST" in page(root, "coloured")
    assert "stand in for the NSW" in page(root, "effects")
    verdicts = pd.read_csv(root / "results" / "quick" / "claims.csv", index_col="id").verdict
    assert verdicts.index.tolist() == list(CLAIMS)
    assert set(verdicts.drop("adjustment")) == {"not run"}  # They have sizes of their own.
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


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_a_page_names_its_sizes_draws_them_and_offers_its_notebook(root, chapter):
    text, sizes = page(root, chapter), read_yaml(root / "params.yaml")[chapter]
    ran = json.loads((root / "results" / "quick" / chapter / "run.json").read_text())["settings"]
    assert ran["changed"] and all(ran[name] in (size, [size]) for name, size in sizes.items())
    assert "Such a run earns no verdict" in text
    assert "main scores" in text or (chapter == "sachs" and "nothing was run" in text)
    assert f'href="_sources/{chapter}.ipynb"' in text
    offered = root / "results" / "quick" / "book" / "_sources" / f"{chapter}.ipynb"
    assert offered.read_bytes() == QUICK.notebook(chapter).read_bytes()


def test_a_pull_gives_the_book_with_no_computing_and_no_real_data_are_pushed(root):
    remote, clone = root.parent / "remote", root.parent / "clone"
    python(root, "dvc", "remote", "add", "--default", "folder", str(remote))
    commit(root)
    dvc(root, "push")
    subprocess.run(["git", "clone", "--quiet", root, clone], check=True)
    dvc(clone, "pull")
    assert page(clone, "discovery") == page(root, "discovery")
    assert repro(clone) == {"real"}  # It only looks for the data, which each machine gets itself.
    pushed = {path.parent.name + path.name for path in remote.rglob("*")}
    for folder, expected in (("data", False), ("pages", True)):
        files = [path for path in (root / "results/quick" / folder).rglob("*") if path.is_file()]
        assert {hashlib.md5(path.read_bytes()).hexdigest() in pushed for path in files} == {
            expected
        }


def test_papermill_runs_the_sizes_that_it_is_given_and_refuses_others_by_name(root):
    call = "papermill", "notebooks/discovery.ipynb", str(out := root.parent / "out.ipynb")
    sizes = "{graphs: [SF2], nodes: [30], rows: 500, seeds: 3, methods: Sort by variance}"
    python(root, *call, "-y", sizes, "-p", "folder", str(kept := root.parent / "kept"))
    assert (
        "SF2 graphs of 30 nodes" in out.read_text() and "the paper reports 4" not in out.read_text()
    )
    trials = pd.read_csv(kept / "discovery" / "trials.csv")
    assert set(trials.setting) == {"SF2-30"} and set(trials.seed) == {0, 1, 2}
    assert "`nodez` is an unknown parameter" in python(root, *call, "-p", "nodez", "3", status=1)
    assert "`rows`: Input should be" in python(root, *call, "-p", "rows", "many", status=1)
    assert stale(root) == set() and git(root, "status --porcelain") == ""


def test_a_side_experiment_changes_one_key_and_touches_neither_record_nor_branch(root):
    head = git(root, "log --max-count 1")
    said = dvc(root, "exp run --name more -S discovery.rows=500 experiment@discovery")
    assert re.findall(r"Running stage '(.+?)'", said) == [
        "synthetic@discovery",
        "experiment@discovery",
    ]
    (changed,) = json.loads(dvc(root, "params diff --json")).values()
    assert {key: own["new"] for key, own in changed.items()} == {"discovery.rows": 500}
    assert list(json.loads(dvc(root, "metrics diff --json"))) == [
        "results/quick/metrics/discovery.json"
    ]
    plot = "results/quick/plots/discovery.csv"
    (drawn,) = json.loads(dvc(root, f"plots diff --json --targets {plot}"))["data"][plot]
    points = pd.DataFrame(drawn["content"]["data"]["values"]).pivot_table(
        "shd", "method", "rev", "first"
    )
    assert points["HEAD"].tolist() != points["workspace"].tolist()
    assert re.search(r"^more,.*,500,", dvc(root, "exp show --csv"), re.MULTILINE)
    assert git(root, "log --max-count 1") == head
    assert git(root, "status --porcelain benchmarks") == ""


def test_force_computes_again_and_a_killed_stage_resumes(root):
    force, log = "repro --force --single-item experiment@confounding", root / "started.log"
    with appended(root / "benchmarks" / "chapters" / "confounding" / "trial.py", GATE):
        command = [sys.executable, "-m", "dvc", *force.split()]
        killed = subprocess.Popen(command, cwd=root, env=environment(root), process_group=0)
        while len(list(root.glob("results/trials/unfinished/[!.]*.npz"))) < 5:
            assert killed.poll() is None
            time.sleep(0.05)
        kernel = psutil.Process(killed.pid).children(recursive=True)
        os.killpg(killed.pid, signal.SIGKILL)
        killed.wait()
        assert psutil.wait_procs(kernel, 60)[1] == []  # Nothing outlives the stage.
        finished = len(list(root.glob("results/trials/unfinished/[!.]*.npz")))
        (root / "gate.log").touch()
        for words, count in (("repro experiment@confounding", 12 - finished), (force, 12)):
            log.write_text("")
            dvc(root, words)
            assert len(log.read_text().split()) == count


def test_a_larger_profile_is_a_repro_that_grows_the_record(root):
    subprocess.run(["git", "clone", "--quiet", root, clone := root.parent / "full"], check=True)
    (clone / "book" / "contents.yaml").write_text("chapters: {confounding: My own}")
    (clone / "params.yaml").write_text("")
    git(clone, "config user.name Ada")
    git(clone, "config user.email ada@example.org")
    commit(clone)
    dvc(clone, "--cd profiles repro trials@full")
    assert git(clone, "log --max-count 1 --format=%s") == "Record trials of the full profile\n"
    assert len(Record.load(clone / "benchmarks/reference/full/confounding").ended) == 40
    assert git(clone, "status --porcelain") == "?? profiles/dvc.lock\n"
    assert "benchmarks book --profile full" in dvc(clone, "--cd profiles repro --dry book@full")
