"""How every claim stands, for the pages and documents that speak of all of them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from . import check
from .claims import BETTER, WORSE, claims_of, findings, judge
from .record import Record
from .results import Results
from .verdicts import INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN, REPRODUCED, Claim, Judgement
from .workspace import Workspace, read_yaml

SIGNS = {REPRODUCED: "✓", NOT_REPRODUCED: "✗", INCONCLUSIVE: "?", NOT_RUN: "–"}


@dataclass(frozen=True)
class Standing:
    """One claim in one run.

    Attributes:
        reduced: Whether the claim's own runs were smaller than the paper's.
        fair: Its standing under the fair protocol, if it has one.
    """

    chapter: str
    claim: Claim
    verdict: str
    judgement: Judgement
    reduced: bool
    fair: "Standing | None" = None

    @property
    def link(self) -> str:
        return f"{self.chapter}.html#{self.claim.id}"

    @property
    def qualifications(self) -> list[str]:
        """What a reader must know beside the verdict."""
        applies = {
            "smaller runs than the paper's": self.reduced and self.verdict != NOT_RUN,
            "needs unstated choices": bool(self.claim.choices) and self.verdict == REPRODUCED,
            "rule rewritten": bool(self.claim.rewritten),
        }
        return [name for name in applies if applies[name]]

    @property
    def marks(self) -> list[str]:
        """The qualifications, and the fair protocol's verdict if that is another."""
        if self.fair and self.fair.verdict != self.verdict:
            return [*self.qualifications, f"{self.fair.verdict} under the fair protocol"]
        return self.qualifications

    @property
    def measured(self) -> str:
        """The figures of both protocols."""
        fair = f"; fair protocol: {self.fair.judgement.measured}" if self.fair else ""
        return self.judgement.measured + fair


def standings(chapters: Mapping[str, Results]) -> list[Standing]:
    def standing(chapter: str, claim: Claim, fair: bool) -> Standing:
        verdict, judgement = judge(claim, chapters[chapter], fair)
        reduced = judgement.is_reduced(chapters[chapter].settings["reduced"])
        other = standing(chapter, claim, True) if claim.fair_rule and not fair else None
        return Standing(chapter, claim, verdict, judgement, reduced, other)

    return [standing(chapter, claim, False) for chapter in chapters for claim in claims_of(chapter)]


def recorded_standings(chapter: str, profile: str, workspace: Workspace) -> dict[str, Standing]:
    """Return a chapter's claims in a profile's record, by id. With no record there are none."""
    record = Record.load(replace(workspace, profile=profile).reference / chapter)
    try:
        found = standings({chapter: record.results()}) if record.entries else []
    except (AttributeError, LookupError, ValueError) as error:
        # A rule is written, and tried on `quick`, before the trials that it judges are recorded.
        print(f"The {profile} record of {chapter} lacks what its rules read. ({error!r})")
        found = []
    return {each.claim.id: each for each in found}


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
        elif new.measured == old[name].measured:
            said[name] = f"agrees with {run}"
        elif within:
            said[name] = f"agrees, within tolerance, with {run} ({old[name].measured})"
        else:
            said[name] = f"differs from {run} ({old[name].measured})"
    return said


def tally(claims: Iterable[Standing]) -> str:
    verdicts = [each.verdict for each in claims]
    counts = (f"{verdicts.count(v)} {v}" for v in SIGNS if v in verdicts or v != NOT_RUN)
    return f"Of {len(verdicts)} claims: {', '.join(counts)}."


def by_paper(claims: Iterable[Standing], workspace: Workspace) -> dict[str, list[Standing]]:
    """Group claims under their part of the book, which is named with its paper if it has one."""
    papers = read_yaml(workspace.root / "book" / "figures.yaml")
    names = {paper["part"]: f"{paper['part']}, by {paper['cited']}" for paper in papers}
    parts, groups = workspace.contents["chapters"], dict[str, list[Standing]]()
    for each in claims:
        groups.setdefault(names.get(part := parts[each.chapter], part), []).append(each)
    return groups


def title(page: str, workspace: Workspace) -> str:
    text = (workspace.root / "notebooks" / f"{page}.py").read_text("utf-8")
    heading = re.search(r"^# # (.+)", text, re.MULTILINE)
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
    return (
        f"The record holds {sum(batch.count for batch in batches):,} trials, which took "
        f"{hours:,.1f} hours of processor time ({'; '.join(processors)})."
    )
