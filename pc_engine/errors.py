"""The one error that bad input raises, and the messages that several modules share."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """Bad input. The message names the column, node, edge or setting, and the way out."""


@contextmanager
def as_input_error(advice: str = "") -> Iterator[None]:
    """Pass another library's complaint about the input on as ours."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{advice}{error}") from None


def check_names(names: Iterable[Hashable], known: Collection[Hashable], kind: str) -> None:
    """Refuse the first name that is not `known`, and suggest the nearest one that is."""
    for name in names:
        if name not in known:
            spellings = {str(other).lower(): other for other in known}
            if nearest := get_close_matches(str(name).lower(), spellings, n=1, cutoff=0.5):
                raise InputError(f"No {kind} {name!r}. Did you mean {spellings[nearest[0]]!r}?")
            raise InputError(f"No {kind} {name!r}. Choose from {listed(known)}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def check_amount(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < float("inf"):
        raise InputError(f"{name} must be a finite number, 0 or more, not {value!r}.")


def listed(names: Iterable[Hashable], most: int = 12) -> str:
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
