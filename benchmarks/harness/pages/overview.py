"""All the claims at once: the front page's summary, a picture for the README, and a table."""

from collections.abc import Mapping
from html import escape
from textwrap import wrap

import pandas as pd

from ..claims import Standing
from ..standings import SIGNS, counts
from ..verdicts import INCONCLUSIVE, NOT_REPRODUCED, NOT_RUN, PARTLY, REPRODUCED, WITH_CHANGES
from .text import FAIR, REPORTED, captioned
from .verdicts import badge, css_class, links

Papers = Mapping[str, list[Standing]]

# Each verdict's colour, as in verdicts.css, and its tint.
COLOURS = {
    REPRODUCED: ("#0b7a55", "#e3f3ec"),
    WITH_CHANGES: ("#1565a8", "#e3eef8"),
    PARTLY: ("#a15c00", "#fcf0dc"),
    NOT_REPRODUCED: ("#b42318", "#fbe7e5"),
    INCONCLUSIVE: ("#5b6575", "#eef0f3"),
    NOT_RUN: ("#6b4fa0", "#f0ecf7"),
}
HEADS = "Verdict", "The claim", REPORTED.capitalize(), "Our rerun"
# In the SVG: where each column starts, and how many characters of a wide font fit in it.
COLUMNS = (10, 16), (142, 46), (462, 31), (696, 44)
WIDTH, LINE, FONT = 1000, 15, 12


def summary(claims: list[Standing], sentences: Mapping[str, str]) -> str:
    """Return the count of each verdict, and what they say under each heading."""
    chips = " ".join(
        f'<span class="verdict {css_class(verdict)}">{count} {verdict}</span>'
        for verdict, count in counts(claims).items()
    )
    lines = (f"<p><b>{escape(name)}.</b> {escape(text)}</p>" for name, text in sentences.items())
    count = f'<p class="count"><b>Of {len(claims)} claims:</b> {chips}</p>'
    return f'<div class="overview">{count}{"".join(lines)}</div>'


def listed(papers: Papers) -> str:
    """Return each paper's claims, a line for each, with its verdict and its evidence."""

    def row(each: Standing) -> str:
        fair = each.fair and f" <i>{FAIR.capitalize()}:</i> {each.fair.verdict}."
        found = f"<i>Ours:</i> {escape(each.judgement.measured)}.{fair or ''}"
        return (
            f'<div class="row-of {css_class(each.verdict)}"><span>{badge(each.verdict)}</span>'
            f'<span>{_named(each)}<small class="remarks">{found}</small>{_remarks(each)}</span>'
            f"{links(each)}</div>"
        )

    return "".join(
        f'<div><p class="paper"><b>{escape(paper)}</b></p>{"".join(map(row, claims))}</div>'
        for paper, claims in papers.items()
    )


def _named(each: Standing) -> str:
    return f'<a href="{escape(each.link)}">{escape(each.claim.text)}</a>'


def _remarks(each: Standing) -> str:
    said = (f"<i>{heading}:</i> {escape(text)}." for heading, text in each.remarks.items())
    return f'<small class="remarks">{" ".join(said)}</small>' if each.remarks else ""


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
            ours = each.judgement.measured + (" (smaller runs)" if each.smaller else "")
            ours += f"; {FAIR}: {each.fair.verdict}" if each.fair else ""
            verdict = f"{SIGNS[each.verdict]}\u00a0{each.verdict}"
            texts = verdict, each.claim.text, each.claim.published, ours
            cells = [wrap(text, fit) for text, (_, fit) in zip(texts, COLUMNS, strict=True)]
            height, (colour, tint) = LINE * max(map(len, cells)) + 7, COLOURS[each.verdict]
            parts.append(f'<rect y="{y}" width="{WIDTH}" height="{height}" fill="{tint}"/>')
            parts.append(f'<rect y="{y}" width="134" height="{height}" fill="{colour}"/>')
            write(COLUMNS[0][0], cells[0], ' fill="#fff" font-weight="bold"')
            for (x, _), lines in zip(COLUMNS[1:], cells[1:], strict=True):
                write(x, lines)
            y += height + 2
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT}" fill="#1a1a1a">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def table(claims: list[Standing], caption: str, beside: Mapping[str, str] | None = None) -> str:
    """Return the claims with both protocols. `beside` has this run's words for recorded ones."""

    def finding(each: Standing, remarks: str) -> str:
        found = f"{badge(each.verdict)} {escape(each.judgement.measured)}.{remarks} {links(each)}"
        return found + (
            f"<br><i>{FAIR.capitalize()}:</i> {finding(each.fair, '')}" if each.fair else ""
        )

    rows = [
        {
            "The claim": f"{_named(each)} <small>({escape(each.claim.where)})</small>",
            REPORTED.capitalize(): escape(each.claim.published),
            "Our rerun, as recorded" if beside else "Our rerun": finding(each, _remarks(each)),
        }
        | ({"This small run": escape(beside.get(each.claim.id, "not run"))} if beside else {})
        for each in claims
    ]
    return f'<div class="claims">{captioned(pd.DataFrame(rows), caption, escape=False)}</div>'
