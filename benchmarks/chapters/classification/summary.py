"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results, select
from . import figures
from .claims import side_by_side


def ipc_in_words(results: Results) -> str:
    grid = select(figures.scored_grid(results), training="interventional")
    best, last = (side_by_side(grid, "incremental", name).dropna() for name in ("error", "last"))
    wins, lost = (best[True] < best[False]).sum(), (last > 50).sum()
    return (
        f"At the best epoch, iPC has a lower error than plain PC in {wins} of {len(best)} pairs "
        f"of runs at sampled settings. By the last epoch, {lost[True]} of its runs get most "
        f"validation images wrong, and {lost[False]} of plain PC's do."
    )


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        """Test error in percent. The paper's graph has 2,000 neurons, and runs at the setting that
        the paper names as its best. Validation images choose its epoch. Our start is on the same
        graph.""",
        figures.errors(results),
        ipc_in_words(results),
    ]
