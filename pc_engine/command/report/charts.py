"""Where the marks of each chart go, in percent of its width, so that it fits any screen."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from markupsafe import Markup

from ...effects.estimates import SHOWN_QUESTIONS, Effect, Mediation
from ...scm.columns import Column
from .findings import Findings
from .overlap import Groups
from .words import Units, figure, say, written

# What fits across a phone: steps between ticks, bars, and the characters of labels.
MOST_STEPS, BARS, CHARACTERS = 5, 20, 38
# A label of more characters would stick out if it were centred on an end of the axis.
SHORT = 6
# The bars span the rows between these quantiles. The rest join the end bars.
BULK = 0.005, 0.995


@dataclass(frozen=True)
class Axis:
    """From `low` to `high`, with a label at each of some places."""

    low: float
    high: float
    labels: dict[float, str]

    @classmethod
    def around(cls, values: Iterable[float], label: Callable[[float], str]) -> Self:
        """Return the axis with round ticks that holds the finite `values`."""
        finite = [value for value in values if math.isfinite(value)]
        low, high = min(finite), max(finite)
        if high - low <= 1e-9 * abs(high):
            low, high = low - (abs(low) or 1), high + (abs(high) or 1)
        unit = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
        steps = (unit * multiple for multiple in (1, 2, 5, 10, 20))
        counts = ((step, math.floor(low / step), math.ceil(high / step)) for step in steps)
        step, first, last = next(own for own in counts if own[2] - own[1] <= MOST_STEPS)
        labels = {count: label(count * step) for count in range(first, last + 1)}
        longest = max(map(len, labels.values()))
        room = 1 + longest * (1 if longest <= SHORT else 1.5)
        stride = math.ceil(room * (last - first) / CHARACTERS)
        kept = [count for count in labels if count % stride == 0]
        kept = kept if kept[1:] else [first, last]
        return cls(first * step, last * step, {count * step: labels[count] for count in kept})

    def anchor(self, place: float) -> str:
        """Return which part of a tick's label stands at the tick."""
        share = (place - self.low) / (self.high - self.low)
        at_an_end = len(self.labels[place]) > SHORT and min(share, 1 - share) < 1 / (2 * MOST_STEPS)
        return ("start" if share < 0.5 else "end") if at_an_end else "middle"

    def at(self, value: float) -> str:
        return f"{np.clip((value - self.low) / (self.high - self.low), 0, 1):.2%}"


class Line(NamedTuple):
    """One row of a chart of effects. Its `style` is `estimate`, `open` or `aside`."""

    title: Markup
    text: str
    low: float
    high: float
    value: float | None
    style: str


class Intervals(NamedTuple):
    lines: list[Line]
    axis: Axis
    null: float


class Histogram(NamedTuple):
    """Each group's `shares` of its rows between the `edges`."""

    groups: Groups
    edges: np.ndarray
    shares: np.ndarray
    axis: Axis

    @property
    def common(self) -> float:
        """The share of their area that the two shapes have in common."""
        return float(self.shares.min(axis=0).sum())


def of_effect(findings: Findings, effect: Effect, units: Units) -> Intervals:
    if effect.settled:
        lines = [_estimate("The effect", effect, units, "estimate")]
        if findings.unadjusted:
            title = "For contrast, the rows as they stand"
            lines.append(_estimate(title, findings.unadjusted, units, "aside"))
        return _intervals(lines, units)

    def possible(title: Markup, ends: tuple[float, float]) -> Line:
        return Line(title, units.span(*ends), *ends, None, "open")

    lines = [possible(Markup("With no question answered"), effect.range)]
    for question in effect.questions[:SHOWN_QUESTIONS]:
        pair = question.source, question.target
        lines += [
            possible(say("If {} can change {}, and not the reverse", *pair), question.yes),
            possible(say("If {} cannot change {}", *pair), question.no),
        ]
    return _intervals([*lines, _estimate("The best guess", effect, units, "aside")], units)


def of_parts(parts: Mediation, through: Markup, units: Units) -> Intervals:
    titles = {
        "total": Markup("The whole effect"),
        "indirect": say("The part through {} (indirect)", through),
        "direct": Markup("The rest (direct)"),
    }
    lines = [_estimate(x, getattr(parts, part), units, "estimate") for part, x in titles.items()]
    return _intervals(lines, units)


def of_groups(groups: Groups) -> Histogram:
    column, values = groups.column, groups.values
    low, high = np.quantile(values, BULK, method="nearest").tolist()
    if column is None:
        top = 1 if high - low < 1e-9 else high
        axis = Axis.around([0, top], lambda chance: f"{figure(100 * chance)}%")
    elif column.labels and np.isin(values, (0, 1)).all():
        axis = Axis(-0.5, 1.5, {code: str(written(column, code)) for code in (0, 1)})
    else:
        axis = Axis.around([low, high], lambda value: _value(column, value))
    edges = np.linspace(axis.low, axis.high, BARS + 1)
    if column is not None and (values % 1 == 0).all():  # Each bar holds as many whole numbers.
        width, first = math.ceil((axis.high - axis.low) / BARS), math.ceil(axis.low)
        edges = np.arange(first - 0.5, math.floor(axis.high) + width + 0.5, width)
        axis = Axis(edges[0], edges[-1], axis.labels)
    inside = values.clip(edges[0], edges[-1])
    counts = [
        np.histogram(inside, edges, weights=groups.weights * own)[0] for own in groups.members
    ]
    return Histogram(groups, edges, np.array([own / (own.sum() or 1) for own in counts]), axis)


def _estimate(title: str, effect: Effect, units: Units, style: str) -> Line:
    if math.isinf(effect.low) and math.isinf(effect.high):
        return Line(Markup(title), "it may have any size", effect.low, effect.high, None, "open")
    return Line(Markup(title), units.estimate(effect), effect.low, effect.high, effect.value, style)


def _intervals(lines: list[Line], units: Units) -> Intervals:
    def label(value: float) -> str:
        sign = "×" if units.null else "+" * (value > 0)
        return sign + figure(units.factor * value, digits=6)

    ends = [end for line in lines for end in (line.low, line.high)]
    if not all(map(math.isfinite, ends)):  # An end at the axis's own would look like a bound.
        reach = max((abs(end - units.null) for end in ends if math.isfinite(end)), default=1)
        ends += [units.null + math.copysign(2 * reach, end) for end in ends if math.isinf(end)]
    return Intervals(lines, Axis.around([units.null, *ends], label), units.null)


def _value(column: Column, value: float) -> str:
    shown = written(column, value)
    if column.percent:
        return shown.replace("-", "−")
    return str(shown) if column.dates else figure(shown, digits=6)
