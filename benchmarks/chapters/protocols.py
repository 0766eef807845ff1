"""The second paper's claims are judged twice by one rule: under its protocol, and a fair one."""

from collections.abc import Callable, Iterator
from functools import wraps

from ..harness.pages import text as names
from ..harness.results import Results
from ..harness.verdicts import Claim, Judgement
from ..harness.workspace import Settings
from . import FAIR, PUBLISHED

# The part of a chapter that goes from the paper's text to the authors' code, a choice at a time.
CHOICES = "choices"
# What the book calls each protocol.
SHOWN = {PUBLISHED: names.RERUN, FAIR: names.FAIR}


def both_protocols(
    name: str,
    where: str,
    text: str,
    published: str,
    rule: Callable[[Results, str], Judgement],
    **notes: str,
) -> Claim:
    """`notes` are the claim's `rewritten` and `choices`."""

    def under(protocol: str) -> Callable[[Results], Judgement]:
        return wraps(rule)(lambda results: rule(results, protocol))

    return Claim(name, where, text, published, under(PUBLISHED), "Injected", under(FAIR), **notes)


def cumulative(steps: Settings) -> Iterator[tuple[str, Settings]]:
    """Yield each step's name with what still differs from the authors' code.

    Each step lists what the paper's text has in its place. The first has no list, and so all.
    """
    for index, name in enumerate(steps):
        later = list(steps.values())[index + 1 :]
        yield name, {key: value for step in later for key, value in step.items()}
