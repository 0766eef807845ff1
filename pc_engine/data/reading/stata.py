"""Stata's files, with their labels for values."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ...errors import listed
from .limits import check_shape


def read_stata(file: Path, notes: list[str]) -> pd.DataFrame:
    """pandas would apply the labels too, but refuses codes that share one."""
    with pd.read_stata(file, convert_categoricals=False, iterator=True) as reader:
        table, sets = reader.read(), reader.value_labels()
        names_of_sets = reader._lbllist  # No public method says which set a column uses.
    check_shape(*table.shape)
    for name, labels in zip(table.columns, map(sets.get, names_of_sets), strict=True):
        if labels:
            table[name] = _labelled(table[name], labels, notes)
    return table


def _labelled(codes: pd.Series, labels: Mapping[int, str], notes: list[str]) -> pd.Series:
    """Labels make a category only if each value has one: an age with 99 as "refused" is not."""
    values = sorted(codes.dropna().unique())
    used = pd.Series({x: labels[x] for x in values if x in labels}, dtype=str)
    # The middle of a scale may have a blank or a dot for each label.
    used = used[~used.duplicated(keep=False) | used.str.contains(r"[^\s._-]")]
    if used.empty:
        return codes
    if len(used) < len(values):
        notes.append(
            f"{codes.name!r} was read as numbers, since only some values have labels: "
            f"{listed(sorted(f'{x:g} = {label}' for x, label in used.items()))}. Empty those that "
            "mean no answer."
        )
        return codes
    if len(shared := used[used.duplicated()].unique()):
        notes.append(f"Codes of {codes.name!r} that share a label were merged: {listed(shared)}.")
    in_order = used.ne(used.shift()).sum() == used.nunique()
    return codes.map(used).astype(pd.CategoricalDtype(used.unique(), ordered=bool(in_order)))
