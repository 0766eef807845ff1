"""Every chapter's claims, how each stands, and the table of their verdicts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import pandas as pd

from .registration import departures, registrations
from .results import Results
from .sources import CHANGED, Setting, in_brief
from .trials import PENDING
from .verdicts import (
    AS_STATED,
    BEST_FIRST,
    BEST_READING,
    FAILS,
    HOLDS,
    NOT_RUN,
    OPEN,
    Claim,
    Judgement,
    Part,
    grade,
)

BETTER, WORSE = "Where we do better", "Where we do not"


@dataclass(frozen=True)
class Standing:
    """One claim in one run of its chapter.

    Attributes:
        runs: The rows that it was judged from. It has none if it was not run.
        fair: Its standing under the fair protocol, if it has one.
        departures: Why its runs cannot confirm its registration. Its parts then stay open.
        readings: Its standing under each recipe, if it has two. It is itself the better one.
    """

    chapter: str
    claim: Claim
    results: Results
    runs: pd.DataFrame
    recipe: list[Setting]
    judgement: Judgement
    fair: "Standing | None" = None
    departures: list[str] = field(default_factory=list)
    readings: "dict[str, Standing]" = field(default_factory=dict)

    @property
    def registration(self) -> str:
        """The digest of its chapter's registration. Without one, it rests on exploration."""
        registered = registrations(self.chapter, self.results.profile)
        return registered[-1].digest if registered else ""

    @property
    def processor_hours(self) -> float | None:
        """What registered runs cost, if the claim says. Their seconds may be a GPU's."""
        at_size = self.claim.hours_at_size
        return at_size(self.results) if at_size and self.registration else None

    @property
    def doubt(self) -> str:
        """The word for runs that only suggest an outcome."""
        return "unconfirmed" if self.departures else "smaller"

    @property
    def link(self) -> str:
        return f"{self.chapter}.html#{self.claim.id}"

    @property
    def changes(self) -> list[Setting]:
        """The settings that contradict the paper."""
        return [setting for setting in self.recipe if setting.source == CHANGED]

    @property
    def reduced(self) -> bool:
        """Whether all its runs are smaller than the paper's."""
        return self.results.settings["reduced"] or any(each.smaller for each in self.recipe)

    @property
    def smaller(self) -> list[str]:
        """How its runs, or those of some part, fall short of the paper's size."""
        ways = in_brief(setting for setting in self.recipe if setting.smaller)
        ways += dict.fromkeys(cell.smaller for cell in self.judgement.cells if cell.smaller)
        return ways or (["the profile is reduced"] if self.reduced else [])

    @property
    def parts(self) -> list[Part]:
        return self.judgement.parts(self.reduced or bool(self.departures))

    @property
    def verdict(self) -> str:
        if self.runs.columns.empty:
            return NOT_RUN
        return grade((part.outcome for part in self.parts), bool(self.changes))

    @property
    def caveats(self) -> dict[str, str]:
        """How its runs depart from the paper and from its registration, under headings."""
        lists = {
            "Changed": in_brief(setting for setting in self.changes if not setting.smaller),
            "Smaller runs": self.smaller if self.verdict != NOT_RUN else [],
            "Not confirmed": self.departures,
        }
        return {heading: "; ".join(texts) for heading, texts in lists.items() if texts}

    @property
    def remarks(self) -> dict[str, str]:
        """Its parts by their outcomes, unless the verdict says it all, and then its caveats."""
        groups: dict[str, list[str]] = {}
        for outcomes, heading in _HEADINGS.items():
            if texts := [p.text for p in self.parts if (p.outcome, p.suggested) == outcomes]:
                groups[heading.format(self.doubt)] = texts
        plain = len(groups) == 1 and self.parts[0].outcome == self.parts[0].suggested
        said = {h: "; ".join(texts) for h, texts in groups.items() if not plain} | self.caveats
        return said | {name.capitalize(): own.verdict for name, own in self.readings.items()}


