"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import tables


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """Test error in percent, from a fully connected start. † marks an error on validation
        images, which are easier; those also choose the best epoch. The paper's one model is run
        under the four recipes of the second table. pc-engine is our own recipe.""",
        tables.errors(tables.main_runs(results)).drop(columns="shapes"),
        tables.recipes(results),
    ]
