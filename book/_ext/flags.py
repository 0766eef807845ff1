"""A Sphinx directive that lists a command's flags from its parser, so that they cannot go stale."""

from argparse import Action, ArgumentParser
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from pc_engine.command.arguments import parser

# Argparse's own groups need no heading.
UNTITLED = ("positional arguments", "options")


def commands() -> dict[str, ArgumentParser]:
    return next(dict(x.choices) for x in parser()._actions if x.dest == "command")


class Flags(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        parts: list[nodes.Node] = []
        for group in commands()[self.arguments[0]]._action_groups:
            if not (actions := [x for x in group._group_actions if x.dest != "help"]):
                continue
            if group.title not in UNTITLED:
                parts.append(nodes.rubric(text=_capitalised(group.title)))
            if group.description:
                parts.append(_verbatim(group.description))
            parts.append(nodes.definition_list("", *map(_entry, actions), classes=["flags"]))
        return parts


def _entry(action: Action) -> nodes.Node:
    value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
    usage = " ".join([*action.option_strings, str(value), "…" * (action.nargs == "+")]).strip()
    text = action.help % vars(action) + " (required)" * (action.required and usage[0] == "-")
    term = nodes.term("", "", nodes.literal(text=usage))
    return nodes.definition_list_item("", term, nodes.definition("", _verbatim(text)))


def _verbatim(text: str) -> nodes.Node:
    """Smart quotes would turn the two hyphens of a flag into a dash."""
    return nodes.paragraph("", "", nodes.inline(text=text, support_smartquotes=False))


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("flags", Flags)
    return {"parallel_read_safe": True}
