"""Dates, typed or in text, as days since 1970, and back.

A column's *style* says how it is written: a `strftime` format for text, `TYPED` and a time zone,
`PERIOD` and a frequency, or `DATE` for Python's own dates. A `DURATION` counts days too.
"""

import re
import warnings
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from pandas.tseries.api import guess_datetime_format

from ..errors import InputError

TYPED, PERIOD, DATE, ISO = "typed:", "period:", "date:", "ISO8601"
DURATION = "duration:"
# As pandas and Python write one: "3 days", "-1 days +22:00:00" or "1 day, 2:00:00".
DURATION_TEXT = re.compile(r"-?\d+ days?(,? \+?\d\d?:\d\d:\d\d(\.\d+)?)?")
# This many spans of whole days, such as "7 days" and "14 days", may be a trial's arms.
FEW_SPANS = 12
EPOCH, DAY = pd.Timestamp(0, unit="s", tz="UTC"), pd.Timedelta(days=1)
MILLISECONDS_A_DAY = 86_400_000
# The names that pandas' `infer_dtype` gives to times.
TIME_TYPES = ("datetime64", "datetime", "date", "time", "period")
# The start of 2024-01-31, 31/01/24, 31 Jan 2024 or January 31, 2024.
DATE_TEXT = re.compile(
    r"\s*(\d{4}([-/.])\d\d?\2\d|\d\d?([-/. ])(\d\d?|[^\W\d]{3,9})\3\d\d|[^\W\d]{3,9} \d\d?, \d{4})"
)
# Formats are guessed from this many cells, and then tried on all.
GUESSED_CELLS = 20
# pandas guesses no format with a year of two digits.
SHORT_YEARS = [
    mark.join(parts)
    for mark in "/-. "
    for parts in (("%d", "%m", "%y"), ("%m", "%d", "%y"), ("%d", "%b", "%y"))
]


def style_of(values: pd.Series) -> str:
    """Return the style of a column without empty cells. Refuse text that reads in two ways."""
    if (kind := infer_dtype(values.astype(object).head(GUESSED_CELLS))) != "string":
        if kind not in ("datetime64", "datetime", "date", "period"):
            raise InputError("It holds no dates. Turn it into numbers.")
        if kind in ("date", "period"):
            return DATE if kind == "date" else f"{PERIOD}{values.iloc[0].freqstr}"
        return f"{TYPED}{getattr(values.dtype, 'tz', None) or ''}"
    texts = pd.Series(values.astype(str).str.strip().unique())
    with warnings.catch_warnings(action="ignore"):  # It warns when the text overrules `dayfirst`.
        guesses = {
            guess_datetime_format(text, dayfirst=dayfirst and not text[:4].isdigit())
            for text in texts.head(GUESSED_CELLS)
            for dayfirst in (False, True)
        }
    styles = [*sorted(filter(None, guesses)), *SHORT_YEARS, ISO]
    readings = {
        style: days
        for style in styles
        if not np.isnan(_parsed(texts.head(GUESSED_CELLS), style)).any()
        and not np.isnan(days := _parsed(texts, style)).any()
    }
    if not readings:
        raise InputError("Its dates are not all written in one way. Write them as 2024-01-31.")
    first, *others = readings
    if any((readings[other] != readings[first]).any() for other in others):
        raise InputError(
            "Its dates could start with the day or the month. Write them as 2024-01-31."
        )
    return first


def as_days(values: pd.Series, style: str) -> np.ndarray:
    """Return NaN for what is no date. Typed dates and ISO text are read under any style."""
    if style == DURATION:
        return _length_in_days(values)
    zone = style.removeprefix(TYPED) if style.startswith(TYPED) else ""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if values.dtype.kind == "M" and (getattr(values.dtype, "tz", None) or not zone):
        return _parsed(values, None)
    texts = values.astype(str).str.strip()
    days = _parsed(texts, ISO)
    if zone:  # A time that names no zone is in the column's.
        naive = texts.mask(texts.str.contains(r":\d\d(?:\.\d+)?\s*(?:Z|[-+]\d\d:?\d*)$"))
        local = pd.to_datetime(naive, format=ISO, errors="coerce").dt.tz_localize(
            zone, "NaT", "NaT"
        )
        return np.where(naive.isna(), days, _parsed(local, None))
    if style.startswith((TYPED, PERIOD, DATE)):
        return days
    own = _parsed(texts, style)
    return np.where(np.isnan(own), days, own)


