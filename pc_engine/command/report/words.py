"""Names and numbers, as the report writes them. Users' text is escaped here or in the templates."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from markupsafe import Markup

from ...effects.estimates import Effect
from ...scm.columns import Column

# Outside these sizes, a number is easier to read with an exponent.
TINY, HUGE = 1e-6, 1e12
# An effect is rounded to at most this share of its interval's width.
PRECISION = 0.2
SHOWN_NAMES = 12
# A word with more letters may be broken anywhere, so that it leaves its neighbours their room.
LONG_WORD = 16


def name(value: object) -> Markup:
    """A column's name, or one of its values, set apart from the words around it."""
    if isinstance(value, float):
        return Markup("<bdi>{}</bdi>").format(figure(value, 6))
    if all(len(word) <= LONG_WORD for word in str(value).split()):
        return Markup("<bdi>{}</bdi>").format(value)
    return Markup('<bdi class="long">{}</bdi>').format(Markup("_<wbr>").join(str(value).split("_")))


def written(column: Column, value: float) -> Any:
    """Return a state's `value` as the table's file has it: a label, a date, a number or "20%"."""
    cell = column.decode(np.array([value], float)).tolist()[0]
    if column.percent:
        return f"{100 * cell:.12g}%"
    # `name` groups the thousands of a float, and leaves a year or a code as it is.
    return float(cell) if type(cell) is int and abs(cell) > 9999 and not column.labels else cell


def say(sentence: str, *values: object) -> Markup:
    """Fill the braces of our own `sentence`. A value that is not yet `Markup` is a `name`."""
    return Markup(sentence).format(*(x if isinstance(x, Markup) else name(x) for x in values))


def series(values: Iterable[object], last: str = "and", most: int = SHOWN_NAMES) -> Markup:
    """Return "a, b and c"."""
    parts = [say("{}", value) for value in values]
    if len(parts) > most + 1:
        parts[most:] = [Markup(f"{len(parts) - most:,} more")]
    return Markup(f" {last} ").join(filter(None, [Markup(", ").join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float, digits: int = 3) -> str:
    """Return that many digits, but a whole number in full, and no trailing zeros."""
    if not TINY <= abs(value) < HUGE:
        return f"{value + 0.0:.{digits}g}".replace("-", "−")
    text = f"{value:,.{max(0, digits - 1 - _exponent(value))}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    """Round to a whole percentage, but never to 0% or 100%."""
    nearest_end = min(abs(share), abs(1 - share))
    decimals = max(0, -_exponent(100 * nearest_end)) if nearest_end > TINY else 0
    return f"{share:.{decimals}%}".replace("-", "−")


@dataclass(frozen=True)
class Units:
    """How the sizes of one effect are written.

    Attributes:
        null: The value of no effect: 0 for a difference, and 1 for a ratio.
        factor: From the effect's own value to what is shown.
        unit: What follows a difference, with its space.
        decimals: As many as the interval justifies.
    """

    null: float
    factor: float
    unit: str
    decimals: int

    @classmethod
    def of(cls, effect: Effect, outcome: Column | None = None) -> Self:
        """A chance or a percentage changes by points, and a date by days."""
        null = 0.0 if effect.scale == "difference" else 1.0
        points = not null and (effect.label is not None or bool(outcome and outcome.percent))
        days = " days" if outcome and outcome.dates else ""
        factor, unit = (100, " percentage points") if points else (1, days)
        size, width = abs(effect.value - null), effect.high - effect.low
        # Two digits of the estimate, or more if the interval is narrow, but never over five.
        steps = [step for step in (max(size, width / 2) / 10, PRECISION * width) if step < math.inf]
        step = max(min(steps, default=size / 10), size / 10_000)
        return cls(null, factor, unit, max(0, -_exponent(factor * step)) if step else 0)

    def number(self, value: float) -> str:
        """Return `value` as it is shown. A change is never rounded to none."""
        shown, size = self.factor * value, self.factor * abs(value - self.null)
        if not size or not TINY <= abs(shown) < HUGE:
            return figure(shown)
        decimals = max(self.decimals, -_exponent(min(size, abs(shown))))
        return f"{shown:,.{decimals}f}".replace("-", "−")

    def size(self, value: float) -> str:
        return f"{self.number(abs(value))}{self.unit}"

    def change(self, value: float) -> str:
        """Return "a rise of 28 percentage points", or the like."""
        if value == self.null:
            return "no change"
        if self.null:
            return "any factor" if math.isinf(value) else f"a factor of {self.number(value)}"
        way = "rise" if value > 0 else "fall"
        return f"a {way} of {'any size' if math.isinf(value) else self.size(value)}"

    def span(self, low: float, high: float) -> str:
        """Return "a rise of 24 to 32 percentage points", or the like."""
        if (first := self.change(low)) == self.change(high):
            return first
        if not math.isfinite(high - low) or self.null in (low, high):
            return f"from {first} to {self.change(high)}"
        if self.null:
            return f"{first} to {self.number(high)}"
        if low < 0 < high:
            return f"from a fall of {self.number(-low)} to a rise of {self.size(high)}"
        least, most = sorted([abs(low), abs(high)])
        return f"a {'rise' if low > 0 else 'fall'} of {self.number(least)} to {self.size(most)}"

    def estimate(self, effect: Effect) -> str:
        return f"{self.change(effect.value)} (95% interval: {self.span(effect.low, effect.high)})"


def condition(column: object, value: Any) -> Markup:
    """Return "age is 40 to 60", or the like."""
    if not isinstance(value, tuple):
        return say("{} is {}", column, value)
    ends = [end for end in value if end not in (None, "")]
    if len(ends) == 1:
        return say(f"{{}} is at {'least' if ends[0] == value[0] else 'most'} {{}}", column, *ends)
    return say("{} is {} to {}" if ends else "{} has any value", column, *ends)


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))
