"""Where each setting of a recipe comes from, found by comparing it with the paper's own."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain
from typing import Any

STATED, CODE, OPEN, CHANGED = "stated", "code", "open", "changed"


@dataclass(frozen=True)
class Setting:
    """One row of a recipe.

    Attributes:
        smaller: Whether it makes the runs smaller than the paper's.
        scope: The runs that it applies to, if not to all.
    """

    name: str
    ours: str
    papers: str
    source: str
    note: str
    smaller: bool = False
    scope: str = ""


@dataclass(frozen=True)
class Field:
    """What a paper says of one setting.

    Attributes:
        text: The value that it states, or a tuple of all that it allows. None if it is silent.
        note: The place in the paper, and anything else that a reader should know.
        code: The value in its authors' code, where that may stand for the text.
        default: Our value if no option gives it: the method's default, or what its code does.
        size: Whether less than the paper's makes a run smaller.
        or_more: Whether the paper allows more than it states.
        words: What to call each value, if it does not speak for itself.
    """

    name: str
    text: Any = None
    note: str = ""
    _: KW_ONLY
    code: Any = None
    default: Any = None
    size: bool = False
    or_more: bool = False
    words: Mapping[Any, str] = field(default_factory=dict)

    def compared(self, ours: Any) -> Setting:
        stated = () if self.text is None else self.text
        stated = stated if isinstance(stated, tuple) else (stated,)
        if ours in stated or (self.or_more and ours > max(stated)):
            source = STATED
        elif self.code is not None and ours == self.code:
            source = CODE
        else:
            source = CHANGED if stated else OPEN
        smaller = self.size and source == CHANGED and ours < min(stated)
        papers = " or ".join(map(self._said, stated))
        return Setting(self.name, self._said(ours), papers, source, self.note, smaller)

    def _said(self, value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(self._said, value))
        if value in self.words:
            return self.words[value]
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:,g}" if isinstance(value, int | float) else str(value)


def compare(options: Mapping[str, Any], paper: Mapping[str, Field]) -> list[Setting]:
    """Return a row for each of the `paper`'s fields, and for any option that it does not know.

    Option `b` inside `a` is `a.b`. A field that has no option and no default does not apply.
    """
    ours = {key: own.default for key, own in paper.items()} | _flat(options)
    fields = {key: paper.get(key, Field(key)) for key in ours}
    return [fields[key].compared(value) for key, value in ours.items() if value is not None]


def merged(recipes: Mapping[str, list[Setting]]) -> list[Setting]:
    """Return several recipes as one. A setting in which they differ gets a row for each value."""
    rows: dict[str, dict[Setting, list[str]]] = {}
    for label, recipe in recipes.items():
        for setting in recipe:
            rows.setdefault(setting.name, {}).setdefault(setting, []).append(label)
    found = []
    for setting, labels in chain(*(versions.items() for versions in rows.values())):
        scopes = ["; ".join(labels) if len(labels) < len(recipes) else "", setting.scope]
        found.append(replace(setting, scope=", ".join(filter(None, scopes))))
    return found


def over_grid(recipes: Iterable[list[Setting]]) -> list[Setting]:
    """Return the recipes of a grid's points as one. A setting's values share a row, by source."""
    values: dict[Setting, dict[str, None]] = {}
    for setting in chain(*recipes):
        values.setdefault(replace(setting, ours=""), {})[setting.ours] = None
    return [replace(setting, ours=" or ".join(own)) for setting, own in values.items()]


def in_brief(changes: Iterable[Setting]) -> list[str]:
    """Name each changed setting once, with our values and the paper's."""
    rows = over_grid([[replace(setting, scope="") for setting in changes]])
    return [f"{row.name} ({row.ours}, not {row.papers})" for row in rows]


def _flat(options: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in options.items():
        inner = isinstance(value, Mapping)
        found |= _flat(value, f"{prefix}{key}.") if inner else {f"{prefix}{key}": value}
    return found
