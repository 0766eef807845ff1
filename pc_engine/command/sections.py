"""The report's paragraphs and tables. Users' text stays text."""

from collections.abc import Hashable
from html import escape

import pandas as pd

from ..discovery.result import DRAWN_EDGES, Discovery
from ..effects.estimates import Effect
from ..effects.expert import span
from ..scm.checks import Checks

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


def effect(found: Effect, treatment: Hashable, outcome: Hashable, subgroup: dict) -> Markup:
    what = outcome if found.label is None else f"the chance that {outcome} is {found.label}"
    conditions = [
        f"{name} is {' to '.join(str(end or 'any') for end in x) if isinstance(x, tuple) else x}"
        for name, x in subgroup.items()
    ]
    where = f", where {' and '.join(conditions)}" if conditions else ""
    change = (
        f"{treatment} to {_cell(found.treated)} instead of {_cell(found.control)} changes "
        f"{what} by {_number(found.value)} on average{where} "
        f"(95% interval: {_number(found.low)} to {_number(found.high)})."
    )
    if found.settled:
        headline, guess = f"Setting {change}", ""
    else:
        least, most = map(_number, found.range)
        headline = (
            f"The effect of {treatment} on {outcome} is not settled: the answers run from "
            f"{least} to {most}."
        )
        guess = paragraph(f"The best guess is that setting {change}")
    notes = "".join(paragraph(note, caution=True) for note in found.notes)
    return Markup(f"<p><b>{escape(headline)}</b></p>{guess}{notes}{questions(found)}")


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
