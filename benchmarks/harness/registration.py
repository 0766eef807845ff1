"""What a chapter fixed before its runs, and whether a trial or a claim keeps to it.

A registration is named by a digest of its content, which each of its trials carries. So git is
asked only when a trial ends, and a copy with no history, or with a rebased one, judges alike.
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import pandas as pd

from .files import read_json
from .git import Checkout, is_commit
from .results import Results
from .verdicts import Judgement
from .workspace import JUDGED, Options

CHAPTERS = "benchmarks.chapters."
# These decide what runs, which the trials' keys hold.
PLANNING = (".recipes", ".experiment", ".trial")


@dataclass(frozen=True)
class Registration:
    """One experiment's confirmation. Each of its trials runs once, and none is added.

    Attributes:
        limit: The seconds after which a trial is stopped.
        rules: The SHA-256 of each module that holds the rules.
        margins: For each claim, the limits of its cells.
        runs: For each claim, the keys of its trials. A key hashes the recipe, seed and data.
        trials: The labels of each key.
    """

    date: str
    limit: float
    rules: dict[str, str]
    margins: dict[str, dict[str, str]]
    runs: dict[str, list[str]]
    trials: dict[str, Options]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:12]


def path_of(chapter: str) -> Path:
    recipes = import_module(f"{CHAPTERS}{chapter}.recipes")
    return Path(str(recipes.__file__)).with_name("registration.json")


def registrations(chapter: str, profile: str) -> list[Registration]:
    """Return a chapter's registrations, of which the last counts. Other profiles only explore."""
    if profile != JUDGED or not (path := path_of(chapter)).exists():
        return []
    return _parsed(read_json(path))


def _parsed(stored: list[dict[str, Any]]) -> list[Registration]:
    return [Registration(**each) for each in stored]


class Registrar:
    """Says which registration a trial that has just ended confirms."""

    def __init__(self, chapter: str, profile: str) -> None:
        self._path, self._registered = path_of(chapter), registrations(chapter, profile)[-1:]

    def confirmed(self, key: str, commit: str) -> str:
        """Return its digest, if it lists the trial and the code that trained it held it."""
        for own in self._registered:
            if key in own.trials and is_commit(commit):
                held = Checkout(self._path.parent).text(self._path, commit)
                if held and own in _parsed(json.loads(held)):
                    return own.digest
        return ""


def rules_of(chapter: str) -> dict[str, str]:
    """Hash a chapter's `claims.py`, and the chapters' modules that it imports."""
    names, found = [f"{CHAPTERS}{chapter}.claims"], {}
    for name in names:  # It grows meanwhile.
        module = import_module(name)
        source = Path(str(module.__file__)).read_text("utf-8")
        found[name] = hashlib.sha256(source.encode()).hexdigest()
        for other in _imports(source, str(module.__package__)):
            is_rule = other.startswith(CHAPTERS) and not other.endswith(PLANNING)
            if is_rule and other in sys.modules and other not in names:
                names.append(other)
    return found


def _imports(source: str, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield (base := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{base}.{each.name}" for each in node.names)


def margins_of(judgement: Judgement) -> dict[str, str]:
    """The numbers show an edit to the policy for margins, whose code all chapters share."""
    return {
        f"{cell.measure}, {cell.setting}": f"{cell.floor:.6g} to {cell.margin:.6g}"
        for cell in judgement.cells
    }


def departures(
    claim: str, chapter: str, results: Results, runs: pd.DataFrame, judgement: Judgement
) -> list[str]:
    """Say why these runs cannot confirm a claim. One that was never registered has no reason."""
    if not (registered := registrations(chapter, results.profile)):
        return ["its registration was removed"] if results.confirms else []
    if claim not in (own := registered[-1]).runs:
        return ["the registration lacks this claim"]
    keys, listed = set(runs.trial), set(own.runs[claim])
    ended = set(results.trials.trial[results.trials.commit.notna()]) & keys & listed
    early = [key for key in ended if results.confirms.get(key) != own.digest]
    margins = margins_of(judgement)
    moved = any(margins.get(cell, limits) != limits for cell, limits in own.margins[claim].items())
    reasons = {
        "its rules were edited": rules_of(chapter) != own.rules,
        "its margins were edited": moved,
        "the time limit was edited": results.settings["limit"] != own.limit,
        f"{len(keys - listed)} of its trials are not registered": keys - listed,
        f"{len(listed - keys)} registered trials are left out": listed - keys,
        f"{len(early)} trials are from no commit that holds the registration": early,
    }
    return [reason for reason, applies in reasons.items() if applies]
