"""The tutorial, and the commands that continue it, run as a reader would copy them."""

import ast
import sys
import warnings
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest

import pc_engine as pce

ROOT = Path(__file__).parents[1]
CELLS = nbformat.read(ROOT / "notebooks" / "tutorial.ipynb", 4).cells
CODE = [cell for cell in CELLS if cell.cell_type == "code"]
PROSE = "\n".join(cell.source for cell in CELLS if cell.cell_type == "markdown")
INSTALLED = {*sys.stdlib_module_names, "networkx", "numpy", "pandas", "pc_engine"}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Its names after a run in an empty folder. A warning would spoil the page, so it fails."""
    names = {"home": tmp_path_factory.mktemp("reader")}
    with chdir(names["home"]), warnings.catch_warnings(action="error", category=UserWarning):
        for cell in CODE:
            exec(cell.source, names)
    return SimpleNamespace(**names)


def test_the_reader_sees_all_the_code_and_it_needs_only_the_library():
    assert [cell.metadata.get("tags") for cell in CODE] == [["show-input"]] * len(CODE)
    nodes = [node for cell in CODE for node in ast.walk(ast.parse(cell.source))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {x.name for node in nodes if isinstance(node, ast.Import) for x in node.names}
    assert imported <= INSTALLED


def test_the_drug_seems_to_harm_and_the_model_finds_that_it_helps(story):
    assert story.seen.recovery.is_monotonic_decreasing
    assert story.seen.severity.is_monotonic_increasing
    assert story.checks.tested and story.checks.denied.empty
    assert 0 < story.effect.low < 3 < story.effect.high
    assert story.effect.adjusted_for == ("severity",)
    assert "far outside the data" in str(story.too_far)
    assert story.side_effect.label == "yes"
    truth = story.patients.recovery - 3 * story.patients.dose
    np.testing.assert_allclose(story.untreated.recovery, truth, atol=0.5)


def test_the_search_needs_the_tiers_to_settle_the_effect(story):
    assert set(map(frozenset, story.found.dag.edges)) == set(map(frozenset, story.graph.edges))
    assert not story.found.edges.directed.any()
    assert not story.guess.settled and len(story.guess.questions) == 2
    assert story.guess.range[0] < 0 < story.guess.range[1]
    assert set(story.guided.dag.edges) == set(story.graph.edges) and story.guided.edges.known.all()
    assert story.answer.settled and story.answer.low < 3 < story.answer.high


def test_its_command_writes_the_report(story, run_commands):
    run_commands(PROSE, story.home)
    report = (story.home / story.folder / "report.html").read_text("utf-8")
    assert f"by {story.answer.value:.1f}" in report


def test_the_examples_on_the_commands_page_continue_it(story, run_commands):
    home = story.home / story.folder
    run_commands((ROOT / "book" / "command.md").read_text("utf-8"), home)
    assert ("recovery", "dose") in pce.Knowledge.read(home / "answers.yaml").cannot_change
    assert (pce.read_table(home / "untreated.csv").dose == 0).all()
