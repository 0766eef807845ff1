"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import figures


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """Test error in percent. The paper's graph has 2,000 neurons, and runs at the setting that
        the paper names as its best. Validation images choose its epoch. Our start is on the same
        graph.""",
        figures.errors(results),
    ]
