"""The tables behind the answer. Only `first_rows` shows what is in any one row of the data."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from hashlib import file_digest
from importlib import metadata
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import pandas as pd
from markupsafe import Markup

from ...data.disclosure import FEW_LABELS, SHARED
from ...data.tables import without_blanks
from ...data.units import repeated_identifiers
from ...graphs.graph import INTERVENTION, KNOWLEDGE, CausalGraph, Kind
from ...graphs.knowledge import Knowledge
from ...scm.checks import Checks
from ...scm.columns import Column
from ...scm.fitting import Fit
from ...scm.schema import Schema
from .diagrams import ADJUSTED, OUTCOME, THROUGH, TREATMENT
from .findings import Findings
from .rounding import rounded
from .words import counted, figure, name, percent, say, series, written

# A label is named only if it is one of few, and enough rows share it to point to no one of them.
SHOWN_LABELS, LABEL_LENGTH = 4, 30
# A number is described by these quantiles. Each is one row's own until it is rounded.
MIDDLE = 0.05, 0.95
SHOWN_DENIALS, SHOWN_STATEMENTS = 20, 40
# The columns of the data that go into one table: what fits across a phone.
ACROSS = 3
ROLES = {
    TREATMENT: "treatment",
    OUTCOME: "outcome",
    ADJUSTED: "adjusted for",
    THROUGH: "instrument or mediator",
}
ARROWS = {Kind.DIRECTED: "→", Kind.UNDIRECTED: "—", Kind.BIDIRECTED: "↔"}
REASONS = {
    KNOWLEDGE: "your knowledge",
    INTERVENTION: "an experiment",
    "collider": "two causes meet",
    "implied by a collider": "other arrows imply it",
    "non-Gaussian": "the noise's shape",
    "non-linear": "a curve",
    "equal noise": "the noise's size",
    "changing spread": "a changing spread",
    "regression error": "a rule of thumb",
}


class Table(NamedTuple):
    """Its cells are text, which the template escapes, or `Markup`."""

    header: list[str]
    rows: list[list[str]]


def columns(findings: Findings, roles: Mapping[Hashable, str]) -> Table:
    fit, rows = findings.fit, []
    uses = {column: use for use, column in findings.request.design.items()}
    private = {*repeated_identifiers(findings.table), findings.request.design.get("cluster")}
    for column, cells in findings.table.items():
        kind, values = "left out" if column in fit.schema.left_out else "not in the graph", ""
        if column in findings.graph.latent:
            kind = "hidden, and not read"
        if column in fit.schema.names:
            own = fit.schema[column]
            kind = fit.equation(own).kind.name
            values = _values(own, fit.rows[:, own.position], column in private)
        use = uses.get(str(column)) or ROLES.get(roles.get(column, ""))
        kind = use if use and column not in fit.schema.names else f"{kind}; {use}" if use else kind
        empty = without_blanks(cells).isna().sum()
        rows.append([name(column), kind, values, f"{empty:,}" if empty else ""])
    return Table(["Column", "Taken as", "Values", "Empty cells"], rows)


def first_rows(findings: Findings) -> list[Table]:
    """Return the rows that were asked for, a few columns at a time, so that none is cut off."""
    head, tables = findings.table.head(findings.request.show_rows), []
    for start in range(0, head.shape[1] if len(head) else 0, ACROSS):
        some = head.iloc[:, start : start + ACROSS].astype(object)
        rows = [[str(place), *map(_cell, cells)] for place, cells in enumerate(some.to_numpy(), 1)]
        tables.append(Table(["Row", *map(name, some.columns)], rows))
    return tables


def edges(graph: CausalGraph, schema: Schema) -> Table:
    """List a found graph edge by edge, and the user's own by each variable's causes."""
    if not graph.found:
        others = {node: list[Markup]() for node in graph.nodes}
        for edge in graph.edges:
            mark = {Kind.UNDIRECTED: " (or the reverse)", Kind.BIDIRECTED: " (a hidden cause)"}
            lead = "what it shares with " * (edge.kind is Kind.BIDIRECTED)
            others[edge.target].append(say(f"{lead}{{}}{mark.get(edge.kind, '')}", edge.source))
        rows = [[name(node), series(own, most=len(own))] for node, own in others.items() if own]
        return Table(["Variable", "Its direct causes"], [list(row) for row in rows])
    lines, scales = [], {column.name: 100 for column in schema.columns if column.percent}
    for edge in graph.edges:
        reason = f" ({REASONS.get(edge.why, edge.why)})" if edge.why else ""
        direction = f"{'known' if graph.is_known(edge) else 'a guess'}{reason}"
        slope, *shares = map(edge.attributes.get, ("weight", "stability", "same_direction"))
        scale = scales.get(edge.target, 1) / scales.get(edge.source, 1)
        lines.append(
            [
                say(f"{{}} {ARROWS[edge.kind]} {{}}", *edge.ends),
                direction if edge.kind is Kind.DIRECTED else "open",
                figure(scale * slope) if _is_number(slope) else "",
                *(percent(share) if _is_number(share) else "" for share in shares),
            ]
        )
    header = ["Edge", "Direction", "Slope", "Stability", "Same direction"]
    return _without_empty_columns(Table(header, lines))


def equations(checks: Checks) -> Table:
    fitted = checks.mechanisms[checks.mechanisms.mechanism != ""]
    rows = [
        [name(node), form, noise, "" if np.isnan(share) else f"{max(0, share):.0%}"]
        for node, form, noise, share in fitted[["mechanism", "noise", "held_out_r2"]].itertuples()
    ]
    return _without_empty_columns(Table(["Variable", "Form", "Noise", "Explained"], rows))


def denied(checks: Checks, fit: Fit) -> Table:
    def higher(variable: Hashable) -> Markup:
        """Of two labels, name the one that the sign takes for the higher."""
        column = fit.schema[variable]
        if not (len(column.labels) == 2 and isinstance(column.labels[0], str)):
            return name(variable)
        place = int((fit.rows[:, column.position] == 1).sum() >= SHARED)
        sentence = "{} being {}" if place else "{} not being {}"
        return say(sentence, variable, _short(column.labels[place]))

    rows = []
    for pair in checks.denied.head(SHOWN_DENIALS).itertuples():
        ends = map(higher if pair.signed else name, (pair.variable, pair.other))
        size = f"{pair.correlation:+.2f}" if pair.signed else f"{pair.correlation:.2f} (no sign)"
        rows.append([series(ends), series(pair.given) or "nothing", size.replace("-", "−")])
    return Table(["Related columns", "With these fixed", "Correlation"], rows)


def knowledge(known: Knowledge) -> list[Markup]:
    """Say what a file of knowledge holds."""

    def pairs(sentence: str, own: Iterable[tuple[Hashable, Hashable]]) -> Markup:
        return series((say(sentence, *pair) for pair in own), most=SHOWN_STATEMENTS)

    tiers = (series(tier, most=SHOWN_STATEMENTS) for tier in known.tiers)
    statements = {
        "In order: {}.": Markup("; then ").join(tiers),
        "Required edges: {}.": pairs("{} → {}", known.require),
        "Forbidden edges: {}.": pairs("{} → {}", known.forbid),
        "Nothing in the table causes {}.": series(known.no_causes, "or", SHOWN_STATEMENTS),
        "Nothing in the table is caused by {}.": series(known.no_effects, "or", SHOWN_STATEMENTS),
        "Not even through other columns: {}.": pairs("{} cannot change {}", known.cannot_change),
        "Edges left to the data: {}.": pairs("{} → {}", known.allow),
    }
    found = [say(sentence, names) for sentence, names in statements.items() if names]
    return found + [Markup("There is no other edge.")] * known.complete


def provenance(findings: Findings) -> Iterator[tuple[str, Markup]]:
    """Yield the files and the version that the page was made from."""
    request = findings.request
    files = {"Data": request.data, "Knowledge": request.knowledge, "Graph": request.graph}
    for title, path in files.items():
        if path:
            yield title, say("{}{}", Path(path).name, _checksum(Path(path)))
    yield "Version", Markup("pc-engine {}").format(metadata.version("pc-engine"))


def _values(column: Column, state: np.ndarray, private: bool) -> str:
    values = state[~np.isnan(state)]
    distinct, counts = np.unique(values, return_counts=True)
    if private or len(column.labels) > FEW_LABELS:
        return counted(len(distinct), "label" if column.labels else "value")
    if not column.labels:
        low, high = np.quantile(values, MIDDLE, method="nearest").tolist()
        ends = (written(column, rounded(column, values, end, high - low)) for end in (low, high))
        texts = dict.fromkeys(name(end) for end in ends)
        return "mostly " * (len(distinct) > 1) + Markup(" to ").join(texts)
    commonest = [k for k in np.argsort(-counts, kind="stable") if counts[k] >= SHARED]
    shown = [
        say(f"{{}} ({percent(counts[k] / len(values))})", _short(written(column, distinct[k])))
        for k in commonest[:SHOWN_LABELS]
    ]
    rest = len(distinct) - len(shown)
    return series([*shown, Markup(counted(rest, "rarer label"))] if rest else shown)


def _cell(cell: Any) -> str:
    """A fraction's last digits would not fit a phone."""
    if isinstance(cell, float) and cell % 1 > 0:
        return figure(cell, digits=6)
    return "" if pd.isna(cell) else str(cell)


def _short(label: object) -> str:
    return text if len(text := str(label)) <= LABEL_LENGTH else f"{text[:LABEL_LENGTH]}…"


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not np.isnan(float(value))


def _without_empty_columns(table: Table) -> Table:
    kept = [j for j in range(len(table.header)) if any(row[j] for row in table.rows)]
    return Table([table.header[j] for j in kept], [[row[j] for j in kept] for row in table.rows])


def _checksum(path: Path) -> Markup:
    if not path.is_file():  # A pipe cannot be read again.
        return Markup()
    with path.open("rb") as file:
        return Markup(", with SHA-256 <code>{}</code>").format(
            file_digest(file, "sha256").hexdigest()
        )
