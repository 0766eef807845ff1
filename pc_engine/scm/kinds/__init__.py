"""One class for each kind of variable. To add a kind, write its file and list it here.

Give it a case in `tests/library/test_kinds.py` too, which puts every kind through the same laws.
"""

from .base import Kind
from .binary import Binary
from .binned import Binned
from .bounded import Bounded
from .category import Category
from .continuous import Continuous
from .count import Count
from .date import Date
from .many_labels import ManyLabels
from .mostly_zero import MostlyZero
from .ordinal import Ordinal
from .skewed import Skewed

__all__ = ["KINDS", "Binary", "Binned", "Continuous", "Count", "Kind"]

# Of two kinds that suit a column and predict it equally well, the earlier one is chosen.
KINDS: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (
        Date,
        Continuous,
        Count,
        Bounded,
        Skewed,
        MostlyZero,
        Binary,
        Ordinal,
        Category,
        ManyLabels,
    )
}
