"""The columns that say how rows were gathered, which are no variables of a search."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..errors import check_names


def to_search(table: pd.DataFrame, design: Mapping[str, str]) -> dict[str, Any]:
    """Return the `table` and the `interventions` for `discover`, given the arguments of `fit`."""
    check_names(design.values(), table.columns, "column")
    targets = table[design["interventions"]] if "interventions" in design else None
    return {"table": table.drop(columns=list(design.values())), "interventions": targets}
