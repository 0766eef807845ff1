"""Run recorded trials again, and say how far their scores moved. The record stays as it is."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .experiment import experiment_of
from .record import Entry, Record, latest
from .rows import directions
from .running import Run, complete, queue_for
from .workspace import Workspace


def rerun(chapters: list[str], workspace: Workspace, minutes: float = math.inf) -> None:
    """Run the chapters' trials, cheapest first, and print the score of each that moved most."""
    runs = [Run(name, workspace) for name in chapters]
    # A store of its own, or the machine that made the record would only read it back.
    store = workspace.trials.with_name("reruns")
    complete(runs, queue_for(workspace, store, cheapest_first=True), minutes)
    for run in runs:
        print(_movements(Record.load(workspace.reference / run.record.chapter), run.record))


def rerun_one(key: str, workspace: Workspace) -> bool:
    """Train one recorded trial afresh, and print both scores. Return whether it ended alike."""
    record, old = _find(key, workspace)
    record.ended = [entry for entry in record.ended if entry.key != key]
    run = Run(record.chapter, workspace, record, wanted=lambda planned, _: planned == key)
    if run.record.missing:
        raise ValueError(f"{record.chapter} cannot run. {run.record.missing}")
    print(f"{record.chapter}: {_name(old)}. It took {old.seconds or 0:,.0f} s.")
    with tempfile.TemporaryDirectory() as scratch:
        run.start(queue := queue_for(workspace, Path(scratch)))
        queue.run()
    if (new := run.record.entries.get(key)) is None:
        commit = old.origin and old.origin.commit
        raise ValueError(f"Today's plan has no such trial. To rerun it, check out {commit}.")
    heads = ["method", "seed", "score", "recorded", "rerun"]
    scores = pd.DataFrame(_scores(old, new, record.chapter), columns=heads)
    if len(scores):
        print(scores.to_string(index=False, float_format="{:.6g}".format))
    print(f"Recorded and rerun: {_movement(old, new, record.chapter)}.")
    return new.status == old.status


def _find(key: str, workspace: Workspace) -> tuple[Record, Entry]:
    for name in workspace.chapters:
        record = Record.load(workspace.reference / name)
        if entry := latest(record.ended).get(key):
            return record, entry
    raise ValueError(
        f"The record of {workspace.profile} has no trial {key}. A claim's runs name theirs in the "
        "column `trial`."
    )


def _name(entry: Entry) -> str:
    return ", ".join(str(label) for label in entry.labels.values() if label != "")


def _scores(old: Entry, new: Entry, chapter: str) -> Iterator[tuple[str, int, str, float, float]]:
    measures = directions(experiment_of(chapter).row)
    for before, after in zip(old.rows, new.rows, strict=False):
        for name in measures:
            if name in before and name in after:
                yield before["method"], before["seed"], name, before[name], after[name]


def _movement(old: Entry, new: Entry, chapter: str) -> str:
    """Describe the score that moved by the largest share."""
    if new.status != old.status:
        return f"{old.status} → {new.status}"
    moves = [
        (abs(after - before) / max(abs(before), abs(after)), name, before, after)
        for *_, name, before, after in _scores(old, new, chapter)
        if before != after
    ]
    return "{1} {2:.4g} → {3:.4g} ({0:.1%})".format(*max(moves)) if moves else "same"


def _movements(old: Record, new: Record) -> str:
    lines = [
        f"  {_name(entry)}: {_movement(before, entry, new.chapter)}"
        for key, entry in new.entries.items()
        if entry.origin and (before := old.entries.get(key)) and before.origin
    ]
    count = sum(not line.endswith(": same") for line in lines)
    return "\n".join([*lines, f"{new.chapter}: {count} of {len(lines)} rerun trials moved."])
