"""The claim that queries work on a graph that was found."""

from pathlib import Path

import pandas as pd

from ...harness.results import Results
from ...harness.verdicts import FAILS, Cell, Claim, Judgement, excess
from ...tasks.queries import MARGINS, NAMES
from .. import PAPER
from ..discovery.claims import f1_shortfall
from .experiment import ON_FOUND, ON_TRUE

# Salvatori et al. (2024), Table 4. Each `_mean` has its `_sd`.
TABLE_4 = pd.read_csv(Path(__file__).with_name("published.csv"))


def end_to_end(results: Results) -> Judgement:
    """On each graph, F1 is at most 0.05 below the published mean (Welch's interval), and queries on
    the found graph are within a tenth of a deviation of those on the true one.
    """
    trials, paper = results.select(part="structure"), TABLE_4.set_index("graph")
    cells = []
    for graph, ours in trials.groupby("setting", sort=False):
        cells.append(f1_shortfall(ours, paper.loc[graph]))
        for measure in ("do_mmd", "cf_mse"):
            gap = excess(results, measure, ON_FOUND, ON_TRUE, setting=graph)
            cells.append(
                Cell(graph, f"{NAMES[measure]}, found − true graph", gap, MARGINS[measure])
            )
    exact = trials.shd.eq(0).mean()
    measured = f"mean F1 {trials.f1.mean():.2f}; {exact:.0%} of graphs exact"
    if failing := dict.fromkeys(cell.setting for cell in cells if cell.outcome == FAILS):
        measured += f"; fails on the {', '.join(failing)}"
    return Judgement(cells, measured)


CLAIMS = (
    Claim(
        "pc-end-to-end",
        "Table 4",
        "Small graphs are found from observations, and answer queries as the true ones do",
        f"mean F1 {TABLE_4.f1_mean.mean():.2f}",
        end_to_end,
        PAPER,
    ),
)
