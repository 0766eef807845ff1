"""The one error that bad input raises, and the messages that several modules share."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real

# More unknown names than this are a wrong file or column, not slips, and each search takes time.
MAX_SUGGESTIONS = 100


class InputError(ValueError):
    """The `ValueError` that bad input raises.

    Its message names the file, column, edge or setting, and the way out.

    Example:
        >>> try:
        ...     pce.CausalModel(nx.DiGraph([("dose", "recovery")]), mechanism="liner")
        ... except pce.InputError as error:
        ...     print(error)
        No mechanism 'liner'. Did you mean 'linear'?
    """


@contextmanager
def as_input_error(advice: str = "") -> Iterator[None]:
    """Pass another library's complaint about the input on as ours."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{advice}{error}") from None


def check_names(names: Iterable[Hashable], known: Collection[Hashable], kind: str) -> None:
    """Refuse every name that is not `known`, and suggest for each the nearest one that is."""
    if not (unknown := {repr(name): name for name in names if name not in known}):
        return
    spellings = {str(other).lower(): other for other in known}
    sentences, far = list[str](), list[Hashable]()
    for quoted, name in unknown.items():
        search = len(sentences) + len(far) < MAX_SUGGESTIONS
        if search and (near := get_close_matches(str(name).lower(), spellings, n=1, cutoff=0.5)):
            sentences.append(f"No {kind} {quoted}. Did you mean {spellings[near[0]]!r}?")
        else:
            far.append(name)
    if far:
        sentences.append(f"No {kind} {listed(far, MAX_SUGGESTIONS)}. Choose from {listed(known)}.")
    raise InputError(" ".join(sentences))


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
