"""The commands that the page prints. Each runs as it stands, in the folder where this one ran."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from ..ask import answers_file
from .findings import Findings


def to_repeat(findings: Findings, **changes: Any) -> str:
    """Return the command that makes this page, with any `changes` to its flags."""
    request = findings.request
    flags = {**_shared(findings), "graph": request.graph, "through": list(request.through)}
    flags |= {"hidden": request.settings.get("hidden"), "show-rows": request.show_rows or None}
    flags |= {"mechanism": request.settings.get("mechanism")}
    flags |= {"bootstrap": None if request.graph else request.bootstrap, "out": request.out}
    return _command("report", request.data, flags | changes)


def to_settle(findings: Findings) -> list[str]:
    """Return the command that puts the page's questions, and the one that uses the answers."""
    request, effect = findings.request, findings.effect
    if request.graph or not (effect and effect.questions):
        return []
    values = {"control": effect.control, "treated": effect.treated}
    answers = answers_file(request.knowledge, None)
    ask = _command("ask", request.data, _shared(findings) | values | {"out": answers})
    return [ask, to_repeat(findings, knowledge=answers)]


def flag(name: str, value: Any) -> str:
    return shlex.join(_words(name, value))


def _shared(findings: Findings) -> dict[str, Any]:
    """Return the flags that `ask` takes too."""
    request = findings.request
    reading = dict(request.reading)
    # The names of the columns that were left out may be as private as their cells.
    if reading.pop("drop", None) or reading.get("columns"):
        reading["columns"] = list(findings.table)
    flags = {**request.question, "given": request.subgroup, "knowledge": request.knowledge}
    flags |= {name: request.settings.get(name) for name in ("kinds", "missing")}
    flags |= {**request.design, **reading}
    return flags | {"seed": request.seed}


def _command(name: str, data: str, flags: Mapping[str, Any]) -> str:
    words = (word for own, value in flags.items() for word in _words(own, value))
    return shlex.join(["pc-engine", name, f"./{data}" if data.startswith("-") else data, *words])


def _words(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [f"{column}={_text(own)}" for column, own in value.items()]
    texts = [str(own) for own in (value if isinstance(value, list) else [value]) if own is not None]
    if any(text.startswith("-") for text in texts):  # Alone, it would be read as a flag.
        yield from (f"--{name}={text}" for text in texts)
    elif texts:
        yield from [f"--{name}", *texts]


def _text(value: Any) -> str:
    """A tuple is a range, and a list holds labels in their order."""
    if isinstance(value, tuple | list):
        return (".." if isinstance(value, tuple) else ",").join(value)
    return str(value)
