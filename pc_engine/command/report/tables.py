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

from ...data.codes import repeated_identifiers
from ...data.tables import without_blanks
from ...graphs.graph import INTERVENTION, KNOWLEDGE, CausalGraph, Kind
from ...graphs.knowledge import Knowledge
from ...scm.checks import Checks
from ...scm.columns import Column
from .diagrams import ADJUSTED, OUTCOME, THROUGH, TREATMENT
from .findings import Findings
from .words import counted, figure, name, percent, say, series

# A label is named only if it is one of few, and enough rows share it to point to no one of them.
SHOWN_LABELS, FEW_LABELS, FEWEST_ROWS, LABEL_LENGTH = 4, 12, 5, 30
# The least and greatest value are each one row's own, so a number is described by these quantiles.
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
        rows = [
            [str(place), *("" if pd.isna(cell) else str(cell) for cell in cells)]
            for place, cells in enumerate(some.to_numpy(), 1)
        ]
        tables.append(Table(["Row", *map(name, some.columns)], rows))
    return tables


def edges(graph: CausalGraph) -> Table:
    """List a found graph edge by edge, and the user's own by each variable's causes."""
    if not graph.found:
        others = {node: list[Markup]() for node in graph.nodes}
        for edge in graph.edges:
            mark = {Kind.UNDIRECTED: " (or the reverse)", Kind.BIDIRECTED: " (a hidden cause)"}
            lead = "what it shares with " * (edge.kind is Kind.BIDIRECTED)
            others[edge.target].append(say(f"{lead}{{}}{mark.get(edge.kind, '')}", edge.source))
        rows = [[name(node), series(own, most=len(own))] for node, own in others.items() if own]
        return Table(["Variable", "Its direct causes"], [list(row) for row in rows])
    lines = []
    for edge in graph.edges:
        reason = f" ({REASONS.get(edge.why, edge.why)})" if edge.why else ""
        direction = f"{'known' if graph.is_known(edge) else 'a guess'}{reason}"
        slope, stability = map(edge.attributes.get, ("weight", "stability"))
        lines.append(
            [
                say(f"{{}} {ARROWS[edge.kind]} {{}}", *edge.ends),
                direction if edge.kind is Kind.DIRECTED else "open",
                figure(slope) if _is_number(slope) else "",
                percent(stability) if _is_number(stability) else "",
            ]
        )
    return _without_empty_columns(Table(["Edge", "Direction", "Slope", "Stability"], lines))


def equations(checks: Checks) -> Table:
    fitted = checks.mechanisms[checks.mechanisms.mechanism != ""]
    rows = [
        [name(node), form, noise, "" if np.isnan(share) else f"{max(0, share):.0%}"]
        for node, form, noise, share in fitted[["mechanism", "noise", "held_out_r2"]].itertuples()
    ]
    return _without_empty_columns(Table(["Variable", "Form", "Noise", "Explained"], rows))


def denied(checks: Checks) -> Table:
    rows = [
        [say("{} and {}", one, other), series(given) or "nothing", f"{correlation:.2f}"]
        for one, other, given, correlation, _ in checks.denied.head(SHOWN_DENIALS).to_numpy()
    ]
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
    """Yield what someone would need in order to make the same page again."""
    request = findings.request
    files = {"Data": request.data, "Knowledge": request.knowledge, "Graph": request.graph}
    for title, path in files.items():
        if path:
            yield title, say("{}{}", Path(path).name, _checksum(Path(path)))
    # The names of the columns that were left out may be as private as their cells.
    picked = [f"--{flag}" for flag in ("columns", "drop") if request.reading.get(flag)]
    if picked:
        yield "Columns", Markup(f"Only some were read, as chosen with {' and '.join(picked)}.")
    resamples = None if request.graph else request.bootstrap
    settings: dict[str, Any] = {"seed": request.seed, "bootstrap": resamples}
    settings |= {**request.settings, **request.design, **request.reading}
    flags = [
        say(f"--{flag} {{}}", _setting(value))
        for flag, value in settings.items()
        if flag not in ("columns", "drop") and value not in (None, [], (), {})
    ]
    yield "Settings", Markup(", ").join(flags)
    yield "Version", Markup("pc-engine {}").format(metadata.version("pc-engine"))


def _values(column: Column, state: np.ndarray, private: bool) -> str:
    values = state[~np.isnan(state)]
    distinct, counts = np.unique(values, return_counts=True)
    if private or len(column.labels) > FEW_LABELS:
        return counted(len(distinct), "label" if column.labels else "value")
    if not column.labels:
        ends = column.decode(np.quantile(values, MIDDLE, method="nearest")).tolist()
        texts = dict.fromkeys(str(end) if column.dates else _rounded(end) for end in ends)
        return "mostly " * (len(distinct) > 1) + " to ".join(texts)
    commonest = [k for k in np.argsort(-counts, kind="stable") if counts[k] >= FEWEST_ROWS]
    shown = [
        say(f"{{}} ({percent(counts[k] / len(values))})", _short(column.labels[int(distinct[k])]))
        for k in commonest[:SHOWN_LABELS]
    ]
    rest = len(distinct) - len(shown)
    return series([*shown, Markup(counted(rest, "rarer label"))] if rest else shown)


def _rounded(value: float) -> str:
    """Four digits keep a year whole, and blur a long number that may be someone's identifier."""
    return figure(float(f"{value:.4g}"), digits=4)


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


def _setting(value: object) -> str:
    if isinstance(value, Mapping):
        return " ".join(f"{key}={_setting(own)}" for key, own in value.items())
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
