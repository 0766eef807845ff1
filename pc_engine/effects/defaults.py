"""What an effect compares where the user does not say, and why."""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from ..data.disclosure import SHARED
from ..scm.columns import Column

# A label is too rare for a baseline if the second commonest has this many times its rows.
RARE = 10
# Labels that stand for the lack of something, then for little of it, and then for more.
LADDER = (
    r"(.* )?(no|not|non|never|none|without|\w+n['’]t|placebo|sham|controls?|ctrl|untreated)( .*)?"
    r"|(usual|standard|routine)( .*)?|baseline|reference|wait ?list|vehicle|normal|nothing|nil"
    r"|false|off|absent|neg|negative|nein|nee|nej|nie|não",
    r"(low|lower|small|short|mild|light|before|pre|old|previous)( .*)?",
    r"(medium|mid|middle|moderate)( .*)?",
)
NEGATING = "un", "non", "in", "im", "dis"
NO_ANSWER = re.compile(r"unknown|others?|missing|refused|unsure|(do not|don['’]?t) know")


class Default(NamedTuple):
    """A `value` as the user would write it. Its `reason` speaks of the column as "it"."""

    value: Any
    reason: str


def usual_values(column: Column, cells: np.ndarray) -> list[Default]:
    """Return a treatment's baseline, and the value to compare with it."""
    cells = cells[~np.isnan(cells)]
    values, reasons = _two_labels(column, cells) if column.labels else _two_numbers(np.sort(cells))
    return list(map(Default, column.decode(np.array(values, float)).tolist(), reasons))


def usual_label(column: Column, cells: np.ndarray) -> int:
    """Return the index of the outcome's label that counts: "cured", and not "not cured"."""
    return _candidates(column, cells)[-1]


def _two_numbers(ordered: np.ndarray) -> tuple[list[float], list[str]]:
    """Compare the quartiles. If most rows share one value, compare those rows with the rest."""
    low, middle, high = (_quantile(ordered, share) for share in (0.25, 0.5, 0.75))
    above, below = ordered[ordered > middle], ordered[ordered < middle]
    if np.ptp(ordered) == 0 or (low < high and (ordered == middle).mean() <= 0.5):
        return [low, high], ["about its lower quartile", "about its upper quartile"]
    shared = "its commonest value"
    if len(above) >= len(below):
        return [middle, _quantile(above, 0.5)], [shared, "about the median of its higher values"]
    return [_quantile(below, 0.5), middle], ["about the median of its lower values", shared]


def _quantile(ordered: np.ndarray, share: float) -> float:
    """Unless a crowd shares it, return the mean of the cells around it, which is nobody's own."""
    place = round(share * (len(ordered) - 1))
    if (ordered == ordered[place]).sum() >= min(SHARED, len(ordered) / 2):
        return float(ordered[place])
    reach = min(SHARED // 2, len(ordered) // 8)
    return float(ordered[place - reach : place + reach + 1].mean())


def _two_labels(column: Column, cells: np.ndarray) -> tuple[list[float], list[str]]:
    """Compare the two commonest labels, unless one such as "placebo" is the baseline."""
    order, counts, places = _candidates(column, cells), _counts(column, cells), _places(column)
    commonest = np.resize(sorted(order, key=lambda code: -counts[code]), len(order) + 1).tolist()
    for baseline in commonest:
        if places[baseline][0] == 0 and RARE * counts[baseline] >= counts[commonest[1]]:
            treated = commonest[baseline == commonest[0]]
            other = "its other label" if len(counts) == 2 else "the commonest of its other labels"
            return [baseline, treated], ["which reads as a baseline", other]
    among = "its two labels" if len(counts) == 2 else "its two commonest labels"
    pair = sorted(commonest[:2], key=order.index)
    return pair, [f"the first of {among}", f"the second of {among}"]


def _candidates(column: Column, cells: np.ndarray) -> list[int]:
    """Return the labels' indices in their natural order, but for rare ones and "unknown"."""
    counts, order = _counts(column, cells), range(len(column.labels))
    usual = [k for k in order if counts[k] >= SHARED and not NO_ANSWER.fullmatch(_words(column, k))]
    commonest = sorted(np.argsort(-counts, kind="stable")[:2].tolist())
    return sorted(usual if len(usual) > 1 else commonest, key=_places(column).__getitem__)


def _places(column: Column) -> list[tuple[int, float]]:
    """Return each label's rung of the `LADDER`, and its number, so that 5 mg precedes 10 mg."""
    if column.ordered or not isinstance(column.labels[0], str):
        return [(len(LADDER), 0)] * len(column.labels)
    texts, places = [_words(column, code) for code in range(len(column.labels))], []
    negated = {start + text for start in NEGATING for text in texts}
    for label, text in zip(column.labels, texts, strict=True):
        rungs = (rung for rung, words in enumerate(LADDER) if re.fullmatch(words, text))
        number = re.match(r"[<>≤≥=(\[$€£ ]*(-?\d[\d,]*(\.\d+)?)", str(label))
        size = float(number[1].replace(",", "")) if number else math.inf
        places.append((0 if text in negated else next(rungs, len(LADDER)), size))
    return places


def _words(column: Column, code: int) -> str:
    return re.sub(r"[\s_-]+", " ", str(column.labels[code]).lower())


def _counts(column: Column, cells: np.ndarray) -> np.ndarray:
    return np.bincount(cells[~np.isnan(cells)].astype(int), minlength=len(column.labels))
