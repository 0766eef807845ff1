"""The files that the book serves for each verdict: its runs, and the code of its rule."""

import inspect
import sys
from html import escape
from pathlib import Path
from types import ModuleType

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .claims import Standing, claims_table
from .running import saved_results
from .standings import shown
from .verdicts import Claim
from .workspace import Workspace

# What these hold is no part of a rule's arithmetic.
PLUMBING = (".results", ".experiment", ".images", ".grids", ".text")
STYLE = """
body { font-family: sans-serif; margin: 1rem; }
h2 { font-size: 1rem; overflow-wrap: anywhere; }
pre { overflow-x: auto; }
:target { background: #ffec99; scroll-margin: 2rem; }
"""


def runs_file(claim: Claim) -> str:
    return f"{claim.id}.csv"


def rule_link(each: Standing) -> str:
    _, line = inspect.getsourcelines(each.claim.rule)
    return f"rules/{each.chapter}.html#{_module(each).__name__}-{line}"


def serve(book: Path, workspace: Workspace) -> None:
    """Write `claims.csv`, each claim's runs and each chapter's rules, as the pages show them."""
    results = saved_results(workspace)
    chapters = {name: shown(name, results.get(name), workspace) for name in workspace.chapters}
    claims = [each for own in chapters.values() for each in own]
    claims_table(claims).to_csv(book / "claims.csv", index=False)
    readings = [own for each in claims for own in each.readings.values()]
    for each in [*claims, *readings, *(each.fair for each in claims if each.fair)]:
        each.runs.to_csv(book / runs_file(each.claim), index=False)
    (book / "rules").mkdir()
    for name, own in chapters.items():
        if own:
            page = _rules_page(name, list(dict.fromkeys(map(_module, own))))
            (book / "rules" / f"{name}.html").write_text(page, "utf-8")


def _module(each: Standing) -> ModuleType:
    return sys.modules[each.claim.rule.__module__]


def _rules_page(chapter: str, modules: list[ModuleType]) -> str:
    """Show the rules' modules, and after them those whose functions the rules call."""
    for module in modules:  # It grows meanwhile.
        for value in filter(inspect.isfunction, vars(module).values()):
            home = value.__module__
            if home.startswith("benchmarks.") and not home.endswith(PLUMBING):
                modules += {sys.modules[home]} - set(modules)
    sections = "".join(
        f"<h2>{escape(module.__name__.replace('.', '/'))}.py</h2>"
        + highlight(
            inspect.getsource(module), PythonLexer(), HtmlFormatter(linespans=module.__name__)
        )
        for module in modules
    )
    return (
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>The rules of {chapter}</title>"
        f"<style>{HtmlFormatter().get_style_defs()}{STYLE}</style>"
        f'<p><a href="../{chapter}.html">Back to the chapter</a></p>{sections}</html>'
    )
