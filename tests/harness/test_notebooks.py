from dataclasses import replace

import pytest
from papermill import PapermillExecutionError

from benchmarks.harness.notebooks import execute_all
from benchmarks.harness.record import Record
from benchmarks.harness.running import Run

NOTEBOOK = """# %% [markdown]
# # Speed

# %% tags=["parameters"]
saved = ""

# %%
1 / 0

# %% [markdown]
# ## A heading that others link to
"""


def test_only_a_run_that_was_cut_short_excuses_a_page_that_fails(scratch):
    (scratch.root / "notebooks").mkdir()
    (scratch.root / "notebooks" / "speed.py").write_text(NOTEBOOK)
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
    (scratch.root / "notebooks").mkdir()
    (scratch.root / "notebooks" / "speed.py").write_text(NOTEBOOK.replace("1 / 0", code))
    execute_all(["speed"], scratch)
    assert "('code', 0)" in scratch.page("speed").read_text()
