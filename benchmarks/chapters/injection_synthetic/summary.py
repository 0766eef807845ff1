"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from .tables import by_nodes


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """These are means over random graphs, with s rows for each node. Recall is the share of
        the true edges that were found. Injected knows a fifth of them. The authors' protocol picks
        the threshold against the true graph, and counts the given edges. The fair one does neither.
        Every run has the paper's size, and the grid is sampled.""",
        by_nodes(results),
    ]
