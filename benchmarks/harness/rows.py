"""A row of `trials.csv`. Each chapter adds its own fields."""

from dataclasses import dataclass
from math import nan
from typing import Annotated, get_args, get_type_hints

# The metric check watches the fields of these two types.
Loss = Annotated[float, -1]
Gain = Annotated[float, +1]

LABELS = ["part", "method", "setting", "seed"]
ENDING = ["status", "seconds", "message"]


@dataclass(kw_only=True)
class Row:
    """One method on one setting and seed. What is not measured stays at its default.

    Attributes:
        status, seconds, message: Filled in from the trial, whose rows share its seconds equally.
    """

    part: str = "main"
    method: str
    setting: str = ""
    seed: int = 0
    status: str = ""
    seconds: float = nan
    message: str = ""


def field_types(row: type[Row]) -> dict[str, type]:
    """Return each field's type, with the labels first and the ending last."""
    hints = get_type_hints(row)
    names = [*(name for name in hints if name not in ENDING), *ENDING]
    return {name: (get_args(hints[name]) or [hints[name]])[0] for name in names}  # `X | None`


def directions(row: type[Row]) -> dict[str, int]:
    """Return +1 for each `Gain` and −1 for each `Loss`."""
    hints = get_type_hints(row, include_extras=True)
    return {name: get_args(hint)[1] for name, hint in hints.items() if hint in (Loss, Gain)}
