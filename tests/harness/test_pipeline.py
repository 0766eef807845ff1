"""The real `dvc repro`, on a copy with no git, no data, no network and a space in its path."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from benchmarks.claims.catalogue import CLAIMS
from benchmarks.workspace import ROOT

FETCHES = {"fetch@sachs", "fetch@images", "fetch@tables", "fetch@networks"}


def dvc(root, *arguments):
    env = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PC_ENGINE_DATA": str(root / "nowhere"),
        "PC_ENGINE_OFFLINE": "1",
        "XDG_CACHE_HOME": str(root / "nowhere"),
    }
    command = [sys.executable, "-m", "dvc", *arguments]
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repro(root):
    return set(re.findall(r"Running stage '(.+?)'", dvc(root, "repro")))


@pytest.fixture(scope="module")
def root(tmp_path_factory, tiny_parameters):
    root = tmp_path_factory.mktemp("a copy") / "pc engine"
    for folder in ("pc_engine", "benchmarks", "notebooks", "book"):
        shutil.copytree(ROOT / folder, root / folder)
    (root / ".dvc").mkdir()
    for file in ("dvc.yaml", "constraints.txt", ".dvcignore", ".dvc/config"):
        shutil.copy(ROOT / file, root / file)
    (root / "params.yaml").write_text(tiny_parameters)
    dvc(root, "config", "--local", "core.no_scm", "true")
    repro(root)
    return root


def test_the_book_builds_and_says_what_is_missing(root):
    book = root / "results" / "quick" / "book"
    front = (book / "index.html").read_text()
    for page in (front, (book / "sachs.html").read_text()):
        assert "$PC_ENGINE_DATA/sachs/sachs.2005.continuous.txt" in page
    assert "digits stand in for MNIST" in (book / "coloured.html").read_text()
    verdicts = pd.read_csv(book.parent / "claims.csv", index_col="id").verdict
    assert verdicts.index.tolist() == [claim.id for claim in CLAIMS]
    assert verdicts["pc-coloured"] == verdicts["pc-ipc"] == "not run"
    for claim in CLAIMS:
        assert f'href="{claim.experiment}.html#{claim.id}"' in front
        assert f'id="{claim.id}"' in (book / f"{claim.experiment}.html").read_text()
    for page in book.glob("*.html"):
        assert not re.search(r'class="output (stderr|traceback)|src="http', page.read_text()), page


def test_a_second_run_only_looks_for_the_data(root):
    assert repro(root) == FETCHES
    assert "cf_mse" in dvc(root, "metrics", "show")


def test_a_changed_parameter_reruns_only_what_depends_on_it(root):
    stored = set((root / "results" / "trials").iterdir())
    parameters = yaml.safe_load((root / "params.yaml").read_text())
    parameters["quick"]["discovery"]["methods"]["Sort by variance"]["options"] = {"threshold": 0.1}
    (root / "params.yaml").write_text(yaml.safe_dump(parameters, sort_keys=False))
    assert repro(root) == FETCHES | {"experiment@discovery", "claims", "book"}
    assert len(set((root / "results" / "trials").iterdir()) - stored) == 2 * 2  # Seeds × scales.
