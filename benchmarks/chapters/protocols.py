"""The second paper's claims are judged twice by one rule: as published, and fairly."""

from collections.abc import Callable
from functools import wraps

from ..harness.results import Results
from ..harness.verdicts import Claim, Judgement
from . import FAIR, PUBLISHED


def both_protocols(
    name: str, where: str, text: str, published: str, rule: Callable[[Results, str], Judgement]
) -> Claim:
    def under(protocol: str) -> Callable[[Results], Judgement]:
        return wraps(rule)(lambda results: rule(results, protocol))

    return Claim(name, where, text, published, under(PUBLISHED), "Injected", under(FAIR))
