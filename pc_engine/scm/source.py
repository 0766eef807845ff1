"""What a model keeps of its table in place of the rows, so that it knows the table again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, Self

import numpy as np
from pandas.api.types import is_list_like

from .schema import Schema

# Cells are the same if they agree to this share of their column's deviation. A trip through a text
# file or a spreadsheet changes only digits below that.
RESOLUTION = 2.0**-24


@dataclass(frozen=True)
class Source:
    """Where a model's rows came from.

    Attributes:
        design: For each of `weights`, `cluster` and `interventions` that `fit` was given, the name
            of its column, or None if it was given in another way.
        identifiers: The names of the repeated identifiers that stand in for `cluster`.
        file: The table's file, if the command read it.
        reading: The arguments of `read_table` for that file.
        rows: Their number, once the model is saved.
        cells: Their digest. One for each column would let a sparse column be guessed.
        gathered: That of the cells with their weights, clusters and interventions.
    """

    design: Mapping[str, Any] = field(default_factory=dict)
    file: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    rows: int = 0
    cells: str = ""
    gathered: str = ""
    identifiers: Sequence[Any] = ()

    @classmethod
    def of(cls, design: Mapping[str, Any]) -> Self:
        given = {role: x for role, x in design.items() if x is not None}
        return cls({role: None if is_list_like(x) else x for role, x in given.items()})

    def stamped(self, schema: Schema, rows: np.ndarray, design: list[np.ndarray]) -> Self:
        """Return it with the digests of this state, and of the arrays that describe its rows."""
        digest = sha256()
        for column in schema.columns:
            digest.update(_bytes((rows[:, column.position] - column.centre) / (column.scale or 1)))
        cells = digest.hexdigest()
        for values in design:
            digest.update(_bytes(values))
        return replace(self, rows=len(rows), cells=cells, gathered=digest.hexdigest())


def _bytes(values: np.ndarray) -> bytes:
    steps = np.round(values / RESOLUTION) + 0.0  # The sum turns −0 into 0.
    return np.where(np.isnan(steps), np.inf, steps).astype("<f8").tobytes()
