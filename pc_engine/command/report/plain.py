"""The library's notes, which speak to a programmer, for a reader who has only the command."""

import re
from collections.abc import Hashable, Iterable

from markupsafe import Markup, escape

from .commands import flag
from .words import name

GLOSSARY = {
    "are like the other rows with the same covariates": "fared like similar rows that have both",
    "were drawn from the rest of their rows": "were filled in from the rest of their rows",
    "those were drawn from the model. The estimate rests in part on its forms": (
        "those were filled in by a model. The estimate is in part that model's guess"
    ),
    "Poor overlap: given what is adjusted for,": "To judge by what is adjusted for,",
    "rests on the forms of the model's equations, and its interval does not cover a wrong form": (
        "is a model's guess, and its interval does not allow for a wrong model"
    ),
    "The answer is an extrapolation": "No row shows what happens there",
    "its first-stage F is": "it moves the treatment little, with an F statistic of",
    "no directed path": "no chain of arrows",
    "wild cell": "extreme cell",
    "fit with": "add",
    "pass it as": "name it with",
    "pass": "add",
}
SINGULAR = {"have": "has", "hold": "holds", "lack": "lacks", "lie": "lies", "were": "was"}


class Plain:
    """Rewrites notes on a table with these `columns`."""

    def __init__(self, columns: Iterable[Hashable]) -> None:
        self._columns = {repr(column): column for column in columns}
        quoted = "|".join(map(re.escape, sorted(self._columns, key=len, reverse=True)))
        self._named = re.compile(rf"(?<!\w)(?:{quoted})(?!\w)")
        self._special = re.compile(
            rf"kinds=\{{(?P<declared>{quoted}): '(?P<kind>[^']+)'\}}|cluster=(?P<group>{quoted})"
            rf"|`(?P<argument>\w+)`(?: \(--\w+\))?|(?P<column>{self._named.pattern})"
        )

    def columns_in(self, note: str) -> list[Hashable]:
        return list(dict.fromkeys(self._columns[own] for own in self._named.findall(note)))

    def __call__(self, note: str) -> Markup:
        """Only our own words, between the user's names, are changed."""
        parts, start, one = [], 0, False
        for found in [*self._special.finditer(note), None]:
            words, one = _reworded(note[start : found and found.start()], one)
            parts += [escape(words), self._shown(found) if found else Markup()]
            start = found.end() if found else start
        return Markup().join(parts)

    def _shown(self, found: re.Match[str]) -> Markup:
        if found["column"]:
            return name(self._columns[found["column"]])
        if found["declared"]:
            text = flag("kinds", {self._columns[found["declared"]]: found["kind"]})
        elif found["group"]:
            text = flag("cluster", self._columns[found["group"]])
        else:
            text = f"--{found['argument']}"
        return Markup("<code>{}</code>").format(text)


def _reworded(text: str, one: bool) -> tuple[str, bool]:
    """`one` says that a count of 1 still waits for its verb, both before and after the text."""
    for term, plain in GLOSSARY.items():
        text = re.sub(rf"(?<!\w){re.escape(term)}(?!\w)", plain, text)
    text, singles = re.subn(r"(?<![\d,])(1 (?:\w+ )?\w+)\(s\)", r"\1", text)
    verbs = 0
    if one or singles:
        pattern = rf"\b({'|'.join(SINGULAR)})\b"
        text, verbs = re.subn(pattern, lambda verb: SINGULAR[verb[0]], text, count=1)
    return text.replace("(s)", "s"), bool(one or singles) and not verbs and ". " not in text
