"""How every claim stands, for the pages and documents that speak of all of them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from . import check
from .claims import BETTER, WORSE, Standing, claims_of, findings, judge, standings
from .files import read_json
from .record import Record
from .results import EXPLORATION, SOURCE, Results
from .verdicts import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    NOT_RUN,
    PARTLY,
    REPRODUCED,
    WITH_CHANGES,
)
from .workspace import JUDGED, SMALL, Options, Workspace, read_yaml

SIGNS = {
    REPRODUCED: "✓",
    WITH_CHANGES: "≈",
    PARTLY: "±",
    NOT_REPRODUCED: "✗",
    INCONCLUSIVE: "?",
    NOT_RUN: "–",
}


def recorded_standings(chapter: str, profile: str, workspace: Workspace) -> dict[str, Standing]:
    """Return, by id, those of a chapter's claims that a profile's record has the runs for."""
    if not (claims := claims_of(chapter)):
        return {}
    if not (record := Record.load(replace(workspace, profile=profile).reference / chapter)).entries:
        return {}
    results, found = record.results(), []
    for claim in claims:
        # A rule is written, and tried on `quick`, before the trials that it reads are recorded.
        with suppress(AttributeError, LookupError):
            found.append(judge(claim, chapter, results))
    return {each.claim.id: each for each in found if each.verdict != NOT_RUN}


def shown(chapter: str, results: Results | None, workspace: Workspace) -> list[Standing]:
    """Return a chapter's claims as its book shows them. A small run gives way to the record."""
    found = {} if results is None else {s.claim.id: s for s in standings({chapter: results})}
    if workspace.profile == SMALL or results is None or results.changed:
        found |= recorded_standings(chapter, JUDGED, workspace)
    return list(found.values())


def agreements(chapter: str, results: Results, workspace: Workspace) -> dict[str, str]:
    """Say of each claim whether this run's figure agrees with the record of the same profile."""
    old = recorded_standings(chapter, workspace.profile, workspace)
    figures = check.recorded(chapter, workspace), check.figures(results, chapter)
    within = check.compare(*figures, chapter, workspace).status.isin(["same", "new"]).all()
    said, run = {}, f"the recorded {workspace.profile} run"
    for new in standings({chapter: results}):
        name = new.claim.id
        if new.verdict == NOT_RUN or name not in old:
            said[name] = f"cannot be compared with {run}"
        elif _measured(new) == (before := _measured(old[name])):
            said[name] = f"agrees with {run}"
        elif within:
            said[name] = f"agrees, within tolerance, with {run} ({before})"
        else:
            said[name] = f"differs from {run} ({before})"
    return said


def _measured(each: Standing) -> str:
    fair = f"; fair protocol: {each.fair.judgement.measured}" if each.fair else ""
    return each.judgement.measured + fair


def counts(claims: Iterable[Standing]) -> dict[str, int]:
    verdicts = [each.verdict for each in claims]
    return {v: verdicts.count(v) for v in SIGNS if v in verdicts or v != NOT_RUN}


def tally(claims: Iterable[Standing]) -> str:
    found = counts(claims)
    listed = ", ".join(f"{count} {verdict}" for verdict, count in found.items())
    return f"Of {sum(found.values())} claims: {listed}."


def how_sure(claims: list[Standing]) -> str:
    """Say how many verdicts rest on exploration."""
    registered = sum(bool(each.registration) and not each.departures for each in claims)
    if not registered:
        return "We graded after seeing the results."
    if registered == len(claims):
        return "All were registered before their runs."
    return f"We registered {registered} in advance, and graded the rest after seeing the results."


def in_words(claims: Iterable[Standing], workspace: Workspace) -> dict[str, str]:
    """Return the sentences of `book/findings.yaml` under their headings, while they are true.

    Each names the verdicts and parts that it rests on, and is left out once one of those moves.
    """
    facts = set[tuple[str, ...]]()
    for each in [both for first in claims for both in (first, first.fair) if both]:
        name = each.claim.id
        facts |= {(name, each.verdict), (name, each.judgement.measured)}
        facts |= {(name, f"{part.text}: {part.outcome}") for part in each.parts}
        facts |= {(name, f"{p.text}: suggests it {p.suggested}") for p in each.parts}

    def is_true(sentence: Options) -> bool:
        bases = sentence["rests on"].items()
        return all((name, fact) in facts for name, own in bases for fact in own)

    written = read_yaml(workspace.root / "book" / "findings.yaml")
    said = {name: " ".join(s["text"] for s in own if is_true(s)) for name, own in written.items()}
    return {heading: text for heading, text in said.items() if text}


def by_paper(claims: Iterable[Standing], workspace: Workspace) -> dict[str, list[Standing]]:
    """Group claims under their part of the book, which is named with its paper if it has one."""
    papers = read_yaml(workspace.root / "book" / "figures.yaml")
    names = {paper["part"]: f"{paper['part']}, by {paper['cited']}" for paper in papers}
    parts, groups = workspace.contents["chapters"], dict[str, list[Standing]]()
    for each in claims:
        groups.setdefault(names.get(part := parts[each.chapter], part), []).append(each)
    return groups


def title(page: str, workspace: Workspace) -> str:
    first = read_json(workspace.notebook(page))["cells"][0]
    heading = re.match(r"# (.+)", "".join(first["source"]))
    return heading[1] if heading else page


def own_findings(chapters: Mapping[str, Results]) -> dict[str, dict[str, str]]:
    """Return what the chapters say of our own methods, by heading and chapter."""
    found = findings(chapters)
    return {"Where they do better": found[BETTER], "Where they fall short": found[WORSE]}


def effort(chapters: Mapping[str, Results]) -> str:
    """Say how many trials a record holds, and what they took."""
    batches = [batch for results in chapters.values() for batch in results.batches]
    hours = sum(results.trials.seconds.sum() for results in chapters.values()) / 3600
    processors = sorted({batch.origin.hardware.processor for batch in batches})
    explored = (own.tables[EXPLORATION] for own in chapters.values() if EXPLORATION in own.tables)
    return (
        f"The record's plan holds {sum(batch.count for batch in batches):,} trials, which took "
        f"{hours:,.1f} hours of processor time ({'; '.join(processors)}). Another "
        f"{sum(table.groupby(SOURCE).ngroups for table in explored):,} stay in it as exploration."
    )
