"""All the claims at once: as a picture of links, as the same picture in SVG, and as a table."""

from collections.abc import Mapping
from html import escape
from textwrap import wrap

import pandas as pd

from ..standings import SIGNS, Standing, tally
from ..verdicts import INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN, REPRODUCED
from .text import FAIR, REPORTED
from .verdicts import badge, captioned, small

Papers = Mapping[str, list[Standing]]

# Each verdict's colour and its tint, as in book.css.
COLOURS = {
    REPRODUCED: ("#0b7a55", "#e3f3ec"),
    NOT_REPRODUCED: ("#b42318", "#fbe7e5"),
    INCONCLUSIVE: ("#936000", "#fcf3dc"),
    NOT_RUN: ("#667085", "#eef0f3"),
}
HEADS = "Verdict", "The claim", REPORTED.capitalize(), "Our rerun of their protocol"
# In the SVG: where each column starts, and how many characters of a wide font fit in it.
COLUMNS = (10, 18), (146, 50), (484, 30), (690, 46)
WIDTH, LINE, FONT = 1000, 15, 12


def picture(papers: Papers) -> str:
    """Return a square for each claim, and under those a row for each. All are links."""
    squares, rows = [], []
    for paper, claims in papers.items():
        squares.append(f"<span>{''.join(map(_square, claims))}</span>")
        heads = "".join(f"<span>{head}</span>" for head in HEADS)
        rows.append(f'<p class="paper"><b>{escape(paper)}.</b> {tally(claims)}</p>')
        rows += [f'<div class="heads" aria-hidden="true">{heads}</div>', *map(_row, claims)]
    return (
        f'<figure class="overview"><div class="squares">{"".join(squares)}</div>{"".join(rows)}'
        "<figcaption>Every claim in our recorded full run. Each row links to the claim's rule and "
        "evidence, which also explain the remarks in brackets.</figcaption></figure>"
    )


def _square(each: Standing) -> str:
    name = escape(f"{each.claim.text}: {each.verdict}")
    return (
        f'<a class="{each.verdict.replace(" ", "-")}" href="{each.link}" title="{name}" '
        f'aria-label="{name}">{SIGNS[each.verdict]}</a>'
    )


def _row(each: Standing) -> str:
    marks = small(each.marks)
    return (
        f'<a class="row-of {each.verdict.replace(" ", "-")}" href="{each.link}">'
        f"<span>{badge(each.verdict)}</span><span>{escape(each.claim.text)}</span>"
        f'<span data-head="{HEADS[2]}">{escape(each.claim.published)}</span>'
        f'<span data-head="Our rerun">{escape(each.judgement.measured)}{marks}</span></a>'
    )


def svg(papers: Papers) -> str:
    """Return the picture for a README, where no style sheet reaches."""
    parts, y = [], 0

    def write(x: int, lines: list[str], style: str = "") -> None:
        for number, line in enumerate(lines, 1):
            parts.append(f'<text x="{x}" y="{y + LINE * number}"{style}>{escape(line)}</text>')

    for paper, claims in papers.items():
        y += LINE // 2
        write(COLUMNS[0][0], [paper], ' font-size="15" font-weight="bold"')
        y += LINE + 6
        for (x, _), head in zip(COLUMNS, HEADS, strict=True):
            write(x, [head], ' fill="#555"')
        y += LINE + 8
        for each in claims:
            marks = f" ({'; '.join(each.marks)})" if each.marks else ""
            texts = each.claim.text, each.claim.published, each.judgement.measured + marks
            cells = [wrap(text, fit) for text, (_, fit) in zip(texts, COLUMNS[1:], strict=True)]
            height, (colour, tint) = LINE * max(map(len, cells)) + 7, COLOURS[each.verdict]
            parts.append(f'<rect y="{y}" width="{WIDTH}" height="{height}" fill="{tint}"/>')
            parts.append(f'<rect y="{y}" width="136" height="{height}" fill="{colour}"/>')
            verdict = f"{SIGNS[each.verdict]} {each.verdict}"
            write(COLUMNS[0][0], [verdict], ' fill="#fff" font-weight="bold"')
            for (x, _), lines in zip(COLUMNS[1:], cells, strict=True):
                write(x, lines)
            y += height + 2
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT}" fill="#1a1a1a">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def table(claims: list[Standing], caption: str, beside: Mapping[str, str] | None = None) -> str:
    """Return the claims with both protocols. `beside` has this run's words for recorded ones."""

    def finding(each: Standing) -> str:
        marks = small(each.qualifications)
        fair = f"<br><i>{FAIR.capitalize()}:</i> {finding(each.fair)}" if each.fair else ""
        return f"{badge(each.verdict)} {escape(each.judgement.measured)}{marks}{fair}"

    rows = [
        {
            "The claim": f'<a href="{each.link}">{escape(each.claim.text)}</a> '
            f"<small>({escape(each.claim.where)})</small>",
            REPORTED.capitalize(): escape(each.claim.published),
            "Our rerun, as recorded" if beside else "Our rerun": finding(each),
        }
        | ({"This small run": escape(beside.get(each.claim.id, "not run"))} if beside else {})
        for each in claims
    ]
    return f'<div class="claims">{captioned(pd.DataFrame(rows), caption, escaped=False)}</div>'
