"""From a user's column, and what they said of its kind, to a `Column`."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype, is_bool_dtype, is_numeric_dtype

from ..data import dates
from ..data.codes import names_people
from ..data.counts import with_count_order
from ..data.disclosure import aliases, round_if_alone
from ..data.roles import MAX_LABELS, Role, is_numeric
from ..data.tables import as_numbers, present, without_blanks
from ..data.variables import Variables
from ..errors import InputError, check_names, listed
from ..regression.terms import MOST_INDICATORS
from .columns import Column
from .kinds import KINDS

# A kind's name, or an ordinal variable's labels from the least to the greatest.
Declared: TypeAlias = str | Sequence[Any]

# These only say that the values are labels in no order. Their number then decides the class.
CATEGORY = ("category", "categorical", "many labels")
# Labels that carry their own order: one letter, or a number first.
SELF_ORDERED = re.compile(r"(?P<letter>[^\W\d_])$|[(\[]?(?P<number>-?\d+(\.\d+)?)")


def checked_kinds(kinds: object) -> dict[Hashable, Declared]:
    if not isinstance(kinds := {} if kinds is None else kinds, Mapping):
        raise InputError("Write kinds as a dictionary, such as {'village': 'category'}.")
    named = [kind for kind in kinds.values() if not isinstance(kind, list | tuple)]
    check_names(map(str, named), ["category", *KINDS], "kind")
    return {name: kind if isinstance(kind, str) else list(kind) for name, kind in kinds.items()}


def column_of(name: Hashable, position: int, cells: pd.Series, kind: Declared | Role) -> Column:
    """`kind` is what the user declared, or else the role that the values show."""
    values = with_count_order(present(cells))
    if values.empty:
        raise InputError(f"Column {name!r} is empty. Fill it or leave it out.")
    if isinstance(kind, Role):
        build = {Role.QUANTITY: _quantity, Role.LABELS: category, Role.DATE: _dated}[kind]
        return build(name, position, values)
    try:
        column = _declared(name, position, values, kind)
    except InputError as error:
        raise InputError(f"{name!r} cannot be of the kind {kind!r}. {error}") from None
    if column.declared and not KINDS[column.declared].allows(column):
        others = listed(other for other, own in KINDS.items() if own.allows(column))
        raise InputError(f"{name!r} cannot be of the kind {kind!r}. Its values allow {others}.")
    return column


def category(name: Hashable, position: int, values: pd.Series) -> Column:
    """Its labels are in their own order if they have one, and else sorted."""
    distinct = values.dropna().drop_duplicates()
    if len(distinct) > MAX_LABELS:
        raise InputError(
            f"It has {len(distinct):,} labels, and may have {MAX_LABELS:,}. Merge rare labels."
        )
    if isinstance(values.dtype, pd.CategoricalDtype) or is_numeric_dtype(values):
        distinct = distinct.sort_values()
    else:
        distinct = distinct.sort_values(key=lambda labels: labels.astype(str))
    if distinct.dtype.kind == "f" and (distinct % 1 == 0).all() and distinct.abs().max() < 2**53:
        distinct = distinct.astype(int)
    labels = [x if isinstance(x, str | int | float) else str(x) for x in distinct.tolist()]
    column = Column.of_labels(
        name, position, list({str(label): label for label in labels}.values())
    )
    return replace(column, ordered=bool(getattr(values.dtype, "ordered", False)))


def with_aliases(column: Column, cells: pd.Series) -> Column:
    """Labels in an order are a scale, and nobody's own. But some files put all labels in order."""
    people = names_people(column.name, len(column.labels))
    if not column.labels or (column.ordered and (column.declared or not people)):
        return column
    codes = column.encode(cells)
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(column.labels))
    return replace(column, aliases=aliases(column.labels, counts, people))


def relabelled(column: Column, cells: pd.Series) -> Column:
    """Return a saved column with the labels of `cells` in place of their aliases."""
    if not column.aliases:
        return column
    labels = category(column.name, column.position, without_blanks(cells)).labels
    if with_aliases(named := replace(column, labels=labels), cells).aliases != column.aliases:
        raise InputError(f"{column.name!r} has other labels, or has them in another order.")
    return named


def _declared(name: Hashable, position: int, values: pd.Series, kind: Declared) -> Column:
    if not isinstance(kind, str):
        return _ordered(category(name, position, values), kind)
    if kind in (*CATEGORY, "binary"):
        column = category(name, position, values)
        return replace(column, ordered=False, declared="binary" if kind == "binary" else None)
    if kind == "date":
        return _dated(name, position, values)
    if kind == "ordinal" and (not is_numeric(values) or is_bool_dtype(values)):
        column = category(name, position, values)
        typed = isinstance(values.dtype, pd.CategoricalDtype) and column.ordered
        return _ordered(column, column.labels if typed else _in_their_own_order(column.labels))
    column = _quantity(name, position, values, two_are_labels=kind == "ordinal")
    if kind == "ordinal":
        if column.labels:
            return column
        distinct, counts = (
            x[: MOST_INDICATORS + 1] for x in np.unique(_numbers(name, values), return_counts=True)
        )
        return replace(column, grid=round_if_alone(distinct, counts).tolist(), declared=kind)
    if kind == "bounded" and column.floor is None and column.ceiling is None:
        column = replace(column, floor=column.low, ceiling=column.high)
    return replace(column, grid=[], declared=kind)


def _quantity(
    name: Hashable, position: int, values: pd.Series, two_are_labels: bool = True
) -> Column:
    if dates.is_duration(values):
        days = _numbers(name, values)
        return replace(Column.of_numbers(name, position, days, False), dates=dates.DURATION)
    return Column.of_numbers(name, position, _numbers(name, values), two_are_labels)


def _numbers(name: Hashable, values: pd.Series) -> np.ndarray:
    """Refuse a stray word or an infinite cell, by its row."""
    if is_any_real_numeric_dtype(values) and np.isfinite(numbers := as_numbers(values)).all():
        return numbers
    return Variables(used=[name]).numbers(values.to_frame(name)).to_numpy()[:, 0]


def _dated(name: Hashable, position: int, values: pd.Series) -> Column:
    return Column.of_days(name, position, *dates.days_of(values))


def _ordered(column: Column, order: Sequence[Any]) -> Column:
    places = {str(label): place for place, label in enumerate(order)}
    if unknown := [label for label in column.labels if str(label) not in places]:
        raise InputError(f"The order lacks {listed(unknown)}.")
    labels = sorted(column.labels, key=lambda label: places[str(label)])
    return replace(column, labels=labels, ordered=True, declared="ordinal" if labels[2:] else None)


def _in_their_own_order(labels: list[Any]) -> list[Any]:
    found = [SELF_ORDERED.match(str(label)) for label in labels]
    if len(labels) < 3 or all(match and match["letter"] for match in found):
        return labels
    numbers = [float(match["number"]) for match in found if match and match["number"]]
    if len(set(numbers)) < len(labels):
        raise InputError(
            f"Its labels do not show their order. Give them from least to greatest in place of "
            f"'ordinal', as a list: {listed(labels)}."
        )
    return [labels[place] for place in np.argsort(numbers)]
