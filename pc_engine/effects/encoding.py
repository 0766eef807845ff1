"""From a model's columns to a regression's inputs, whatever their order, units and spelling."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from ..data.dates import cycles
from ..data.encoding import Encoder, side_by_side
from ..regression.terms import Inputs
from ..scm.columns import Column

# Variables are put in order by their inputs in this many rows.
ORDERING_ROWS = 100

Variable = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Encoding:
    """Each of the `variables` turns a state into inputs. The `labelled` ones take no curve."""

    variables: list[Variable]
    labelled: list[bool]

    @classmethod
    def of(cls, columns: Sequence[Column], state: np.ndarray) -> Self:
        """`state` holds the rows in their shuffled order, which also decides the variables'."""
        found = [pair for column in columns for pair in _variables(column, state)]
        found.sort(key=lambda pair: pair[0](state[:ORDERING_ROWS]).round(6).ravel().tolist())
        return cls([variable for variable, _ in found], [labelled for _, labelled in found])

    def __call__(self, state: np.ndarray) -> Inputs:
        blocks = [variable(state) for variable in self.variables]
        widths = tuple(block.shape[1] for block in blocks)
        return Inputs(side_by_side([state[:, :0], *blocks]), widths, tuple(self.labelled))


def _variables(column: Column, state: np.ndarray) -> Iterator[tuple[Variable, bool]]:
    """Yield the column's own, and for a date its cycles. A constant gives none."""
    if not np.ptp(values := state[:, column.position]):
        return
    encode = _indicators(values) if column.labels else Encoder().standardised(values)
    yield partial(_read, encode, column.position), bool(column.labels)
    for cycle in cycles(values) if column.is_date else ():
        yield partial(_read, cycle.waves, column.position), True


def _read(encode: Variable, position: int, state: np.ndarray) -> np.ndarray:
    return encode(state[:, position])


def _indicators(codes: np.ndarray) -> Variable:
    """The commonest label goes without, and so does one that these rows lack."""
    counts = pd.Series(codes).value_counts(sort=False)
    labels = counts.sort_values(ascending=False, kind="stable").index.to_numpy()[1:]
    scale = np.std(codes == labels[0]) if len(labels) == 1 else 1
    return lambda values: (values == labels[:, None]).T / scale
