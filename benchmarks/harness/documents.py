"""The documents that are written from the record: the results page, and the README's findings."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from textwrap import fill

import pandas as pd

from .claims import Standing, standings
from .pages import overview
from .pages.text import FAIR, REPORTED, RERUN, markdown, no_stray_list
from .results import Results
from .standings import by_paper, effort, how_sure, in_words, own_findings, tally, title
from .workspace import Workspace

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
            texts[readme] = f"{before}{START}\n\n{_findings(record, claims, workspace)}\n\n{END}"
            texts[readme] += rest.partition(END)[2]
    return texts


def _findings(record: Mapping[str, Results], claims: list[Standing], workspace: Workspace) -> str:
    parts = [
        *_summary(claims, workspace),
        "![Every claim, with its verdict, the paper's figure and ours](docs/claims.svg)",
        "Our own methods stand beside the papers', and earn them no verdict.",
    ]
    for heading, sentences in own_findings(record).items():
        items = (_wrapped(f"- {sentence}", "  ") for sentence in sentences.values())
        parts += [f"**{heading}**", "\n".join(items)]
    return "\n\n".join(parts)


def _summary(claims: list[Standing], workspace: Workspace) -> list[str]:
    sentences = (f"- **{name}.** {text}" for name, text in in_words(claims, workspace).items())
    bullets = "\n".join(_wrapped(sentence, "  ") for sentence in sentences)
    return [_wrapped(f"**{tally(claims)}** {how_sure(claims)}"), bullets]


def _results(record: Mapping[str, Results], claims: list[Standing], workspace: Workspace) -> str:
    parts: list[str | pd.DataFrame] = [
        f"""These figures are from the `full` run in `benchmarks/reference/full/`. {effort(record)}
        `make published` draws its book, which has each verdict's parts, recipe and runs.
        `python -m benchmarks repro CHAPTER --profile full --rerun` repeats one chapter. See
        [how a claim is judged](../book/verdicts.md), and [the terms](../book/glossary.yaml)."""
    ]
    for paper, own in by_paper(claims, workspace).items():
        parts += [f"## {paper}", pd.DataFrame(map(_row, own))]
    for chapter, results in record.items():
        if find_spec(module := f"benchmarks.chapters.{chapter}.summary"):
            parts += [f"## {title(chapter, workspace)} (`{chapter}`)"]
            parts += import_module(module).summary(results)
    text = (_wrapped(part) if isinstance(part, str) else markdown(part) for part in parts)
    return "\n\n".join(["# Results", START, *_summary(claims, workspace), *text]) + "\n"


def _row(each: Standing) -> dict[str, str]:
    smaller = " (smaller runs)" if each.smaller else ""
    by_reading = {own.judgement.measured: name for name, own in each.readings.items()}
    measured = each.judgement.measured
    if len(by_reading) > 1:
        measured = ". ".join(f"{name.capitalize()}: {text}" for text, name in by_reading.items())
    row = {
        "Claim": f"`{each.claim.id}`",
        "Verdict": f"**{each.verdict}**",
        REPORTED.capitalize(): each.claim.published,
        RERUN.capitalize() if each.fair else "Our rerun": measured + smaller,
    }
    row["Verdict"] += "".join(f"; {name}: {own.verdict}" for name, own in each.readings.items())
    return row | ({FAIR.capitalize(): each.fair.verdict} if each.fair else {})


def _wrapped(text: str, indent: str = "") -> str:
    words = " ".join(text.split())
    if words.startswith("#"):
        return words
    lines = fill(
        words, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return no_stray_list(lines)
