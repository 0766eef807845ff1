"""The pages that binding writes: the glossary, and the list of the papers' figures."""

import re
from collections import defaultdict
from html import unescape
from pathlib import Path

from .files import read_json
from .standings import title
from .workspace import Workspace, read_yaml

ANSWER = re.compile(r'id="(our-(\w+)-(\d+))" data-answers="(.*?)"')


def terms(workspace: Workspace) -> dict[str, str]:
    return read_yaml(workspace.root / "book" / "glossary.yaml")


def glossary(workspace: Workspace) -> str:
    entries = sorted(terms(workspace).items(), key=lambda entry: entry[0].lower())
    return "# Glossary\n\n" + "".join(f"{term}\n: {meaning}\n\n" for term, meaning in entries)


def figures(pages: list[Path], workspace: Workspace) -> str:
    """Return each paper's figures, with links to the figures and tables that answer them."""
    lines = [
        "# The papers' figures, and ours\n",
        "Each link lands on our figure or table that answers theirs.\n",
    ]
    parts, executed = workspace.contents["chapters"], {page.stem: page for page in pages}
    for paper in read_yaml(workspace.root / "book" / "figures.yaml"):
        names = [*paper.get("pages", ()), *(name for name in parts if parts[name] == paper["part"])]
        links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in filter(executed.__contains__, names):
            for anchor, kind, number, places in ANSWER.findall(_markup(executed[name])):
                for place in unescape(places).split("|"):
                    link = f'<a href="{name}.html#{anchor}">{kind}&nbsp;{number}</a>'
                    links[place][title(name, workspace)].append(link)
        lines += [f"## {paper['cited']}\n", f"```{{table}} The figures of *{paper['part']}*."]
        lines += ["| Theirs | It shows | Ours |", "|---|---|---|"]
        for place, shows in paper["figures"].items():
            ours = "; ".join(f"{name}: {', '.join(own)}" for name, own in links[place].items())
            lines.append(f"| {place} | {shows} | {ours or 'Not drawn in this run'} |")
        lines.append("```\n")
    return "\n".join(lines)


def _markup(notebook: Path) -> str:
    outputs = (each for cell in read_json(notebook)["cells"] for each in cell.get("outputs", ()))
    return "".join("".join(each.get("data", {}).get("text/html", "")) for each in outputs)
