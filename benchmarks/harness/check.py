"""The metric check: a run's figures against the recorded ones."""

import os
import re
from collections.abc import Mapping

import pandas as pd

from . import pipeline
from .experiment import experiment_of
from .files import read_json
from .record import Record
from .results import Results
from .rows import Row, directions
from .trials.fingerprint import code
from .workspace import Workspace

SPREAD = "spread.json"
# A figure may move by this many of its measured deviations. The recorded value has one too, so
# that is 3.5 deviations of their difference.
DEVIATIONS = 5
# Or by this share of itself, since a few reruns may miss a rare tie.
SHARE = 0.02
DIGITS = 6
FAILING = ("worse", "missing")


def means(trials: pd.DataFrame, row: type[Row], *others: str) -> pd.DataFrame:
    """Return the mean of each `Loss`, `Gain` and field in `others`, for each `part / method`."""
    methods = trials.groupby(trials.part + " / " + trials.method, sort=False)
    return methods[[*directions(row), *others]].mean()


def method_means(trials: pd.DataFrame, row: type[Row]) -> dict[str, float]:
    """Return those means, named `part / method / measure`."""
    return {
        f"{method} / {measure}": round(float(value), DIGITS)
        for method, own in means(trials, row).iterrows()
        for measure, value in own.dropna().items()
    }


def figures(results: Results, chapter: str) -> dict[str, float]:
    """Return the headline figures, and each method's mean scores and count of good trials."""
    trials = results.trials
    good = trials.status.eq("ok").groupby([trials.part, trials.method], sort=False).sum()
    counts = {f"{part} / {method} / trials": float(n) for (part, method), n in good.items()}
    headline = {name: round(float(x), DIGITS) for name, x in results.metrics.items() if pd.notna(x)}
    return headline | counts | method_means(trials, experiment_of(chapter).row)


def recorded(chapter: str, workspace: Workspace) -> dict[str, float]:
    record = Record.load(workspace.reference / chapter)
    return figures(record.results(), chapter) if record.entries else {}


def better_side(figure: str, row: type[Row]) -> int:
    """Return the direction of the longest measure that a figure's name holds, or 0 if none.

    So a headline, such as `standardised_shd`, has the status of the mean that it repeats.
    """
    sides = directions(row) | {"trials": 1}
    named = [m for m in sides if re.search(rf"(^|_){m}(_|$)", figure.rpartition(" / ")[2])]
    return sides[max(named, key=len)] if named else 0


def compare(
    old: Mapping[str, float], new: Mapping[str, float], chapter: str, workspace: Workspace
) -> pd.DataFrame:
    """Return one row for each figure; its `status` is same, better, worse, missing or new."""
    path = workspace.reference / chapter / SPREAD
    spread = read_json(path)["deviations"] if path.exists() else {}
    row, rows = experiment_of(chapter).row, []
    for name in {**old, **new}:
        allowed, status = None, "new" if name not in old else "missing"
        if name in old and name in new:
            allowed = max(DEVIATIONS * spread.get(name, 0), SHARE * abs(old[name]), 10**-DIGITS)
            allowed *= not name.endswith(" / trials")
            change = new[name] - old[name]
            gain = change * better_side(name, row)
            status = "same" if abs(change) <= allowed else "better" if gain > 0 else "worse"
        rows.append((name, old.get(name), new.get(name), allowed, status))
    return pd.DataFrame(rows, columns=["figure", "recorded", "fresh", "tolerance", "status"])


def refuse_stale(chapters: list[str], workspace: Workspace) -> None:
    """Raise a `ValueError` unless the results are those of today's code, at the standard sizes."""
    folders = (workspace.output / name for name in chapters)
    results = {own.name: Results.load(own) for own in folders if (own / "run.json").exists()}
    if workspace.profile == "quick":
        stale, way_out = pipeline.stale(chapters, workspace), "`dvc repro`"
    else:
        today, way_out = code(), "`repro` with --rerun"
        stale = [name for name, own in results.items() if own.code != today]
    if stale:
        raise ValueError(f"These results are stale: {', '.join(stale)}. Run {way_out} first.")
    for name, own in results.items():
        for size in own.changed:
            raise ValueError(
                f"params.yaml changes `{name}.{size}`, so its results are not the record's. Undo "
                "that, or make the same change to QUICK in its recipes.py."
            )


def check(chapters: list[str], workspace: Workspace) -> bool:
    """Print a run's figures beside the recorded ones. Pass if none is worse or missing.

    A chapter that lacks its real data is skipped, except where the variable `CI` is set.
    """
    tables, fresh_trials = {}, 0
    if not workspace.reference.exists():
        raise ValueError(f"There is no record of {workspace.profile} to check against.")
    for name in chapters:
        new = {}
        if (workspace.output / name / "run.json").exists():
            results = Results.load(workspace.output / name)
            if results.missing:
                print(f"{name} cannot be checked without its real data. {results.missing}")
                if not os.environ.get("CI"):
                    continue
            new = {} if results.missing else figures(results, name)
            fresh_trials += sum(batch.count for batch in results.batches if not batch.recorded)
        tables[name] = compare(recorded(name, workspace), new, name, workspace)
    if skipped := [name for name in chapters if name not in tables]:
        print(f"Skipped, for lack of data: {', '.join(skipped)}.")
    if not tables:
        return True
    table = pd.concat(tables, names=["chapter"]).reset_index(level=0)
    shown = table[~table.figure.str.contains(" / ") | (table.status != "same")]
    if len(shown):
        print(shown.to_string(index=False, na_rep="-", float_format="{:.4g}".format))
    print(", ".join(f"{count} {status}" for status, count in table.status.value_counts().items()))
    if not fresh_trials:
        print("No trial was run afresh, so nothing was checked. Run `repro` with --rerun first.")
    elif (table.status != "same").any():
        print(f"If these changes are meant, run: make accept PROFILE={workspace.profile}")
    return bool(fresh_trials) and not table.status.isin(FAILING).any()
