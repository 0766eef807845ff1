from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from papermill import PapermillExecutionError

from benchmarks.harness.notebooks import execute_all
from benchmarks.harness.record import Record
from benchmarks.harness.running import Run


def write_notebook(workspace, code):
    cells = [
        new_markdown_cell("# Speed"),
        new_code_cell('saved = ""', metadata={"tags": ["parameters"]}),
        new_code_cell(code),
        new_markdown_cell("## A heading that others link to"),
    ]
    (workspace.root / "notebooks").unlink()
    (workspace.root / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=cells), workspace.notebook("speed"))


def test_only_a_run_that_was_cut_short_excuses_a_page_that_fails(scratch):
    write_notebook(scratch, "1 / 0")
    run, shown = Run("speed", scratch), replace(scratch, saved="quick")
    run.first_round()
    run.save().save((published := replace(scratch, saved="published")).output / "speed")
    execute_all(["speed"], shown)
    page = shown.page("speed").read_text()
    assert "until more of this chapter's trials" in page and "## A heading that others" in page
    with pytest.raises(PapermillExecutionError, match="ZeroDivisionError"):
        execute_all(["speed"], published)

    # One seed is still to run, of a method that has others.
    results = Record.load(scratch.reference / "speed").results()
    results.trials.loc[0, "status"] = "pending"
    results.save(shown.output / "speed")
    with pytest.raises(PapermillExecutionError, match="ZeroDivisionError"):
        execute_all(["speed"], shown)


def test_a_page_can_start_a_worker(scratch):
    code = """import multiprocessing
worker = multiprocessing.get_context("spawn").Process(target=print)
worker.start()
worker.join()
"code", worker.exitcode"""
    write_notebook(scratch, code)
    execute_all(["speed"], scratch)
    assert "('code', 0)" in scratch.page("speed").read_text()