def as_dates(days: np.ndarray, style: str) -> Any:
    """The inverse of `as_days`, to the millisecond."""
    if style == DURATION:
        return pd.TimedeltaIndex((days * MILLISECONDS_A_DAY * 1000).round().astype("m8[us]")).array
    ticks = (days * MILLISECONDS_A_DAY).round().astype("datetime64[ms]")
    times = pd.DatetimeIndex(ticks).as_unit("us").tz_localize("UTC")
    if style.startswith(TYPED):
        return times.tz_convert(style.removeprefix(TYPED) or None).array
    if style.startswith(PERIOD):
        return times.tz_localize(None).to_period(style.removeprefix(PERIOD)).array
    if style == DATE:
        return times.date
    return times.strftime("%Y-%m-%d %H:%M:%S" if style == ISO else style).array


class Cycle(NamedTuple):
    """A period in `days`, and how many `harmonics` describe what repeats with it."""

    days: float
    harmonics: int

    def waves(self, days: np.ndarray) -> np.ndarray:
        """Return the sines and cosines, (rows, 2 × `harmonics`)."""
        angles = np.outer(days, np.arange(1, self.harmonics + 1)) * (2 * np.pi / self.days)
        return np.hstack([np.sin(angles), np.cos(angles)])


# Three harmonics give any pattern over the weekdays, and five nearly any over the months.
CYCLES = Cycle(1, 5), Cycle(7, 3), Cycle(365.25, 5)


def cycles(days: np.ndarray) -> list[Cycle]:
    """Return those that the dates go round more than once, with the harmonics that they resolve."""
    distinct = np.unique(days[~np.isnan(days)])
    step, span = np.diff(distinct).min(initial=np.inf), np.ptp(distinct)
    seen = (Cycle(c.days, int(min(c.harmonics, c.days / step / 2))) for c in CYCLES)
    return [cycle for cycle in seen if cycle.harmonics and span > 1.5 * cycle.days]


def days_of(values: pd.Series) -> tuple[np.ndarray, str]:
    """Return the days and the style of a column without empty cells."""
    if np.isnan(days := as_days(values, style := style_of(values))).any():
        raise InputError("One of its cells is no date. Correct or empty it.")
    return days, style


def is_time(values: pd.Series) -> bool:
    if infer_dtype(values) != "string" or values.empty:
        return infer_dtype(values) in TIME_TYPES
    return all(map(DATE_TEXT.match, values.unique()))


def is_duration(values: pd.Series) -> bool:
    return values.dtype.kind == "m" or (
        values.dtype == object and infer_dtype(values) == "timedelta"
    )


def as_durations(texts: Any, distinct: Collection[str]) -> Any:
    """Return an array of texts as durations, or None unless the `distinct` ones all spell one."""
    if not all(map(DURATION_TEXT.fullmatch, distinct)):
        return None
    if len(distinct) <= FEW_SPANS and not any(":" in text for text in distinct):
        return None
    return pd.to_timedelta(pd.Series(texts).str.replace(", ", " +")).array


def _length_in_days(values: pd.Series) -> np.ndarray:
    """A plain number is days already, and text such as "36 hours" names its unit."""
    if is_duration(values):
        return (pd.to_timedelta(values) / DAY).to_numpy(float, na_value=np.nan)
    texts = values.astype(str)
    days = pd.to_numeric(texts, errors="coerce")
    spans = pd.to_timedelta(texts.where(days.isna()), errors="coerce")
    return days.fillna(spans / DAY).to_numpy(float, na_value=np.nan)


def _parsed(values: pd.Series, style: str | None) -> np.ndarray:
    times = pd.to_datetime(values, format=style, errors="coerce", utc=True)
    return ((times - EPOCH) / DAY).to_numpy(float, na_value=np.nan)
