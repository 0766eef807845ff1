"""Paragraphs and tables for the tutorial of a workspace that an earlier `pc-engine init` wrote."""

from html import escape

import pandas as pd

from ..discovery.result import DRAWN_EDGES, Discovery
from ..effects.estimates import Effect, Mediation, derivation
from ..effects.expert import span
from ..graphs import conversions
from ..graphs.sources import as_graph
from ..scm.checks import Checks
from .report.answer import of_effect
from .report.words import Units

# What keeps a table on one screen: the labels and characters of a column, and rows of denials.
SHOWN_LABELS, LABEL_LENGTH, SHOWN_DENIALS = 4, 30, 20


class Markup(str):
    """HTML, which a notebook shows as such."""

    def _repr_html_(self) -> str:
        return str(self)


def paragraph(text: object, caution: bool = False) -> Markup:
    opening = '<p class="caution">' if caution else "<p>"
    return Markup(f"{opening}{escape(str(text))}</p>")


def rows(table: pd.DataFrame) -> Markup:
    cells = table.astype(object).map(_cell).rename(columns=str)
    markup = cells.to_html(index=False, border=0, justify="left")
    return Markup(f'<div class="results tex2jax_ignore mathjax_ignore">{markup}</div>')


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return "" if pd.isna(value) else _number(value) if isinstance(value, float) else str(value)


def _number(value: float) -> str:
    """Three digits, but thousands in full for as long as that is easier to read than 1e+12."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


def columns(table: pd.DataFrame) -> Markup:
    """Describe each column as it was read."""
    described = []
    for name, column in table.items():
        present = column.dropna()
        if pd.api.types.is_numeric_dtype(column) and present.nunique() > 2:
            values = f"{_number(present.min())} to {_number(present.max())}"
        else:
            labels = present.astype(str).str[:LABEL_LENGTH].value_counts().index
            rest = len(labels[SHOWN_LABELS:])
            values = ", ".join(labels[:SHOWN_LABELS]) + (f" and {rest:,} more" if rest else "")
        described.append({"column": name, "values": values, "empty cells": column.isna().sum()})
    size = paragraph(f"{len(table):,} rows and {table.shape[1]} columns.")
    return Markup(size + rows(pd.DataFrame(described)))


def graph(found: Discovery) -> Markup:
    if not found.dag.edges:
        return paragraph("No edge was found.")
    picture = ""
    if found.dag.number_of_edges() <= DRAWN_EDGES:
        picture = (
            f'<figure class="graph">{found.to_svg()}<figcaption>Only a solid arrow has a known '
            "direction. A number is the share of resamples that gave the edge again."
            "</figcaption></figure>"
        )
    return Markup(picture + rows(found.edges))


def own_graph(path: str) -> Markup:
    graph, given = (
        as_graph(path),
        paragraph("This is your own graph. Its arrows are taken as true."),
    )
    if len(graph.edges) > DRAWN_EDGES:
        return given
    return Markup(f'{given}<figure class="graph">{conversions.svg(graph)}</figure>')


def effect(found: Effect, *_: object) -> Markup:
    """The first tutorial also passes the treatment, outcome and subgroup, which `found` holds."""
    answer = of_effect(found, Units.of(found))
    details = "".join(f"<p>{detail}</p>" for detail in answer.details)
    notes = "".join(paragraph(note, caution=True) for note in found.notes)
    how = "".join(map(paragraph, derivation(found)))
    return Markup(f"<p><b>{answer.headline}</b></p>{details}{notes}{how}{questions(found)}")


def mediation(found: Mediation) -> Markup:
    parts = found.total, found.direct, found.indirect
    table = pd.DataFrame(
        [(part.part, part.value, part.low, part.high) for part in parts],
        columns=["effect", "estimate", "95% interval from", "to"],
    )
    through = ", ".join(map(str, found.indirect.through))
    lead = paragraph(f"The indirect effect runs through {through}, and the direct one does not.")
    notes = "".join(paragraph(note, caution=True) for note in found.direct.notes)
    return Markup(lead + rows(table) + notes)


def questions(found: Effect) -> str:
    if not found.questions:
        return ""
    advice = (
        "The data cannot answer these questions, and an expert may. The most useful comes first. "
        "The command pc-engine ask puts them one at a time, and writes a file for --knowledge."
    )
    table = pd.DataFrame(
        [(question.text, span(question.yes), span(question.no)) for question in found.questions],
        columns=["question", "the effect if yes", "if no"],
    )
    return paragraph(advice) + rows(table)


def checks(found: Checks) -> Markup:
    fits = found.mechanisms.rename_axis("variable").reset_index()
    fits = fits.rename(columns={"held_out_r2": "variance explained in held-out rows"})
    count = (
        f"The graph implies {found.tested} independences, and the data deny {len(found.denied)}."
    )
    if found.denied.empty:
        return Markup(rows(fits) + paragraph(count))
    advice = f"{count} Each points to a missing edge, a hidden cause or a wrong form."
    return Markup(
        rows(fits) + paragraph(advice, caution=True) + rows(found.denied.head(SHOWN_DENIALS))
    )
