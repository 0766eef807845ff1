"""A point in time."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..columns import Column
from .continuous import Continuous


@dataclass(frozen=True, eq=False)
class Date(Continuous):
    r"""x = η + u, in days since 1970. To its children it is a number, so it stands for a trend."""

    name: ClassVar[str] = "date"

    @classmethod
    def allows(cls, column: Column) -> bool:
        return column.is_date

    @classmethod
    def suits(cls, column: Column, x: np.ndarray) -> bool:
        return True
