"""An effect as a row of CSV, with its doubts."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pandas as pd

from ..effects.estimates import Effect
from ..errors import InputError

FIRST = ("treatment", "outcome", "control", "treated", "label", "value", "low", "high")
SENSITIVITY = ("robustness_value", "e_value")


def table_of(effects: Iterable[Effect]) -> pd.DataFrame:
    return pd.DataFrame(map(_row, effects))


def _row(effect: Effect) -> dict[str, Any]:
    row = {name: getattr(effect, name) for name in FIRST}
    row["range_low"], row["range_high"] = effect.range
    row["open_edges"] = "; ".join(f"{one} - {other}" for one, other in effect.open_edges)
    row["settled"] = effect.settled
    row["questions"] = " ".join(question.text for question in effect.questions)
    row |= {name: getattr(effect, name) for name in ("part", "scale", "se", "method")}
    row["mean_control"], row["mean_treated"] = effect.means or (None, None)
    for name in "adjusted_for", "through":
        row[name] = "; ".join(map(str, getattr(effect, name)))
    row |= dict.fromkeys(SENSITIVITY)
    with suppress(InputError):  # Only an effect by adjustment has them.
        row |= {name: getattr(effect.sensitivity(), name) for name in SENSITIVITY}
    return row | {"notes": " ".join(effect.notes)}
