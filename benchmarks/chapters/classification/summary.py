"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import figures


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """Test error in percent at the last epoch, by each query. The paper's graph has 2,000
        neurons, and runs at the setting that the paper names as its best. pc-engine is the same
        graph after 2 epochs, with our own start.""",
        figures.errors(results),
    ]
