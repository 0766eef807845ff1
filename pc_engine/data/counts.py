"""Counts with an open end, such as 0, 1, 2 and "3+". They are labels, and have an order."""

import re
from collections.abc import Collection
from itertools import pairwise
from math import inf

import pandas as pd
from pandas.api.types import is_object_dtype

# More labels than this make no score, so an open end among them is a stray cell among numbers.
MOST_LABELS = 50
# Each spelling, and the least and greatest count that it stands for, less the number in it.
OPEN_ENDS = {
    r"(\d+) ?(?:\+|plus|or (?:more|over|above|older)|and (?:more|over|above|older|up))": (0, inf),
    r"(?:≥|>=|at least) ?(\d+)": (0, inf),
    r"(?:>|over|above|more than) ?(\d+)": (1, inf),
    r"(\d+) (?:or|and) (?:less|fewer|under|below|younger)": (-inf, 0),
    r"(?:≤|<=|at most|up to) ?(\d+)": (-inf, 0),
    r"(?:<|under|below|(?:less|fewer) than) ?(\d+)": (-inf, -1),
}
CLOSED = re.compile(r"(\d+)(?: ?(?:-|–|to) ?(\d+))?")


def count_order(labels: Collection[str]) -> list[str]:
    """Return distinct labels from the least to the greatest, or none if they are no such counts."""
    if len(labels) > MOST_LABELS or not any(map(str.isdecimal, labels)):
        return []
    spans = {label: span for label in labels if (span := _span(label))}
    # Beside a 0, "<5" hides the counts from 1 to 4.
    order = sorted(spans, key=lambda label: (label != "0", spans[label]))
    apart = all(a == "0" or spans[a][1] < spans[b][0] for a, b in pairwise(order))
    is_open = any(high - low == inf for low, high in spans.values())
    return order if len(spans) == len(labels) and is_open and apart else []


def with_count_order(values: pd.Series) -> pd.Series:
    """Return such counts as an ordered category, and any other values as they are."""
    if not (is_object_dtype(values) or isinstance(values.dtype, pd.StringDtype)):
        return values
    texts = values.astype(str)
    order = count_order(texts.dropna().unique())
    return texts.astype(pd.CategoricalDtype(order, ordered=True)) if order else values


def _span(label: str) -> tuple[float, float] | None:
    if match := CLOSED.fullmatch(label):
        return int(match[1]), int(match[2] or match[1])
    for pattern, (low, high) in OPEN_ENDS.items():
        if match := re.fullmatch(pattern, label, re.I):
            return int(match[1]) + low, int(match[1]) + high
    return None
