"""Run added methods alone, beside the recorded trials of their rivals."""

import shutil
from collections.abc import Mapping
from dataclasses import replace

from .record import Record
from .running import Run, complete, queue_for
from .workspace import Workspace


def restricted(names: list[str], workspace: Workspace) -> Workspace:
    """Return a workspace with a folder of its own, and only these added entries, or all."""
    every = list(dict.fromkeys(n for c in workspace.chapters for n in workspace.added_names(c)))
    if not every:
        raise ValueError("Nothing is listed under `added` in params.yaml. See docs/extending.md.")
    if unknown := [name for name in names if name not in every]:
        raise ValueError(
            f"Nothing under `added` in params.yaml is called {', '.join(map(repr, unknown))}. "
            f"It has {', '.join(map(repr, every))}."
        )
    return replace(workspace, saved="added", only=tuple(names or every))


def run(workspace: Workspace) -> list[str]:
    """Run the added entries of a `restricted` workspace. Return the chapters that show them."""

    def is_added(labels: Mapping[str, object]) -> bool:
        # An added data set is a setting. It has no recorded rivals, so every method runs on it.
        return labels.get("method") in workspace.only or labels.get("setting") in workspace.only

    chapters = [name for name in workspace.chapters if workspace.added_names(name)]
    shutil.rmtree(workspace.output, ignore_errors=True)
    runs, comparable = [], set[str]()
    for name in workspace.chosen(chapters):
        rivals = Record.load(workspace.reference / name)
        rivals.ended = [entry for entry in rivals.ended if not is_added(entry.labels)]
        runs.append(Run(name, workspace, rivals, lambda _, job: is_added(job.trial.labels)))
    complete(runs, queue_for(workspace))
    for record in (each.record for each in runs):
        if record.missing and (record.pending or not record.entries):
            print(f"{record.chapter} is left out: its record is of the real data. {record.missing}")
        else:
            comparable.add(record.chapter)
    return [name for name in chapters if comparable >= set(workspace.chosen([name]))]
