"""From the findings to the page, and to the lines that the command prints."""

from collections.abc import Hashable
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...effects.estimates import SHOWN_QUESTIONS, Effect
from . import answer, charts, commands, diagrams, grounds, tables, words
from .doubts import sorted_notes
from .findings import Findings

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {own.__name__: own for own in (words.name, words.series, words.percent)}
TEMPLATES.filters |= {"counted": words.counted, "file": lambda path: Path(path).name}


def page(findings: Findings) -> str:
    graph, effect, roles = findings.graph, findings.effect, _roles(findings)
    notes, joined = sorted_notes(findings), {end for edge in graph.edges for end in edge.ends}
    asked = [(own.source, own.target) for own in effect.questions] if effect else []
    text = TEMPLATES.get_template("page.html").render(
        vars(findings) | (_of_effect(findings, effect) if effect else {}),
        version=metadata.version("pc-engine"),
        today=date.today().isoformat(),
        answer=answer.answer(findings),
        doubts=notes.doubts,
        to_settle=commands.to_settle(findings),
        part=diagrams.part(graph, roles, asked) if roles else None,
        whole=diagrams.whole(graph, roles),
        alone=[node for node in graph.nodes if node not in joined],
        edges=tables.edges(graph, findings.fit.schema),
        knowledge=tables.knowledge(graph.knowledge) if graph.knowledge else [],
        checked=answer.checked(findings),
        denied=tables.denied(findings.checks, findings.fit),
        equations=tables.equations(findings.checks),
        columns=tables.columns(findings, roles),
        first_rows=tables.first_rows(findings),
        other_notes=notes.others,
        provenance=tables.provenance(findings),
        to_repeat=commands.to_repeat(findings),
    )
    return text.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def summary(findings: Findings) -> list[str]:
    """Return the top of the page as plain lines. The command prints a refusal by itself."""
    found = answer.answer(findings)
    lines = [found.headline, *found.details, found.choices] if findings.effect else []
    lines += ["Note: " + doubt for doubt in sorted_notes(findings).doubts]
    settle = [f"  {command}" for command in commands.to_settle(findings)]
    if settle:
        settle.insert(0, "To settle it, answer the questions and make the page again:")
    return [line.striptags() for line in lines if line] + settle


def _of_effect(findings: Findings, effect: Effect) -> dict[str, Any]:
    units = words.Units.of(effect, findings.fit.schema[effect.outcome])
    parts, groups = findings.parts, findings.groups
    return {
        "units": units,
        "questions": effect.questions[:SHOWN_QUESTIONS],
        "compared": answer.compared(effect),
        "quantity": answer.quantity(effect),
        "rests_on": grounds.rests_on(findings, effect),
        "overturned_by": grounds.overturned_by(findings, effect),
        "chart": charts.of_effect(findings, effect, units),
        "parts_chart": parts
        and charts.of_parts(parts, words.series(parts.indirect.through), units),
        "histogram": groups and charts.of_groups(groups),
    }


def _roles(findings: Findings) -> dict[Hashable, str]:
    """Return what each column is to the question. Of two roles, the later one here stands."""
    request, effect, roles = findings.request, findings.effect, dict[Hashable, str]()
    if not request.question:
        return roles
    roles |= dict.fromkeys(request.subgroup, diagrams.PLAIN)
    if effect:
        asked = (end for own in effect.questions for end in (own.source, own.target))
        roles |= dict.fromkeys(asked, diagrams.PLAIN)
        roles |= dict.fromkeys(effect.adjusted_for, diagrams.ADJUSTED)
        roles |= dict.fromkeys(effect.through, diagrams.THROUGH)
    if findings.parts:
        roles |= dict.fromkeys(request.through, diagrams.THROUGH)
    return roles | dict(zip(request.ends, (diagrams.TREATMENT, diagrams.OUTCOME), strict=True))
