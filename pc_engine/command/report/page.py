"""From the findings to the page, and to the lines that the command prints."""

from collections.abc import Hashable
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...effects.estimates import Effect
from . import answer, charts, diagrams, grounds, tables, words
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
    doubts, joined = answer.doubts(findings), {end for edge in graph.edges for end in edge.ends}
    asked = [(own.source, own.target) for own in effect.questions] if effect else []
    text = TEMPLATES.get_template("page.html").render(
        vars(findings) | (_of_effect(findings, effect) if effect else {}),
        version=metadata.version("pc-engine"),
        today=date.today().isoformat(),
        answer=answer.answer(findings),
        doubts=doubts,
        part=diagrams.part(graph, roles, asked) if roles else None,
        whole=diagrams.whole(graph, roles),
        alone=[node for node in graph.nodes if node not in joined],
        edges=tables.edges(graph),
        knowledge=tables.knowledge(graph.knowledge) if graph.knowledge else [],
        checked=answer.checked(findings),
        denied=tables.denied(findings.checks),
        equations=tables.equations(findings.checks),
        columns=tables.columns(findings, roles),
        first_rows=tables.first_rows(findings),
        other_notes=[note for note in findings.notes if Markup.escape(note) not in doubts],
        provenance=tables.provenance(findings),
    )
    return text.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def summary(findings: Findings) -> list[str]:
    """Return the top of the page as plain lines. The command prints a refusal by itself."""
    found = answer.answer(findings)
    lines = [found.headline, *found.details] if findings.effect else []
    notes = [f"Note: {doubt.striptags()}" for doubt in answer.doubts(findings)]
    return [line.striptags() for line in lines] + notes


def _of_effect(findings: Findings, effect: Effect) -> dict[str, Any]:
    units, parts, groups = answer.units_of(findings, effect), findings.parts, findings.groups
    return {
        "units": units,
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
