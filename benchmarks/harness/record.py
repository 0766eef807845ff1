"""The recorded results in `reference/`: checking a run against them, and replacing them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .claims import claims_table
from .files import read_json, write_json, write_table
from .check import FAILING, compare, figures
from .results import Results
from .workspace import EXPERIMENTS, Workspace

# Kept with a larger profile's record: the `quick` figures of the code that made it.
WITNESS = "quick.json"


def available(folder: Path) -> dict[str, Results]:
    return {
        name: Results.load(folder / name)
        for name in EXPERIMENTS
        if (folder / name / "run.json").exists()
    }


def claims(workspace: Workspace) -> pd.DataFrame | None:
    """Return the recorded verdicts, if the profile has any."""
    path = workspace.reference / "claims.csv"
    return pd.read_csv(path) if path.exists() else None


def _figures(ran: dict[str, Results]) -> dict[str, dict[str, float]]:
    return {name: figures(ran[name]) if name in ran else {} for name in EXPERIMENTS}


def check(workspace: Workspace) -> bool:
    """Print a run's figures beside the recorded ones. Pass if none is worse or missing."""
    ran = available(workspace.output)
    recorded, fresh = _figures(available(workspace.reference)), _figures(ran)
    if not any(recorded.values()):
        raise ValueError(f"There is no record of {workspace.profile} to check against.")
    tables = {name: compare(recorded[name], fresh[name]) for name in EXPERIMENTS}
    table = pd.concat(tables, names=["experiment"]).reset_index(level=0)
    headline = ~table.figure.str.contains(" / ")
    shown = table[headline | (table.status != "same")]
    print(shown.to_string(index=False, na_rep="-", float_format="{:.4g}".format))
    print(", ".join(f"{count} {status}" for status, count in table.status.value_counts().items()))
    for results in ran.values():
        if results.missing:
            print(results.missing)
    if (table.status != "same").any():
        print(f"If these changes are meant, run: make accept PROFILE={workspace.profile}")
    return not table.status.isin(FAILING).any()


def accept(workspace: Workspace, names: Iterable[str]) -> None:
    """Make these experiments' results the record, and judge the claims on it again."""
    fresh, names = available(workspace.output), list(names)
    for name in names:
        if name not in fresh or fresh[name].missing:
            raise ValueError(
                f"{workspace.output / name} has no results on real data: nothing was accepted."
            )
    quick = _figures(available(replace(workspace, profile="quick").reference))
    for name in names:
        fresh[name].save(workspace.reference / name)
        if workspace.profile != "quick":
            write_json(workspace.reference / name / WITNESS, quick[name])
    write_table(workspace.reference / "claims.csv", claims_table(available(workspace.reference)))


def outdated(workspace: Workspace) -> list[str]:
    """Return the recorded experiments whose `quick` figures have moved since they were recorded."""
    quick = _figures(available(replace(workspace, profile="quick").reference))
    return [
        name
        for name in EXPERIMENTS
        if (witness := workspace.reference / name / WITNESS).exists()
        and not compare(read_json(witness), quick[name]).status.isin(["same", "new"]).all()
    ]