# By a part's outcome, and that which its runs suggest.
_HEADINGS = {
    (HOLDS, HOLDS): "Holds",
    (FAILS, FAILS): "Fails",
    (OPEN, OPEN): "Open",
    (OPEN, HOLDS): "Holds in {} runs",
    (OPEN, FAILS): "Fails in {} runs",
}


def claims_of(chapter: str) -> tuple[Claim, ...]:
    return getattr(_module(chapter), "CLAIMS", ())


def _module(chapter: str) -> ModuleType | None:
    name = f"benchmarks.chapters.{chapter}.claims"
    return import_module(name) if find_spec(name) else None


def judge(claim: Claim, chapter: str, results: Results) -> Standing:
    """The rule sees the claim's runs as its trials."""
    fair = judge(claim.fair, chapter, results) if claim.fair else None
    if readings := {name: judge(own, chapter, results) for name, own in claim.readings.items()}:
        better = min(readings.values(), key=_rank)
        return replace(
            better, claim=replace(better.claim, id=claim.id), fair=fair, readings=readings
        )
    if results.missing or results.changed or not len(own := results.select(method=claim.method)):
        why = "no data" if results.missing else f"no trial of {claim.method}"
        why = "not judged, since it has sizes of its own" if results.changed else why
        return Standing(chapter, claim, results, pd.DataFrame(), [], Judgement([], why), fair)
    runs, judgement = own, Judgement([], f"no trial of {claim.method} has ended well")
    reasons = []
    if own.status.eq("ok").any():
        runs = claim.runs(results).reset_index(drop=True)
        judgement = claim.rule(replace(results, trials=runs))
        reasons = departures(claim.id, chapter, results, runs, judgement)
    return Standing(chapter, claim, results, runs, claim.recipe(results), judgement, fair, reasons)


def _rank(standing: Standing) -> tuple[int, int]:
    """Of two recipes with one grade, the better is that under which more parts hold."""
    return BEST_FIRST.index(standing.verdict), -sum(p.outcome == HOLDS for p in standing.parts)


def standings(chapters: Mapping[str, Results]) -> list[Standing]:
    return [judge(claim, name, own) for name, own in chapters.items() for claim in claims_of(name)]


def claims_table(claims: Iterable[Standing]) -> pd.DataFrame:
    """Return `claims.csv`."""
    rows = []
    for each in claims:
        outcomes = [cell.outcome for cell in each.judgement.cells]
        grades = {name: own.verdict for name, own in each.readings.items()}
        rows.append(
            {
                "id": each.claim.id,
                "verdict": each.verdict,
                "published": each.claim.published,
                "measured": each.judgement.measured,
                "hold": outcomes.count(HOLDS),
                "fail": outcomes.count(FAILS),
                "cells": len(outcomes),
                "reduced": bool(each.smaller),
                "experiment": each.chapter,
                "where": each.claim.where,
                "claim": each.claim.text,
                "choices": "; ".join(f"{s.name}: {s.ours}" for s in each.recipe if not s.papers),
                "fair_verdict": each.fair and each.fair.verdict,
                "fair_measured": each.fair and each.fair.judgement.measured,
                "parts": "; ".join(f"{part.text}: {part.outcome}" for part in each.parts),
                "changes": "; ".join(in_brief(each.changes)),
                "registration": each.registration,
                "departures": "; ".join(each.departures),
                "as_stated": grades.get(AS_STATED),
                "best_reading": grades.get(BEST_READING),
            }
        )
    return pd.DataFrame(rows)


def findings(chapters: Mapping[str, Results]) -> dict[str, dict[str, str]]:
    """Return the front page's sentences, by heading and chapter, from each chapter's `findings`.

    They wait for all of a chapter's trials, or for those with the labels in its `FINDINGS_USE`.
    """
    found: dict[str, dict[str, str]] = {BETTER: {}, WORSE: {}}
    for chapter, results in chapters.items():
        module = _module(chapter)
        if own := getattr(module, "findings", None):
            if results.select(**getattr(module, "FINDINGS_USE", {})).status.eq(PENDING).any():
                continue
            for heading, sentence in own(results).items():
                found[heading][chapter] = sentence
    return found
