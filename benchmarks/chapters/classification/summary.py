"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import figures


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """Test error in percent. † marks an error on validation images, which also choose the best
        epoch. The paper's graph has 2,000 neurons, and runs at the setting that the paper names as
        its best. pc-engine is the same graph with our own start.""",
        figures.errors(results),
    ]
