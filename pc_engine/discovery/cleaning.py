"""What is set aside before the search."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from ..data.anomalies import wild_cells
from ..data.tables import dependent_columns
from ..errors import InputError, listed
from .design import ROWS_AT_ONCE, Design, normal_scores


def without_wild_cells(
    numbers: pd.DataFrame, levels: list[int], intervened: np.ndarray
) -> tuple[pd.DataFrame, list[str]]:
    """Empty the wild cells, but none that an experiment set."""
    notes = []
    for v in np.flatnonzero(np.equal(levels, 0)):
        name, values = numbers.columns[v], numbers.iloc[:, v].to_numpy()
        odd, found = wild_cells(name, np.where(intervened[:, v], np.nan, values))
        if odd.any():
            numbers = numbers.copy(deep=False)
            numbers.isetitem(v, np.where(odd, np.nan, values))
            notes += [f"{note} The search took them for empty." for note in found]
    return numbers, notes


def copies(design: Design, names: list[Hashable], needed: np.ndarray) -> dict[Hashable, str]:
    """Return the columns that others determine, by value or by rank, each with a note.

    Arguments:
        design: Complete rows.
        names: Its variables.
        needed: Which cannot be left out, as an edge of theirs is required.
    """
    owner = np.arange(len(names)).repeat(design.widths)
    left_out, notes = np.zeros(len(names), dtype=bool), {}
    while involved := _dependence(design, owner, ~left_out):
        if not (free := [v for v in involved if not needed[v]]):
            raise InputError(
                f"One of the columns {listed(names[v] for v in involved)} is a copy or a weighted "
                "sum of the others, but each has a required edge. Leave one out."
            )
        # A category holds more than a number that it determines, and a total comes after its parts.
        copy = min(free, key=lambda v: (design.intervened[:, v].any(), design.widths[v], -v))
        left_out[copy] = True
        it = "it, or one of its labels," if design.widths[copy] > 1 else "it"
        notes[names[copy]] = (
            f"{names[copy]!r} is left without edges, as {it} repeats what is in "
            f"{listed(names[v] for v in involved if v != copy)}. To keep it, drop one of those."
        )
    return notes


def _dependence(design: Design, owner: np.ndarray, kept: np.ndarray) -> list[int]:
    """Return the variables of one exact dependence among those `kept`."""

    def dependent(variables: Iterable[int]) -> list[int]:
        chosen = np.isin(owner, list(variables))
        columns = design.columns if chosen.all() else design.columns[:, chosen]
        found = dependent_columns(pd.DataFrame(columns, columns=owner[chosen], copy=False))
        return np.sort(np.array(found)).tolist()

    if involved := dependent(np.flatnonzero(kept)):
        # Several dependences come mixed, so drop variables for as long as one is left.
        for v in list(involved):
            involved = (v in involved and dependent(set(involved) - {v})) or involved
        return involved
    seen: dict[bytes, int] = {}
    for v in np.flatnonzero(kept & design.continuous).tolist():
        values = design.columns[:ROWS_AT_ONCE, design.starts[v]]
        # One column rises with another if they rise and fall together along any order of the rows.
        steps = np.sign(np.diff(values)).astype(np.int8)
        for sign in (1, -1):
            if (twin := seen.get((sign * steps).tobytes())) is not None and _same_ranks(
                sign * values, design.columns[:ROWS_AT_ONCE, design.starts[twin]]
            ):
                return [twin, v]
        seen[steps.tobytes()] = v
    return []


def _same_ranks(one: np.ndarray, other: np.ndarray) -> bool:
    return np.allclose(normal_scores(one), normal_scores(other))
