"""`dvc.yaml` and `params.yaml`, against the code that they describe."""

import re
from functools import cache
from pathlib import Path

import grimp
import pandas as pd
import pytest
from dvc.repo import Repo

import pc_engine
from benchmarks.harness.check import means
from benchmarks.harness.experiment import experiment_of
from benchmarks.harness.files import read_json
from benchmarks.harness.record import Record
from benchmarks.harness.workspace import ROOT, Workspace, read_yaml

QUICK = Workspace("quick")
# Each chapter depends on those of these that it imports, and on no other.
PARTS = {"castle", "command", "discovery", "effects", "pcgraph", "scm"}


@cache
def graph():
    packages = "pc_engine", "benchmarks"
    return grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)


@cache
def stages():
    with Repo(str(ROOT)) as repo:
        return {stage.name: stage for stage in repo.index.stages}


def file_of(module):
    path = ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def public_homes(source):
    """`pc_engine` loads each of its names when it is first used."""
    imported = " ".join(re.findall(r"from pc_engine import (.+)", source))
    names = re.findall(r"\w+", imported) + re.findall(r"\b(?:pce|pc_engine)\.(\w+)", source)
    return {f"pc_engine{pc_engine._HOMES[name]}" for name in names if name in pc_engine._HOMES}


def imported_by(chapter):
    """Return the files that the notebook, the chapter's folder and its adapters reach."""
    cells = [c for c in read_json(QUICK.notebook(chapter))["cells"] if c["cell_type"] == "code"]
    code = "\n".join("".join(cell["source"]) for cell in cells)
    adapters = re.findall(r"'adapter': '(\w+)'", str(QUICK.settings(chapter).stored()))
    waiting = {
        *re.findall(r"^from (benchmarks\S*) import", code, re.MULTILINE),
        *public_homes(code),
    }
    waiting |= {f"benchmarks.methods.{name}" for name in adapters}
    waiting |= graph().find_descendants(f"benchmarks.chapters.{chapter}")
    found = set()
    while waiting:
        found.add(module := waiting.pop())
        waiting |= graph().find_modules_directly_imported_by(module)
        if module.startswith("benchmarks"):
            waiting |= public_homes(file_of(module).read_text("utf-8"))
        waiting -= found
    return set(map(file_of, found))


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_a_stage_depends_on_what_its_chapter_imports_and_reads(chapter):
    deps = {Path(dep.fs_path) for dep in stages()[f"experiment@{chapter}"].deps}
    files = imported_by(chapter) - {ROOT / "benchmarks" / "__init__.py"}
    assert {file for file in files if not deps & {file, *file.parents}} == set()
    if (library := ROOT / "pc_engine") not in deps:
        used = {parent for file in files for parent in file.parents}
        assert {library / name for name in PARTS} & deps <= used

    experiment, settings = experiment_of(chapter), QUICK.settings(chapter)
    assert (QUICK.synthetic(chapter) in deps) == bool(experiment.generate)
    assert (f"synthetic@{chapter}" in stages()) == bool(experiment.generate)
    assert (QUICK.data in deps) == bool(experiment.reads(settings))
    assert {QUICK.output / name for name in settings.NEEDS} <= deps


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_every_size_is_in_params_yaml_at_its_standard_value_and_in_the_notebook(chapter):
    standard = QUICK.standard(chapter)
    sizes = {name: standard.stored()[name] for name in standard.SIZES}
    assert sizes and read_yaml(ROOT / "params.yaml")[chapter] == sizes
    cells = read_json(QUICK.notebook(chapter))["cells"]
    (declared,) = (c["source"] for c in cells if c["metadata"].get("tags") == ["parameters"])
    exec("".join(declared), {}, parameters := {})
    assert parameters == dict.fromkeys(sizes) | {"profile": "quick", "folder": "", "saved": ""}
    (call,) = (source for cell in cells if "= Page(" in (source := "".join(cell["source"])))
    assert [name for name in sizes if f"{name}={name}" not in call] == []


@pytest.mark.parametrize("chapter", QUICK.chapters)
def test_the_plot_draws_a_column_that_has_values(chapter):
    (plot,) = (out for out in stages()[f"experiment@{chapter}"].outs if out.plot)
    experiment, recorded = experiment_of(chapter), Record.load(QUICK.reference / chapter).results()
    assert means(recorded.trials, experiment.row, *experiment.plotted)[plot.plot["x"]].notna().any()
    assert {plot.plot["x"], plot.plot["y"]} <= set(pd.read_csv(plot.fs_path))


def test_the_notebooks_hold_no_outputs():
    notebooks = [*ROOT.glob("notebooks/*"), *ROOT.glob("examples/chapter/*.ipynb")]
    cells = [cell for path in notebooks if path.is_file() for cell in read_json(path)["cells"]]
    assert cells and not any(cell.get("outputs") for cell in cells)
