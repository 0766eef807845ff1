"""The documents that are written from the record: the results page, and the README's findings."""

import re
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from textwrap import fill

import pandas as pd

from .pages import overview
from .pages.text import FAIR, REPORTED, RERUN, markdown, no_stray_list
from .results import Results
from .standings import Standing, by_paper, effort, own_findings, standings, tally, title
from .workspace import Workspace, read_yaml

COMMAND = "python -m benchmarks docs"
START, END = f"<!-- Written by `{COMMAND}`. -->", "<!-- End of what it writes. -->"
WIDTH = 100


def documents(record: Mapping[str, Results], workspace: Workspace) -> dict[Path, str]:
    """Return the text that each file should have."""
    claims, docs = standings(record), workspace.root / "docs"
    texts = {
        docs / "results.md": _results(record, claims, workspace),
        docs / "claims.svg": overview.svg(by_paper(claims, workspace)),
    }
    if (readme := workspace.root / "README.md").exists():
        before, start, rest = readme.read_text("utf-8").partition(START)
        if start:
            texts[readme] = f"{before}{START}\n\n{_findings(record, claims)}\n\n{END}"
            texts[readme] += rest.partition(END)[2]
    return texts


def _findings(record: Mapping[str, Results], claims: list[Standing]) -> str:
    parts = [
        f"**{tally(claims)}**",
        "![Every claim, with its verdict, the paper's figure and ours](docs/claims.svg)",
        "Our own methods stand beside the papers', and earn them no verdict.",
    ]
    for heading, sentences in own_findings(record).items():
        items = (_wrapped(f"- {sentence}", "  ") for sentence in sentences.values())
        parts += [f"**{heading}**", "\n".join(items)]
    return "\n\n".join(parts)


def _results(record: Mapping[str, Results], claims: list[Standing], workspace: Workspace) -> str:
    parts: list[str | pd.DataFrame] = [
        f"""These figures are from the `full` run in `benchmarks/reference/full/`. {effort(record)}
        `make published` draws its book, which has every rule, cell and spread.
        `python -m benchmarks repro CHAPTER --profile full --rerun` repeats one chapter. The
        [last section](#terms) explains the terms.""",
        "## Verdicts",
        f"{tally(claims)} [How a claim is judged](../book/verdicts.md) explains the verdicts.",
    ]
    for paper, own in by_paper(claims, workspace).items():
        parts += [f"### {paper}", pd.DataFrame(map(_row, own))]
    for chapter, results in record.items():
        if find_spec(module := f"benchmarks.chapters.{chapter}.summary"):
            parts += [f"## {title(chapter, workspace)} (`{chapter}`)"]
            parts += import_module(module).summary(results)
    text = "\n\n".join(_wrapped(p) if isinstance(p, str) else markdown(p) for p in parts)
    terms = read_yaml(workspace.root / "book" / "glossary.yaml")
    used = [
        _wrapped(f"- **{term}**: {meaning}", "  ")
        for term, meaning in terms.items()
        if re.search(rf"(?<!\w){re.escape(term)}(s|\d+)?(?!\w)", text)
    ]
    return "\n\n".join(["# Results", START, text, "## Terms", "\n".join(used)]) + "\n"


def _row(each: Standing) -> dict[str, str]:
    def finding(own: Standing) -> str:
        marks = f" ({'; '.join(own.qualifications)})" if own.qualifications else ""
        return f"**{own.verdict}**{marks}: {own.judgement.measured}"

    row = {
        "Claim": f"{each.claim.text} (`{each.claim.id}`)",
        REPORTED.capitalize(): each.claim.published,
        RERUN.capitalize(): finding(each),
    }
    return row | ({FAIR.capitalize(): finding(each.fair)} if each.fair else {})


def _wrapped(text: str, indent: str = "") -> str:
    words = " ".join(text.split())
    if words.startswith("#"):
        return words
    lines = fill(
        words, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return no_stray_list(lines)
