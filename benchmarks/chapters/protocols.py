"""The second paper's claims are judged twice by one rule: under its protocol, and a fair one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import wraps

import pandas as pd

from ..harness.pages import text as names
from ..harness.results import Results
from ..harness.settling import what_would_settle
from ..harness.verdicts import INCONCLUSIVE, Claim, Judgement
from ..harness.workspace import Settings
from . import FAIR, PUBLISHED

# The part of a chapter that goes from the paper's text to the authors' code, a choice at a time.
CHOICES = "choices"
# What the book calls each protocol.
SHOWN = {PUBLISHED: names.RERUN, FAIR: names.FAIR}


def both_protocols(
    name: str,
    where: str,
    text: str,
    published: str,
    rule: Callable[[Results, str], Judgement],
    **notes: str,
) -> Claim:
    """`notes` are the claim's `rewritten` and `choices`."""

    def under(protocol: str) -> Callable[[Results], Judgement]:
        return wraps(rule)(lambda results: _with_cost(rule(results, protocol), results))

    return Claim(name, where, text, published, under(PUBLISHED), "Injected", under(FAIR), **notes)


def _with_cost(judgement: Judgement, results: Results) -> Judgement:
    """Say what would settle an open claim, and its cost, before whatever the rule itself adds."""
    reduced = results.settings.get("reduced", False)
    if judgement.verdict(reduced) != INCONCLUSIVE:
        return judgement
    seeds = what_would_settle(replace(judgement, to_settle=""), reduced)
    hours = results.trials.get("seconds", pd.Series()).sum() / 3600
    cost = (
        f"The chapter's present runs took {hours:.1f} processor-hours, and more cost in proportion."
    )
    if re.search(r"\bnan\b", judgement.measured):
        judgement = replace(judgement, measured="the runs that it needs have not been made")
    return replace(judgement, to_settle=f"{seeds} {cost} {judgement.to_settle}".strip())


def cumulative(steps: Settings) -> Iterator[tuple[str, Settings]]:
    """Yield each step's name with what still differs from the authors' code.

    Each step lists what the paper's text has in its place. The first has no list, and so all.
    """
    for index, name in enumerate(steps):
        later = list(steps.values())[index + 1 :]
        yield name, {key: value for step in later for key, value in step.items()}
