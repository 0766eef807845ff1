"""`pc-engine ask`: put an effect's questions one at a time, and keep each answer as it comes."""

import os
import shlex
import sys
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path

from ..effects.estimates import Effect, comparison
from ..effects.expert import Question, span
from ..errors import InputError
from ..files import naming, write_text
from ..graphs.files import read_text
from ..graphs.knowledge import Knowledge, as_knowledge
from ..graphs.knowledge_files import says_something, with_last_answer

DEFAULT_FILE = "knowledge.yaml"
YAML = (".yaml", ".yml")
BOTH = ("b", "both", "both ways")
REPLIES = {
    **dict.fromkeys(["y", "yes"], True),
    **dict.fromkeys(["n", "no"], False),
    **dict.fromkeys(BOTH, None),
    **dict.fromkeys(["d", "?", "don't know", "dont know", "don’t know"], None),
}
QUIT = ("q", "quit")
PROMPT = "[y]es, only that way; [n]o; [b]oth ways; [d]on't know; or [q]uit: "
INTRODUCTION = """
"Can A change B?" asks whether setting A could make any difference to B, directly or through other
things. It is about this table's own measurements, so say no if B was fixed or measured before A.
A yes also says that B cannot change A.
Each answer goes into {path} at once, so you can stop at any time."""
FEEDBACK = (
    "Then neither comes first, and this table cannot settle the effect. That takes a column for "
    "each time at which they were measured, or an experiment. Nothing is saved for this question."
)


def interview(
    effect_given: Callable[[Knowledge], Effect], given: str | None, out: str | None
) -> Effect:
    """Ask until the effect is settled, or nothing is left that the user can say.

    It starts from the knowledge in the file `given`, and adds the answers to `out`. Each answer
    starts a new search, so the effect that is returned is what that file will give later.
    """
    _check_file(path := answers_file(given, out))
    knowledge, skipped, saved = _start(given, path), set[frozenset[Hashable]](), 0
    effect = effect_given(knowledge)
    if effect.questions:
        _say(f"{INTRODUCTION.format(path=path)}\n\n{comparison(effect)}")
    try:
        while left := [q for q in effect.questions if _pair(q) not in skipped]:
            _say(f"\nSo far the answers run from {span(effect.range)}.")
            if (reply := _reply(left[0])) is None:
                skipped.add(_pair(left[0]))
                continue
            knowledge = _save(left[0], reply, knowledge, path)
            saved += 1
            effect = effect_given(knowledge)
    except EOFError:
        _say("\nStopped with questions open. Run this again in a terminal to answer them.")
    finally:
        if saved:
            _say(
                f"\nSaved {saved} answer(s). The other commands take them as "
                f"--knowledge {shlex.quote(str(path))}"
            )
    _say("")
    return effect


def answers_file(given: str | None, out: str | None) -> Path:
    own = given if Path(given or "").suffix.lower() in YAML else None
    return Path(out or own or DEFAULT_FILE)


def _check_file(path: Path) -> None:
    """Refuse now a file that could not take the first answer."""
    if path.suffix.lower() not in YAML:
        raise InputError(f"The answers are YAML, so --out must end in .yaml, and {path} does not.")
    folder = path.resolve().parent
    writable = not path.exists() or (path.is_file() and os.access(path, os.W_OK))
    if not (writable and folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {path}. Name another file with --out.")


def _start(given: str | None, path: Path) -> Knowledge:
    """Go on from the answers in `path`, if it has any."""
    if not says_something(_text(path)):
        blank = given is not None and path.exists() and Path(given).resolve() == path.resolve()
        return Knowledge() if blank else as_knowledge(given)
    _say(f"Starting from what {path} says")
    kept = Knowledge.read(path)
    other = kept if given is None else Knowledge.read(given)
    if replace(other, cannot_change=kept.cannot_change) != kept or not (
        set(other.cannot_change) <= set(kept.cannot_change)
    ):
        raise InputError(f"{path} exists, and differs from {given}. Name a new file with --out.")
    return kept


def _reply(question: Question) -> bool | None:
    """Return None if it stays open. The end of the input, or "quit", raises EOFError."""
    _say(f"{question.text}\n  If yes, the effect is {span(question.yes)}.")
    _say(f"  If no, it is {span(question.no)}.")
    while True:
        print(PROMPT, end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline() if sys.stdin else ""
        if not line or (word := line.strip().lower()) in QUIT:
            raise EOFError
        if not sys.stdin.isatty():
            _say(word)
            if word not in REPLIES:  # To read on would give each later answer to another question.
                raise InputError(f"{word!r} is not an answer. Give y, n, b, d or q on each line.")
        if word in BOTH:
            _say(FEEDBACK)
        if word in REPLIES:
            return REPLIES[word]


def _save(question: Question, yes: bool, knowledge: Knowledge, path: Path) -> Knowledge:
    """Add to the file as it is now, since the user may have edited it meanwhile."""
    try:
        text = _text(path)
        known = question.answered(yes, path if says_something(text) else knowledge)
        write_text(path.resolve(), with_last_answer(text, vars(known)))
    except InputError as error:
        source, target = question.answered(yes).cannot_change[0]
        raise InputError(
            f"{error} This answer was not saved: `cannot_change: [[{source}, {target}]]`."
        ) from None
    return known


def _text(path: Path) -> str:
    with naming(path):
        return read_text(path) if path.exists() else ""


def _pair(question: Question) -> frozenset[Hashable]:
    return frozenset([question.source, question.target])


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
